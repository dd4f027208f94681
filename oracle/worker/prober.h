#pragma once

#include "oracle/judge/check.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::oracle {

struct ProbeOptions {
  std::optional<uint32_t> stepLimit;
  bool listSteps = false;
  /// Whether to use a worker that has run nothing before.
  bool freshWorker = false;
  /// CPU time after which compiling or running counts as a hang, in place of the worker's own
  /// limit. Reducing a hang is only affordable with a short one.
  std::optional<double> hangSeconds;
  ReferenceLimits limits;
  /// As in `CompileRequest`.
  CompilerHalf half = CompilerHalf::Optimizer;
  std::string flag;
};

struct Probe {
  enum class Status : uint8_t { Passed, Failed, Unsupported, Rejected };

  Status status = Status::Passed;
  /// The first one, when it failed.
  Disagreement disagreement;
  /// Why it is unsupported, or rejected by the reference.
  std::string reason;
  /// With `listSteps`: the optional steps that were begun, even if the compiler then died.
  std::vector<std::string> steps;
  double cpuSeconds = 0;
  /// As in a verdict.
  std::vector<FunctionId> fellBack;
  /// Whether it is `Rejected` because this machine failed, as a full disk does.
  bool machineFailed = false;
};

/// Tries one case on one engine, and survives whatever happens. Reduction and blame need no more.
class Prober {
public:
  Prober() = default;
  Prober(const Prober &) = delete;
  Prober(Prober &&) = delete;
  Prober &operator=(const Prober &) = delete;
  Prober &operator=(Prober &&) = delete;
  virtual ~Prober() = default;

  /// The case must be valid; what its calls state is ignored. A spec that makes no engine gives
  /// `Unsupported`.
  virtual Probe probe(const Case &subject, const std::string &engine,
                      const ProbeOptions &options) = 0;
};

} // namespace lockstep::oracle
