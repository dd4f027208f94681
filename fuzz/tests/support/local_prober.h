#pragma once

#include "backend/ir/body.h"
#include "oracle/engines/registry.h"
#include "oracle/worker/prober.h"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep::fuzz {

/// Probes the engines of `faultyRegistry` in this process, so none of them may really crash.
class LocalProber final : public oracle::Prober {
public:
  /// Sees each instruction before any engine does. It may change it, or fail as a compiler would.
  using Fault = std::function<std::optional<oracle::Disagreement>(
      ir::Body &body, Value instruction, const oracle::ProbeOptions &options)>;

  explicit LocalProber(Fault fault = {});

  oracle::Probe probe(const oracle::Case &subject, const std::string &engine,
                      const oracle::ProbeOptions &options) override;

  /// Null if the spec makes none.
  oracle::Engine *engine(const std::string &spec);
  unsigned probes() const { return probes_; }

private:
  Fault fault_;
  oracle::EngineRegistry registry_;
  std::map<std::string, std::unique_ptr<oracle::Engine>> engines_;
  unsigned probes_ = 0;
};

/// A fault that turns one op into another wherever `applies`.
LocalProber::Fault confusing(Op op, Op with, std::function<bool(const ir::Body &, Value)> applies);

/// Throws if the text is no case.
oracle::Case caseFrom(std::string_view text);

} // namespace lockstep::fuzz
