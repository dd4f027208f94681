#pragma once

#include "oracle/machine/threads/recorded_run.h"

#include <string>

namespace lockstep::oracle {

/// A finished run as a test for herd7: the accesses, barriers and dependencies on each thread's
/// path, and the condition that each reads what it read here. Empty if herd7 has no words for it.
std::string formatLitmusTest(const OrderingRules &rules, const RecordedRun &run);

} // namespace lockstep::oracle
