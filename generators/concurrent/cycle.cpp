#include "generators/concurrent/cycle.h"

#include <algorithm>
#include <utility>

namespace lockstep::generators {
namespace {

/// From the last access of one thread to the first of the next.
struct Communication {
  bool fromWrite = false;
  bool toWrite = false;

  bool isSeen() const { return fromWrite && !toWrite; }
};

constexpr Communication kSeen{true, false};
constexpr Communication kMissed{false, true};
constexpr Communication kOverwritten{true, true};

Ordering joined(Ordering fence, Ordering added) {
  return fence == Ordering::None || fence == added ? added
                                                   : std::max({fence, added, Ordering::AcqRel});
}

/// The threads and their locations. Edge `n` leaves thread `n`.
Cycle layOut(Random &random, const std::vector<Communication> &edges) {
  const size_t count = edges.size();
  std::vector<bool> isSingle(count);
  size_t pairs = count;
  for (size_t index = 0; index < count; ++index) {
    const bool isAlike = edges[(index + count - 1) % count].toWrite == edges[index].fromWrite;
    // Four threads of two accesses each have too many executions.
    isSingle[index] = index != 0 && pairs > 2 && isAlike && (count > 3 || random.oneIn(2));
    pairs -= isSingle[index] ? 1 : 0;
  }
  Cycle cycle{.locationCount = static_cast<uint32_t>(pairs)};
  uint32_t location = 0;
  for (size_t index = 0; index < count; ++index) {
    CycleThread &thread = cycle.threads.emplace_back();
    thread.accesses.push_back({edges[(index + count - 1) % count].toWrite, location});
    if (!isSingle[index]) {
      location = (location + 1) % cycle.locationCount;
      thread.accesses.push_back({edges[index].fromWrite, location});
    }
  }
  return cycle;
}

/// By the access itself, or by a fence beside it.
void synchronise(Random &random, CycleThread &from, CycleThread &to) {
  if (from.accesses.size() == 2 && random.oneIn(2)) {
    from.fence = joined(from.fence, Ordering::Release);
  } else {
    from.accesses.back().releases = true;
  }
  if (to.accesses.size() == 2 && random.oneIn(2)) {
    to.fence = joined(to.fence, Ordering::Acquire);
  } else {
    to.accesses.front().acquires = true;
  }
}

void makeSequential(Random &random, CycleThread &thread) {
  if (thread.accesses.size() == 2 && random.oneIn(3)) {
    thread.fence = Ordering::SeqCst;
    return;
  }
  for (CycleAccess &access : thread.accesses) {
    access.isSequential = true;
  }
}

} // namespace

Cycle drawCycle(Random &random) {
  std::vector<Communication> edges(random.pick({2, 2, 2, 2, 2, 3, 3, 4}));
  for (Communication &edge : edges) {
    edge = random.pick({kSeen, kSeen, kSeen, kMissed, kMissed, kOverwritten});
  }
  Cycle cycle = layOut(random, edges);
  // Releases and acquires forbid a cycle only if all its edges but one are reads that see a write.
  const bool needsSequence =
      std::ranges::count(edges, false, &Communication::isSeen) > 1 || random.oneIn(8);
  for (size_t index = 0; index < edges.size(); ++index) {
    if (random.oneIn(16)) {
      continue;
    }
    if (needsSequence) {
      makeSequential(random, cycle.threads[index]);
    } else if (edges[index].isSeen()) {
      synchronise(random, cycle.threads[index], cycle.threads[(index + 1) % edges.size()]);
    }
  }
  return cycle;
}

} // namespace lockstep::generators
