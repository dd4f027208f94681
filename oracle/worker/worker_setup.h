#pragma once

#include "oracle/engines/registry.h"
#include "oracle/judge/check.h"
#include "oracle/worker/case_source.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep::oracle {

class BlockMap;

struct WorkerLimits {
  /// Sanitized code is that much slower, and holds on to freed memory.
  static constexpr unsigned kSlack = __has_feature(address_sanitizer) ? 4 : 1;
  static constexpr double kUsualSeconds = 2;
  static constexpr uint32_t kDefaultCases = 2000;

  /// CPU time for compiling, and for one call, before it is scaled by the size of the case.
  double hangSeconds = kUsualSeconds * kSlack;
  /// Resident memory, child processes included. A limit on address space would stop ASan and QEMU.
  uint64_t memoryBytes = 2048 * kMebibyte * kSlack;
  /// A worker is replaced after this many, so that a compiler's leaks do not add up.
  uint32_t cases = kDefaultCases;
};

/// Has the meaning of `check`, and may look for more.
using Checker = std::function<Verdict(const Case &, const Answers &, std::span<Engine *const>,
                                      const CompileRequest &, const PhaseListener &)>;

/// What a worker needs in order to tell which blocks of the compilers each case reaches.
struct Guidance {
  const BlockMap *blocks = nullptr;
  /// Those whose files are in the map.
  std::vector<std::string> engines;
  /// Makes the case that is reported for a function or, with no id, for the whole.
  std::function<Case(const Case &, FunctionId)> cutDown;
};

/// Cases go to scouts, which have the reference run what some passes make of them, and on to the
/// engines only if one objects, or now and then.
struct Scouting {
  /// None, or a spec for each engine.
  std::vector<std::string> scouts;
  /// Whose cases are scouted. With none named, everyone's are, and only the scouts' blocks count.
  std::vector<std::string> makers;
  uint32_t casesForEachCompiled = 1;

  bool coversAll() const { return !scouts.empty() && makers.empty(); }
};

/// A worker sees what this points to as it was when the worker was started.
struct WorkerSetup {
  const EngineRegistry *registry = nullptr;
  /// Needed for `Worker::check` only.
  const CaseSource *source = nullptr;
  std::vector<std::string> engines;
  /// Also tried on a case that has callees, once no engine alone gets it wrong.
  std::vector<std::string> pairs;
  WorkerLimits limits;
  Checker checker = check;
  /// Code that an engine shares with this one is not held against it.
  std::optional<std::string> base;
  /// With none, no breakpoints are set.
  std::optional<Guidance> guidance;
  Scouting scouting;

  /// Engines and pairs are numbered together, as in a verdict.
  const std::string &specAt(size_t index) const {
    return index < engines.size() ? engines[index] : pairs[index - engines.size()];
  }
  size_t specCount() const { return engines.size() + pairs.size(); }
};

} // namespace lockstep::oracle
