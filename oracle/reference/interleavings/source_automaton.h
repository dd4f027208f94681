#pragma once

#include "oracle/reference/interleavings/thread_runner.h"

#include <llvm/ADT/StringMap.h>

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace lockstep::oracle {

/// What the threads of a race do in the reference with each value that they may read. Each runs in
/// a world of its own, whose globals are set just before it reads them.
class SourceAutomaton {
public:
  /// Equal contents of a location have one number.
  using ValueNumber = uint32_t;

  /// Where a thread stops: before an access to a global or a fence, or for good.
  struct Stop {
    World world;
    Thread thread;
    /// Nothing for a fence.
    std::optional<GlobalAccess> access;
    std::optional<Rejection> rejection;

    bool isLast() const { return rejection || thread.hasEnded(); }
  };

  struct Passage {
    uint32_t stop = 0;
    /// Of the access as it turned out: a `cmpxchg` that fails has its second ordering.
    Ordering ordering = Ordering::None;
    std::optional<ValueNumber> written;
  };

  explicit SourceAutomaton(ThreadRunner &runner) : runner_(runner), first_(runner.firstWorld()) {}

  Accepted<uint32_t> start(const Call &call);
  const Stop &stop(uint32_t number) const { return stops_[number]; }
  /// `read` counts only if it reads, and `failsSpuriously` only for a weak `cmpxchg`.
  const Passage &pass(uint32_t from, ValueNumber read, bool failsSpuriously);
  /// Whether the thread has been seen to go on from a stop and write some other location.
  bool writesElsewhereAfter(uint32_t from) const;

  ValueNumber initialValueOf(const Location &location);
  /// The globals, with these values in these locations.
  Pattern memoryWith(std::span<const Location> locations, std::span<const ValueNumber> values);

private:
  ValueNumber numberOf(std::span<const Cell> cells);
  Accepted<> runToStop(Stop &stop);
  uint32_t intern(Stop stop, const Accepted<> &soFar);

  ThreadRunner &runner_;
  World first_;
  std::deque<Stop> stops_;
  llvm::StringMap<uint32_t> stopNumbers_;
  std::vector<std::vector<Cell>> values_;
  std::map<std::tuple<uint32_t, ValueNumber, bool>, Passage> passages_;
};

} // namespace lockstep::oracle
