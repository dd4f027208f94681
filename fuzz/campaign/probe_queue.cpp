#include "fuzz/campaign/probe_queue.h"

#include <llvm/ADT/STLExtras.h>

namespace lockstep::fuzz {
namespace {

constexpr double kShareOfTime = 0.25;

bool passes(const oracle::Case &subject, Type type) {
  const auto isOfType = [&](const Param &param) { return param.type == type; };
  return llvm::any_of(subject.calls, [&](const oracle::Call &call) {
    const Signature &signature = subject.module.signature(call.function);
    return llvm::any_of(signature.params, isOfType) || llvm::any_of(signature.results, isOfType);
  });
}

} // namespace

bool ProbeQueue::awaitsCase() const {
  const std::scoped_lock lock(mutex_);
  return llvm::any_of(waiting_, [](const QueuedProbe &each) { return each.awaited.has_value(); });
}

void ProbeQueue::meet(const oracle::Case &subject) {
  const std::scoped_lock lock(mutex_);
  for (QueuedProbe &each : waiting_) {
    if (each.awaited && passes(subject, *each.awaited)) {
      each.awaited.reset();
    }
  }
}

std::optional<QueuedProbe> ProbeQueue::take() {
  const auto ready = llvm::find_if(waiting_, [](const QueuedProbe &each) { return !each.awaited; });
  if (ready == waiting_.end()) {
    return std::nullopt;
  }
  QueuedProbe taken = std::move(*ready);
  waiting_.erase(ready);
  ++inHand_;
  return taken;
}

std::optional<QueuedProbe> ProbeQueue::takeDue(double elapsed) {
  const std::scoped_lock lock(mutex_);
  // One that is left at the end counts as new, even if it is known.
  const bool isUrgent = options_.seconds && elapsed >= *options_.seconds / 2;
  const bool isAffordable = spent_ <= kShareOfTime * elapsed * options_.jobs;
  return inHand_ == 0 && (isUrgent || isAffordable) ? take() : std::nullopt;
}

std::optional<QueuedProbe> ProbeQueue::takeAny() {
  const std::scoped_lock lock(mutex_);
  return take();
}

void ProbeQueue::finish(double seconds) {
  const std::scoped_lock lock(mutex_);
  --inHand_;
  spent_ += seconds;
}

} // namespace lockstep::fuzz
