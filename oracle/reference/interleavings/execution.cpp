#include "oracle/reference/interleavings/execution.h"

#include <llvm/ADT/STLExtras.h>

namespace lockstep::oracle {
namespace {

bool isAcquire(const SourceEvent &event) {
  return event.ordering == Ordering::Acquire || event.ordering >= Ordering::AcqRel;
}

bool isRelease(const SourceEvent &event) { return event.ordering >= Ordering::Release; }

} // namespace

Execution::Execution(std::span<const SourceEvent> events)
    : events_(events), fences_(where([](const SourceEvent &each) { return !each.location; })),
      programOrder_(events.size()), sameLocation_(events.size()), readers_(events.size()),
      happensBefore_(events.size()) {
  for (const auto [index, event] : llvm::enumerate(events)) {
    for (const auto [otherIndex, other] : llvm::enumerate(events)) {
      const EventSet bit = eventBit(otherIndex);
      programOrder_[index] |=
          event.thread && event.thread == other.thread && index < otherIndex ? bit : 0;
      sameLocation_[index] |= event.location && event.location == other.location ? bit : 0;
      happensBefore_[index] |= !event.thread && other.thread ? bit : 0;
    }
    happensBefore_[index] |= programOrder_[index];
  }
  for (const auto [index, event] : llvm::enumerate(events)) {
    if (event.source) {
      readers_[*event.source] |= eventBit(index);
      addSynchronisation(index);
    }
  }
  happensBefore_.makeTransitive();
}

EventSet Execution::where(llvm::function_ref<bool(const SourceEvent &)> holds) const {
  EventSet set = 0;
  for (const auto [index, event] : llvm::enumerate(events_)) {
    set |= holds(event) ? eventBit(index) : 0;
  }
  return set;
}

/// A release sequence is a write and the updates that follow on from it.
void Execution::addSynchronisation(size_t read) {
  if (events_[read].ordering < Ordering::Monotonic) {
    return;
  }
  const EventSet acquirers = (eventBit(read) | (programOrder_[read] & fences_)) & where(isAcquire);
  EventSet seen = 0;
  for (std::optional<uint8_t> head = events_[read].source;
       head && (seen & eventBit(*head)) == 0 && events_[*head].ordering >= Ordering::Monotonic;
       head = events_[*head].source) {
    seen |= eventBit(*head);
    forEachEvent(fences_ | eventBit(*head), [&](size_t releaser) {
      if (isRelease(events_[releaser]) &&
          (releaser == *head || programOrder_.has(releaser, *head))) {
        happensBefore_[releaser] |= acquirers;
      }
    });
  }
}

/// Each row has the writes that must come before its own. A write that must come before itself can
/// have no place.
Relation Execution::writesThatMustPrecede(uint8_t location) const {
  Relation precede(events_.size());
  const auto order = [&](size_t first, size_t second) {
    const SourceEvent &earlier = events_[first];
    const SourceEvent &later = events_[second];
    const std::optional<uint8_t> seen =
        earlier.written ? std::optional<uint8_t>(first) : earlier.source;
    // LLVM's `unordered` reads need only avoid writes that are hidden from them, or still to come.
    const bool isLoose = !earlier.written && earlier.ordering == Ordering::Unordered;
    if (!seen) {
      return;
    }
    if (later.written && (!isLoose || *seen == second)) {
      precede[second] |= eventBit(*seen);
    }
    if (later.source && *later.source != *seen && !isLoose &&
        (later.ordering != Ordering::Unordered ||
         (earlier.written && happensBefore_.has(*later.source, first)))) {
      precede[*later.source] |= eventBit(*seen);
    }
  };
  forEachEvent(where([&](const SourceEvent &each) { return each.location == location; }),
               [&](size_t first) {
                 forEachEvent(happensBefore_[first] & sameLocation_[first],
                              [&](size_t second) { order(first, second); });
               });
  return precede;
}

bool Execution::extendOrder(WriteOrder &order, EventSet left, const Relation &mustPrecede,
                            llvm::function_ref<bool(const WriteOrder &)> sink) const {
  if (left == 0) {
    return sink(order);
  }
  // An update comes straight after the write that it reads.
  const EventSet updates = order.empty() ? 0 : readers_[order.back()] & left;
  bool goesOn = true;
  forEachEvent(updates != 0 ? updates : left, [&](size_t next) {
    if (goesOn && (mustPrecede[next] & left) == 0 && (updates != 0 || !events_[next].source)) {
      order.push_back(static_cast<uint8_t>(next));
      goesOn = extendOrder(order, left & ~eventBit(next), mustPrecede, sink);
      order.pop_back();
    }
  });
  return goesOn;
}

bool Execution::forEachOrder(uint8_t location,
                             llvm::function_ref<bool(const WriteOrder &)> sink) const {
  const EventSet writes =
      where([&](const SourceEvent &each) { return each.location == location && each.written; });
  WriteOrder order;
  return extendOrder(order, writes, writesThatMustPrecede(location), sink);
}

bool Execution::isCoherentAt(uint8_t location) const {
  return !happensBefore_.hasCycle() &&
         !forEachOrder(location, [](const WriteOrder & /*order*/) { return false; });
}

bool Execution::chooseOrders(std::vector<WriteOrder> &orders, size_t locationCount,
                             EndingSink sink) const {
  if (orders.size() < locationCount) {
    return forEachOrder(static_cast<uint8_t>(orders.size()), [&](const WriteOrder &order) {
      orders.push_back(order);
      const bool goesOn = chooseOrders(orders, locationCount, sink);
      orders.pop_back();
      return goesOn;
    });
  }
  llvm::SmallVector<uint8_t, 8> last;
  for (const WriteOrder &order : orders) {
    last.push_back(order.back());
  }
  return !hasSequentialOrder(orders) || sink(last);
}

void Execution::forEachEnding(size_t locationCount, EndingSink sink) const {
  if (!happensBefore_.hasCycle()) {
    std::vector<WriteOrder> orders;
    chooseOrders(orders, locationCount, sink);
  }
}

/// Whether the seq_cst accesses and fences can be put in one order: the paper's `psc` has no cycle.
bool Execution::hasSequentialOrder(std::span<const WriteOrder> orders) const {
  const EventSet strong =
      where([](const SourceEvent &each) { return each.ordering == Ordering::SeqCst; });
  if (std::popcount(strong) < 2) {
    return true;
  }
  // From an access to the writes after the one that it makes or reads.
  Relation overwritten(events_.size());
  for (const WriteOrder &order : orders) {
    EventSet later = 0;
    for (const uint8_t write : llvm::reverse(order)) {
      forEachEvent(eventBit(write) | readers_[write], [&](size_t event) {
        overwritten[event] |=
            events_[event].ordering == Ordering::Unordered ? 0 : later & ~eventBit(event);
      });
      later |= eventBit(write);
    }
  }
  Relation elsewhere(events_.size());
  Relation coherence = overwritten;
  for (size_t event = 0; event < events_.size(); ++event) {
    elsewhere[event] = programOrder_[event] & ~sameLocation_[event];
    coherence[event] |= readers_[event];
  }
  coherence.makeTransitive();

  Relation sequence(events_.size());
  forEachEvent(strong, [&](size_t from) {
    const bool isFence = (fences_ & eventBit(from)) != 0;
    EventSet reached = 0;
    forEachEvent(eventBit(from) | (isFence ? happensBefore_[from] : 0), [&](size_t event) {
      reached |= programOrder_[event] | (happensBefore_[event] & sameLocation_[event]) |
                 elsewhere.imageOf(happensBefore_.imageOf(elsewhere[event])) | overwritten[event];
    });
    if (isFence) {
      const EventSet after = happensBefore_[from];
      reached |= (after | happensBefore_.imageOf(coherence.imageOf(after))) & fences_;
    }
    sequence[from] = (reached | (happensBefore_.imageOf(reached) & fences_)) & strong;
  });
  sequence.makeTransitive();
  return !sequence.hasCycle();
}

std::optional<uint8_t> Execution::findDataRace() const {
  std::optional<uint8_t> location;
  for (const auto [index, event] : llvm::enumerate(events_)) {
    if (event.ordering != Ordering::None) {
      continue;
    }
    forEachEvent(sameLocation_[index] & ~eventBit(index), [&](size_t other) {
      if ((event.written || events_[other].written) && !happensBefore_.has(index, other) &&
          !happensBefore_.has(other, index)) {
        location = event.location;
      }
    });
  }
  return location;
}

} // namespace lockstep::oracle
