#pragma once

#include "fuzz/abilities/interview.h"
#include "oracle/engine/engine.h"
#include "oracle/engines/registry.h"
#include "oracle/worker/worker.h"

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace lockstep::fuzz {

/// Keeps what probes have said of one compiler in the user's cache, and starts a worker only when
/// the cache has no answer.
class AnswerCache final : public oracle::Prober {
public:
  AnswerCache(const oracle::EngineRegistry &registry, const oracle::Outsider &outsider,
              const oracle::WorkerLimits &limits, std::function<bool()> shouldAbandon);

  /// An error is not kept.
  Result<Abilities> answer(std::string_view topic, const std::function<Result<Abilities>()> &ask);
  oracle::Probe probe(const oracle::Case &subject, const std::string &engine,
                      const oracle::ProbeOptions &options) override;

private:
  oracle::WorkerSetup setup_;
  std::string key_;
  std::function<bool()> shouldAbandon_;
  std::unique_ptr<oracle::Worker> worker_;
};

} // namespace lockstep::fuzz
