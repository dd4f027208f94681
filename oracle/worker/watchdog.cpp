#include "oracle/worker/watchdog.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

using namespace std::chrono_literals;

// The kernel counts CPU time in steps of the shorter one.
constexpr auto kShortInterval = 10ms;
constexpr auto kLongInterval = 50ms;

// Several times what LLVM takes for the widest types, and a hundred times unoptimised code.
constexpr double kSecondsPerInstruction = 4e-3;
constexpr double kSecondsPerStep = 2e-7;
/// Unrolling and vectorising can make a case a hundred times as large, mostly with plain code.
constexpr double kSecondsPerOptimizedInstruction = 4e-4;

/// The reference stops itself by counting steps, and a script has its own time-outs.
constexpr double kLastResortSeconds = 300;

} // namespace

std::chrono::milliseconds Watchdog::interval() const {
  // Most requests are answered before the first look, which is costly.
  return hangSeconds_ && sequence_ ? kShortInterval : kLongInterval;
}

double Watchdog::allowedSeconds(const Progress &progress) const {
  double limit = limits_.hangSeconds;
  if (progress.activity == Activity::Compiling) {
    limit += std::max(progress.instructions * kSecondsPerInstruction,
                      progress.optimizedInstructions * kSecondsPerOptimizedInstruction);
  } else if (progress.activity == Activity::Running) {
    limit += static_cast<double>(progress.steps) * kSecondsPerStep;
  } else {
    return kLastResortSeconds;
  }
  // Whoever raises the limit has a slow compiler, and it is slow on small cases too.
  const double slowness = std::max(1.0, limits_.hangSeconds / WorkerLimits::kUsualSeconds);
  return hangSeconds_ ? std::min(limit, *hangSeconds_ * slowness) : limit;
}

std::optional<Overrun> Watchdog::inspect() {
  const uint64_t sequence = logbook_->sequence();
  const Progress progress = logbook_->progress();
  const TreeUsage now = measureTree(worker_);
  if (now.residentBytes > limits_.memoryBytes) {
    return Overrun::Memory;
  }
  if (sequence != sequence_) {
    sequence_ = sequence;
    start_ = now;
    asleep_ = {};
  } else if (!now.busy && now.cpuSeconds == latest_.cpuSeconds) {
    // Intervals are counted, as the clock also runs while the whole job is suspended.
    asleep_ += interval();
  }
  latest_ = now;
  if (sequence != logbook_->sequence()) {
    return std::nullopt;
  }
  if (spentSeconds() > allowedSeconds(progress)) {
    return Overrun::CpuTime;
  }
  if (asleep_.count() > allowedSeconds(progress)) {
    return Overrun::Blocked;
  }
  return std::nullopt;
}

} // namespace lockstep::oracle
