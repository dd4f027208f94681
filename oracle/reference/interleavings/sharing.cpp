#include "oracle/reference/interleavings/sharing.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace lockstep::oracle {
namespace {

bool stayInOrder(const GlobalAccess &first, const GlobalAccess &second) {
  if (first.location == second.location) {
    return first.ordering != Ordering::Unordered && second.ordering != Ordering::Unordered;
  }
  return first.ordering == Ordering::SeqCst && second.ordering == Ordering::SeqCst;
}

bool byDifferentThreads(uint32_t threads, uint32_t others) {
  return !std::has_single_bit(threads | others);
}

} // namespace

void Sharing::record(uint32_t thread, const GlobalAccess &access,
                     std::vector<GlobalAccess> &sinceFence) {
  accesses_[access] |= 1U << thread;
  if (!access.isAtomic()) {
    return;
  }
  for (const GlobalAccess &earlier : sinceFence) {
    if (!stayInOrder(earlier, access)) {
      unorderedPairs_.emplace(earlier.location, access.location);
    }
  }
  if (const auto place = std::ranges::lower_bound(sinceFence, access);
      place == sinceFence.end() || *place != access) {
    sinceFence.insert(place, access);
  }
}

bool Sharing::mixesSizes() const {
  for (const auto &[access, threads] : accesses_) {
    for (const auto &[other, others] : accesses_) {
      if (access.isAtomic() && other.isAtomic() && access.location != other.location &&
          access.conflictsWith(other) && byDifferentThreads(threads, others)) {
        return true;
      }
    }
  }
  return false;
}

bool Sharing::isShared(const Location &location) const {
  uint32_t users = 0;
  bool written = false;
  for (const auto &[access, threads] : accesses_) {
    if (access.location.overlaps(location)) {
      users |= threads;
      written = written || access.writes;
    }
  }
  return written && !std::has_single_bit(users);
}

bool Sharing::isSequentiallyConsistent() const {
  bool sharesPlainData = false;
  bool allSynchronise = true;
  for (const auto &[access, threads] : accesses_) {
    if (isShared(access.location)) {
      sharesPlainData = sharesPlainData || !access.isAtomic();
      allSynchronise = allSynchronise && (!access.isAtomic() || access.synchronises);
    }
  }
  const auto bothShared = [&](const std::pair<Location, Location> &pair) {
    return isShared(pair.first) && isShared(pair.second);
  };
  return (allSynchronise || !sharesPlainData) && std::ranges::none_of(unorderedPairs_, bothShared);
}

} // namespace lockstep::oracle
