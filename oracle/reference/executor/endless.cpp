// A call that comes back to a state that it has been in never ends. That is told long before the
// limit, and it is the one way to see `willreturn` or `mustprogress` broken.

#include "backend/ir/try.h"
#include "oracle/reference/executor/executor.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

constexpr uint64_t kFirstLook = 1U << 12U;
/// Each look comes this many times later than the last, and takes this share of the time.
constexpr uint64_t kLookGrowth = 4;
constexpr uint64_t kLookShare = 32;

bool isSameLane(const Lane &one, const Lane &other) {
  return one.bits == other.bits && one.unspecified == other.unspecified &&
         one.object == other.object && one.poison == other.poison;
}

bool isSameState(const Thread &one, const Thread &other) {
  const auto liveRegisters = [](const Thread &thread) {
    const Frame &top = thread.frames.back();
    return std::span(thread.registers).first(top.firstRegister + top.routine->registerCount);
  };
  return std::ranges::equal(one.frames, other.frames, {}, &Frame::next, &Frame::next) &&
         one.stack == other.stack && std::ranges::equal(one.pinned, other.pinned, isSameLane) &&
         std::ranges::equal(liveRegisters(one), liveRegisters(other), isSameLane);
}

} // namespace

Checked<> Executor::runToTheEnd() {
  for (uint64_t count = kFirstLook;; count *= kLookGrowth) {
    LOCKSTEP_TRY(runFor(count));
    if (thread_->hasEnded()) {
      return {};
    }
    // Where choices are drawn, the same state need not have the same future.
    if (!chooser_.hasChosen() && memory().cellCount() + thread_->registers.size() < count) {
      LOCKSTEP_TRY(lookForCycle(count / kLookShare));
    }
  }
}

Checked<> Executor::lookForCycle(uint64_t count) {
  const Thread thread = *thread_;
  const Memory before = memory();
  const uint64_t recorded = world_.recordedBytes;
  const uint64_t turns = promisedTurns_;
  size_t depth = thread.frames.size();
  for (; count != 0; --count) {
    LOCKSTEP_TRY(runFor(1));
    if (thread_->hasEnded()) {
      break;
    }
    depth = std::min(depth, thread_->frames.size());
    if (next_ == thread.frames.back().next && !chooser_.hasChosen() &&
        isSameState(thread, *thread_) && memory().holdsTheSameAs(before)) {
      const bool progresses =
          memory().progress() != before.progress() || world_.recordedBytes != recorded;
      return std::unexpected(explainCycle(depth, progresses, promisedTurns_ != turns));
    }
  }
  return {};
}

/// The frames up to `depth` are those that never return.
Fault Executor::explainCycle(size_t depth, bool progresses, bool loopPromises) const {
  const auto stuck = std::span(thread_->frames).first(depth);
  const bool callPromises = std::ranges::any_of(
      stuck.first(depth - 1), [](const Frame &caller) { return (caller.next - 1)->willReturn; });
  if (callPromises ||
      std::ranges::any_of(stuck, [](const Frame &frame) { return frame.routine->willReturn; })) {
    return {.text = "the call never ends, under willreturn"};
  }
  if (!progresses && (loopPromises || stuck.back().routine->mustProgress)) {
    return {.text = "the loop never ends and has no effect, under mustprogress"};
  }
  return {.kind = Fault::Kind::Endless, .text = "the call never ends, whatever the limit"};
}

} // namespace lockstep::oracle
