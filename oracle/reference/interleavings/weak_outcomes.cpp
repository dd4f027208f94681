// Executions are built an event at a time. A read takes a write that is there, or waits for the
// next. If all threads wait, loads have been buffered: one of them guesses its value, and at the
// end must find a write that gives it. Only values that some write is seen to have are guessed, so
// none comes out of thin air.

#include "oracle/reference/interleavings/weak_outcomes.h"

#include "backend/ir/try.h"
#include "oracle/reference/interleavings/execution.h"
#include "oracle/reference/interleavings/source_automaton.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace lockstep::oracle {
namespace {

/// Worth about a fifth of a second.
constexpr uint32_t kMaxExtensions = 100'000;
/// Each round may show new values. Only a value that feeds itself goes on doing so.
constexpr uint32_t kMaxGuessingRounds = 4;

constexpr std::string_view kTooManyExecutions = "have too many executions with weak orderings";

class WeakLister {
public:
  explicit WeakLister(ThreadRunner &runner) : runner_(runner), automaton_(runner) {}

  Accepted<WeakOutcomes> list(std::span<const Call> calls) && {
    Partial first;
    for (const Call &call : calls) {
      first.threads.push_back({LOCKSTEP_TRY(automaton_.start(call))});
    }
    extend(std::move(first));
    isGuessing_ = true;
    size_t known = 0;
    for (uint32_t round = 0; round < kMaxGuessingRounds && known != writes_.size(); ++round) {
      known = writes_.size();
      for (const Partial &partial : stuck_) {
        guess(partial);
      }
    }
    if (rejection_) {
      return std::unexpected(*std::move(rejection_));
    }
    WeakOutcomes result{.obstacle = std::string(obstacle_)};
    for (const Ending &ending : obstacle_.empty() ? endings_ : std::set<Ending>()) {
      result.outcomes.push_back(LOCKSTEP_TRY(outcomeOf(ending)));
    }
    return result;
  }

private:
  using ValueNumber = SourceAutomaton::ValueNumber;

  struct Progress {
    uint32_t stop = 0;
    /// Its next read has passed over the writes among this many events.
    size_t passedOver = 0;
    /// Each stop that it has been at, with the event that it made there.
    llvm::SmallVector<std::pair<uint32_t, size_t>, 4> trail;
    /// If it has come back to a stop and so only waits: the first event of that loop.
    std::optional<size_t> spinsFrom;
  };

  struct Partial {
    llvm::SmallVector<SourceEvent, 16> events;
    llvm::SmallVector<Progress, 3> threads;
    std::vector<Location> locations;
    /// The weak `cmpxchg`s that have failed for no reason.
    EventSet spurious = 0;
    bool hasGuessed = false;
  };

  struct Ending {
    std::vector<uint32_t> stops;
    std::vector<Location> locations;
    std::vector<ValueNumber> values;

    auto operator<=>(const Ending &) const = default;
  };

  struct SeenWrite {
    Location location;
    ValueNumber value = 0;
    uint8_t thread = 0;

    auto operator<=>(const SeenWrite &) const = default;
  };

  const SourceAutomaton::Stop &stopOf(const Progress &thread) const {
    return automaton_.stop(thread.stop);
  }
  bool isOver(const Progress &thread) const { return thread.spinsFrom || stopOf(thread).isLast(); }
  size_t countRunning(const Partial &partial) const {
    return llvm::count_if(partial.threads, [&](const Progress &each) { return !isOver(each); });
  }

  /// Its number in this execution, in which it gets an initial write if it is new.
  uint8_t locate(Partial &partial, const Location &location) {
    const auto found = llvm::find(partial.locations, location);
    const auto number = static_cast<uint8_t>(found - partial.locations.begin());
    if (found != partial.locations.end()) {
      return number;
    }
    if (llvm::any_of(partial.locations,
                     [&](const auto &each) { return each.overlaps(location); })) {
      obstacle_ = "use weak orderings, and accesses that overlap only in part";
    }
    partial.locations.push_back(location);
    partial.events.push_back({.location = number, .written = automaton_.initialValueOf(location)});
    return number;
  }

  /// Moves the first thread that can move, in every way.
  void extend(Partial partial) {
    if (++extensions_ > kMaxExtensions ||
        partial.events.size() + partial.threads.size() + 1 >= kMaxEvents) {
      obstacle_ = kTooManyExecutions;
    }
    for (const uint8_t thread : llvm::seq<uint8_t>(partial.threads.size())) {
      if (!obstacle_.empty() || rejection_) {
        return;
      }
      if (isOver(partial.threads[thread])) {
        continue;
      }
      const std::optional<GlobalAccess> &access = stopOf(partial.threads[thread]).access;
      SourceEvent event{thread};
      if (access) {
        event.location = locate(partial, access->location);
      }
      if (!access || !access->reads) {
        add(std::move(partial), event, false);
        return;
      }
      readEachNewWrite(partial, event);
      // No write can come that it could wait for.
      if (countRunning(partial) == 1) {
        return;
      }
    }
    if (countRunning(partial) == 0) {
      findSources(partial, 0);
    } else if (isGuessing_) {
      guess(partial);
    } else {
      stuck_.push_back(std::move(partial));
    }
  }

  void readEachNewWrite(Partial &partial, SourceEvent event) {
    const size_t count = partial.events.size();
    for (size_t index = std::exchange(partial.threads[*event.thread].passedOver, count);
         index < count; ++index) {
      if (const SourceEvent &write = partial.events[index];
          write.written && write.location == event.location) {
        event.read = write.written;
        event.source = static_cast<uint8_t>(index);
        addRead(partial, event);
      }
    }
  }

  void addRead(const Partial &partial, const SourceEvent &event) {
    add(partial, event, false);
    if (nextOf(stopOf(partial.threads[*event.thread]).thread).isWeak) {
      add(partial, event, true);
    }
  }

  void add(Partial partial, SourceEvent event, bool failsSpuriously) {
    Progress &thread = partial.threads[*event.thread];
    const SourceAutomaton::Passage &passage =
        automaton_.pass(thread.stop, event.read.value_or(0), failsSpuriously);
    event.ordering = passage.ordering;
    event.written = passage.written;
    partial.spurious |= failsSpuriously ? eventBit(partial.events.size()) : 0;
    thread.trail.emplace_back(thread.stop, partial.events.size());
    partial.events.push_back(event);
    thread.stop = passage.stop;
    thread.passedOver = 0;
    if (event.source && !Execution(partial.events).isCoherentAt(*event.location)) {
      return;
    }
    if (event.written && !partial.hasGuessed) {
      writes_.insert({partial.locations[*event.location], *event.written, *event.thread});
    }
    if (noteLoop(partial, thread)) {
      extend(std::move(partial));
    }
  }

  /// A turn of a loop that changes nothing could be left out of any execution, so it matters only
  /// if it may be the last. Returns whether to go on.
  bool noteLoop(const Partial &partial, Progress &thread) {
    const auto *visit =
        llvm::find_if(thread.trail, [&](const auto &each) { return each.first == thread.stop; });
    for (const auto &[stop, index] : llvm::make_range(visit, std::as_const(thread.trail).end())) {
      const SourceEvent &event = partial.events[index];
      if (event.written && event.written != event.read) {
        obstacle_ = "use weak orderings in a loop that writes while it waits";
      }
      if ((partial.spurious & eventBit(index)) != 0) {
        return false;
      }
      thread.spinsFrom = visit->second;
    }
    return true;
  }

  void guess(const Partial &partial) {
    for (const uint8_t thread : llvm::seq<uint8_t>(partial.threads.size())) {
      const Progress &progress = partial.threads[thread];
      // A guess helps only if it leads to a write that another thread waits for.
      if (isOver(progress) || !automaton_.writesElsewhereAfter(progress.stop)) {
        continue;
      }
      const Location &location = stopOf(progress).access->location;
      std::set<ValueNumber> values;
      for (const SeenWrite &write : writes_) {
        if (write.location == location && write.thread != thread) {
          values.insert(write.value);
        }
      }
      Partial guessing = partial;
      guessing.hasGuessed = true;
      const uint8_t number = locate(guessing, location);
      for (const ValueNumber value : values) {
        addRead(guessing, {.thread = thread, .location = number, .read = value});
      }
    }
  }

  /// For each guessed read from `first` on.
  void findSources(Partial &partial, size_t first) {
    auto *guessed = std::find_if(partial.events.begin() + first, partial.events.end(),
                                 [](const SourceEvent &each) { return each.read && !each.source; });
    if (guessed == partial.events.end()) {
      judge(partial);
      return;
    }
    const size_t position = guessed - partial.events.begin();
    for (size_t index = position + 1; index < partial.events.size(); ++index) {
      const SourceEvent &write = partial.events[index];
      if (!write.written || write.location != guessed->location ||
          write.thread == guessed->thread) {
        continue;
      }
      guessed->source = static_cast<uint8_t>(index);
      const SeenWrite seen{partial.locations[*write.location], *write.written, *write.thread};
      if (write.written == guessed->read) {
        findSources(partial, position + 1);
      } else if (!writes_.contains(seen) &&
                 Execution(partial.events).isCoherentAt(*write.location)) {
        writes_.insert(seen);
      }
    }
    guessed->source.reset();
  }

  void judge(const Partial &partial) {
    const Execution execution(partial.events);
    execution.forEachEnding(partial.locations.size(), [&](std::span<const uint8_t> last) {
      Ending ending{.locations = partial.locations};
      for (const uint8_t write : last) {
        ending.values.push_back(*partial.events[write].written);
      }
      if (const std::optional<uint8_t> location = execution.findDataRace()) {
        rejection_ = {Rejection::Kind::Undefined,
                      runner_.describeDataRace(partial.locations[*location])};
      }
      addEnding(partial, std::move(ending));
      if (++extensions_ > kMaxExtensions) {
        obstacle_ = kTooManyExecutions;
      }
      return !rejection_ && obstacle_.empty();
    });
  }

  void addEnding(const Partial &partial, Ending ending) {
    bool spins = false;
    bool spinsForEver = true;
    for (const Progress &thread : partial.threads) {
      ending.stops.push_back(thread.stop);
      rejection_ = rejection_ ? rejection_ : stopOf(thread).rejection;
      spins = spins || thread.spinsFrom;
      for (const auto &[stop, index] : thread.trail) {
        const SourceEvent &event = partial.events[index];
        const bool isInLoop = thread.spinsFrom && index >= *thread.spinsFrom;
        spinsForEver = spinsForEver &&
                       (!isInLoop || !event.read || event.read == ending.values[*event.location]);
      }
    }
    if (!spins) {
      endings_.insert(std::move(ending));
    } else if (spinsForEver && !rejection_) {
      rejection_ = {Rejection::Kind::Undefined, "with weak orderings the threads may never end"};
    }
  }

  Accepted<Expectation> outcomeOf(const Ending &ending) {
    Expectation outcome{Pattern{}, automaton_.memoryWith(ending.locations, ending.values), "",
                        std::vector<Exit<Pattern>>{}};
    for (const uint32_t number : ending.stops) {
      const SourceAutomaton::Stop &stop = automaton_.stop(number);
      LOCKSTEP_TRY(runner_.appendResults(*outcome.results, stop.world, stop.thread));
    }
    return outcome;
  }

  ThreadRunner &runner_;
  SourceAutomaton automaton_;
  /// The executions in which every thread waits, with no guess yet.
  std::vector<Partial> stuck_;
  bool isGuessing_ = false;
  std::set<SeenWrite> writes_;
  std::set<Ending> endings_;
  uint32_t extensions_ = 0;
  std::string_view obstacle_;
  std::optional<Rejection> rejection_;
};

} // namespace

Accepted<WeakOutcomes> listWeakOutcomes(ThreadRunner &runner, std::span<const Call> threads) {
  return WeakLister(runner).list(threads);
}

} // namespace lockstep::oracle
