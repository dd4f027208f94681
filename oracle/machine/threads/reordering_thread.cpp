#include "oracle/machine/threads/reordering_thread.h"

#include "oracle/reference/interleavings/state_graph.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace lockstep::oracle {
namespace {

// A thread that has got this far ahead waits, so that a loop has finitely many states. That can
// hide a behaviour, but never makes one up.
constexpr int kMaxPending = 6;
constexpr size_t kMaxWindow = 16;

} // namespace

/// Finds the choices of one state.
class ReorderingThread::Lister {
public:
  explicit Lister(ReorderingThread &thread)
      : rules_(thread.rules_), automaton_(thread.automaton_) {}

  void list(Core &core) && {
    listWith(core, WindowOrder::SwapResult::Expected);
    if (dependsOnSwapResult_) {
      listWith(core, WindowOrder::SwapResult::Found);
    }
    core.choices = std::move(choices_);
    core.knownTransitions = guesses_ ? std::optional(automaton_.transitionCount()) : std::nullopt;
  }

private:
  using Set = WindowOrder::Set;

  struct Progress {
    WindowOrder order;
    Set pending = 0;
    /// Those of the pending that wait for nothing.
    Set ready = 0;
  };

  static Set bit(size_t index) { return Set{1} << index; }
  const Stop &stopAt(size_t index) const { return automaton_.stop(window_[index].stop); }

  void listWith(const Core &core, WindowOrder::SwapResult swapResult) {
    Progress progress{WindowOrder(rules_, swapResult)};
    window_.clear();
    for (const Entry &entry : core.window) {
      window_.push_back(entry);
      if (entry.taken->failed) {
        progress.order.skip();
      } else {
        addAccess(progress, core.window);
      }
      progress.order.follow(*entry.taken);
    }
    lookAhead(std::move(progress), core.stop);
  }

  /// Of the last entry so far. `whole` is the window that a choice of it would have.
  void addAccess(Progress &progress, const Window &whole) {
    const auto index = static_cast<uint32_t>(window_.size() - 1);
    const Set before = progress.order.add(stopAt(index)).before;
    dependsOnSwapResult_ = dependsOnSwapResult_ || progress.order.dependsOnSwapResult();
    if (window_.back().done) {
      return;
    }
    if ((before & progress.pending) == 0) {
      progress.ready |= bit(index);
      if (!overtakesInVain(progress, index)) {
        choices_.push_back({whole, index, forwardersOf(index)});
      }
    }
    progress.pending |= bit(index);
  }

  /// Two reads of the same bytes may swap only if they get the same value. So nothing is gained if
  /// the earlier could go first.
  bool overtakesInVain(const Progress &progress, size_t index) const {
    const Stop &stop = stopAt(index);
    for (size_t earlier = index; stop.reads && earlier-- != 0;) {
      const Stop &other = stopAt(earlier);
      if (other.writes && !window_[earlier].taken->failed && other.overlaps(stop)) {
        return false;
      }
      if ((progress.ready & bit(earlier)) != 0 && other.positions == stop.positions) {
        return true;
      }
    }
    return false;
  }

  decltype(Choice::forwarders) forwardersOf(size_t index) const {
    decltype(Choice::forwarders) forwarders;
    if (!stopAt(index).reads) {
      return forwarders;
    }
    for (const uint32_t position : stopAt(index).positions) {
      std::optional<uint8_t> &forwarder = forwarders.emplace_back();
      for (size_t earlier = 0; earlier < index; ++earlier) {
        const Stop &other = stopAt(earlier);
        if (other.writes && !window_[earlier].done &&
            llvm::is_contained(other.positions, position)) {
          forwarder = static_cast<uint8_t>(earlier);
        }
      }
    }
    return forwarders;
  }

  bool canReach(const Progress &progress, uint32_t number) const {
    const Stop &stop = automaton_.stop(number);
    // A thread that makes the same access again is waiting or retrying, and the turns before the
    // last would only multiply the guesses.
    const auto isRepeated = [&](const Entry &entry) {
      const Stop &other = automaton_.stop(entry.stop);
      return other.instruction == stop.instruction && other.reads == stop.reads &&
             other.positions == stop.positions;
    };
    return stop.kind == Stop::Kind::Access && window_.size() < kMaxWindow &&
           std::popcount(progress.pending) <= kMaxPending &&
           !progress.order.holdsBackAll(progress.pending) && llvm::none_of(window_, isRepeated);
  }

  void lookAhead(Progress progress, uint32_t number) {
    if (!canReach(progress, number)) {
      return;
    }
    const Stop &stop = automaton_.stop(number);
    std::optional<Progress> onFailure = stop.mayFail() ? std::optional(progress) : std::nullopt;
    window_.push_back({number});
    addAccess(progress, window_);
    if (!progress.order.holdsBackAll(progress.pending)) {
      if (stop.reads) {
        guesses_ = true;
        for (const Transition &guess : automaton_.knownTransitions(number)) {
          runPast(progress, guess);
        }
      } else {
        runPast(progress, automaton_.advance(number, {}));
      }
    }
    if (onFailure) {
      addFailure(*std::move(onFailure));
    }
    window_.pop_back();
  }

  /// A store-conditional may fail at any time, and that is no access.
  void addFailure(Progress progress) {
    Entry &entry = window_.back();
    entry.taken = &automaton_.fail(entry.stop);
    if (progress.pending == 0) {
      choices_.push_back({window_, static_cast<uint32_t>(window_.size() - 1)});
      return;
    }
    entry.done = true;
    progress.order.skip();
    runPast(std::move(progress), *entry.taken);
  }

  void runPast(Progress progress, const Transition &transition) {
    window_.back().taken = &transition;
    progress.order.follow(transition);
    lookAhead(std::move(progress), transition.stop);
  }

  const OrderingRules &rules_;
  ThreadAutomaton &automaton_;
  Window window_;
  std::vector<Choice> choices_;
  bool guesses_ = false;
  bool dependsOnSwapResult_ = false;
};

ReorderingThread::ReorderingThread(std::unique_ptr<Processor> processor, const OrderingRules &rules,
                                   uint64_t &stepsLeft)
    : rules_(rules), automaton_(std::move(processor), rules, stepsLeft) {
  intern({}, automaton_.start().stop);
}

std::vector<ReorderingThread::Choice> &ReorderingThread::choicesOf(uint32_t number) {
  Core &core = cores_[number];
  if (!core.choices) {
    Lister(*this).list(core);
  }
  return *core.choices;
}

bool ReorderingThread::learnGuesses() {
  bool hasMore = false;
  for (Core &core : cores_) {
    if (core.knownTransitions && *core.knownTransitions != automaton_.transitionCount()) {
      const size_t before = core.choices->size();
      Lister(*this).list(core);
      hasMore = hasMore || core.choices->size() != before;
    }
  }
  return hasMore;
}

uint32_t ReorderingThread::successor(Choice &choice, const Transition &taken) {
  const auto [known, isNew] = choice.successors.try_emplace(&taken);
  if (!isNew) {
    return known->second;
  }
  Window window = choice.window;
  window[choice.target] = {window[choice.target].stop, &taken, true};
  for (const std::optional<uint8_t> forwarder : choice.forwarders) {
    if (forwarder && taken.reserves) {
      window[*forwarder].startsReservation = true;
    }
  }
  const uint32_t stop = window.back().taken->stop;
  window.erase(window.begin(), std::ranges::find(window, false, &Entry::done));
  known->second = intern(std::move(window), stop);
  return known->second;
}

uint32_t ReorderingThread::intern(Window window, uint32_t stop) {
  std::string key;
  appendKey(key, stop);
  for (const Entry &entry : window) {
    appendKey(key, entry.taken);
    key += {static_cast<char>(entry.done), static_cast<char>(entry.startsReservation)};
  }
  const auto [known, isNew] = numbers_.try_emplace(key, static_cast<uint32_t>(cores_.size()));
  if (isNew) {
    const auto isGuessed = [&](const Entry &entry) {
      const Stop &own = automaton_.stop(entry.stop);
      return !entry.done && (own.reads || own.needsReservation);
    };
    const Stop &next = automaton_.stop(stop);
    const bool isInsideUpdate = next.needsReservation && !next.mayFail();
    const bool isFirm = !isInsideUpdate && llvm::none_of(window, isGuessed);
    Positions frozen = frozenIn(window);
    cores_.push_back({std::move(window), stop, isFirm, std::move(frozen)});
  }
  return known->second;
}

Positions ReorderingThread::frozenIn(const Window &window) const {
  Positions frozen;
  Positions overtaken;
  // Both reads get these from the thread's own write, whatever a rival does.
  Positions forwarded;
  for (const Entry &entry : window) {
    const Stop &stop = automaton_.stop(entry.stop);
    if (!entry.done) {
      (stop.writes ? forwarded : overtaken).append(stop.positions);
    } else if (stop.reads) {
      llvm::copy_if(stop.positions, std::back_inserter(frozen), [&](uint32_t position) {
        return llvm::is_contained(overtaken, position) && !llvm::is_contained(forwarded, position);
      });
    }
  }
  return frozen;
}

} // namespace lockstep::oracle
