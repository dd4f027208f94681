#pragma once

#include "oracle/case/case.h"
#include "oracle/engine/engine.h"
#include "oracle/worker/prober.h"

#include <cstddef>
#include <optional>
#include <vector>

// Whether a disagreement happens again, and what it needs for that.
namespace lockstep::fuzz {

/// The cases that were compiled as one module.
struct Neighbourhood {
  std::vector<oracle::Case> cases;
  /// The one that went wrong.
  size_t own = 0;
};

/// A function that returns its argument. An engine that gets it wrong is no witness to anything.
oracle::Case plainestCase();

/// Tries the case in a process that has run nothing else.
oracle::Probe tryAfresh(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                        oracle::Prober &prober);

/// Tries it over and over in one process, until it does not pass. That shows a fault that strikes
/// now and then, and one that builds up.
oracle::Probe tryRepeatedly(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                            const oracle::EngineInfo &engine, oracle::Prober &prober);

struct FailingBundle {
  oracle::Case subject;
  oracle::Disagreement disagreement;
};

/// The neighbours as one case, if compiling that fails or the same case goes wrong in it.
std::optional<FailingBundle> tryAsBundle(const Neighbourhood &neighbours,
                                         const oracle::Disagreement &disagreement,
                                         oracle::Prober &prober);

} // namespace lockstep::fuzz
