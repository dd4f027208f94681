#pragma once

#include "oracle/machine/threads/window_order.h"

#include <llvm/ADT/StringMap.h>

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace lockstep::oracle {

/// A thread whose accesses take effect in any order that the rules allow. To let one overtake
/// others, it runs past them and leaves them pending in its window. For a pending read it guesses a
/// value, and the read can take effect only when memory holds that value.
///
/// None of this depends on memory, so each state of the thread is worked out once, and numbered.
class ReorderingThread {
public:
  using Stop = ThreadAutomaton::Stop;
  using Transition = ThreadAutomaton::Transition;

  struct Entry {
    uint32_t stop = 0;
    /// Null for the access that is about to take effect, if the thread has not yet run past it.
    const Transition *taken = nullptr;
    bool done = false;
    /// A write from which a load-linked has read, whose reservation begins when it lands.
    bool startsReservation = false;
  };
  using Window = std::vector<Entry>;

  /// An access that may take effect next.
  struct Choice {
    /// With all that the thread runs past in order to reach it.
    Window window;
    uint32_t target = 0;
    /// For each byte that it reads, the pending write in the window that it takes it from.
    llvm::SmallVector<std::optional<uint8_t>, 8> forwarders;
    std::map<const Transition *, uint32_t> successors;
  };

  struct Core {
    /// From the oldest pending access to the newest that has taken effect.
    Window window;
    /// What comes after the window.
    uint32_t stop = 0;
    /// Whether it rests on no guess, so that the machine can really be in this state.
    bool isFirm = true;
    /// A read has overtaken another of these bytes, so no rival may write them before that is done.
    Positions frozen;
    std::optional<std::vector<Choice>> choices;
    /// If the choices rest on guesses: how many transitions were known when they were listed.
    std::optional<size_t> knownTransitions;
  };

  ReorderingThread(std::unique_ptr<Processor> processor, const OrderingRules &rules,
                   uint64_t &stepsLeft);

  ThreadAutomaton &automaton() { return automaton_; }
  const ThreadAutomaton &automaton() const { return automaton_; }
  /// The first is number 0.
  const Core &core(uint32_t number) const { return cores_[number]; }
  /// The first keeps to program order.
  std::vector<Choice> &choicesOf(uint32_t number);
  /// The state after a choice's access has taken effect in this way.
  uint32_t successor(Choice &choice, const Transition &taken);

  /// It guesses only values that a read has been seen to get. Returns whether those seen since give
  /// any state more choices.
  bool learnGuesses();

private:
  class Lister;

  uint32_t intern(Window window, uint32_t stop);
  Positions frozenIn(const Window &window) const;

  const OrderingRules &rules_;
  ThreadAutomaton automaton_;
  std::deque<Core> cores_;
  llvm::StringMap<uint32_t> numbers_;
};

} // namespace lockstep::oracle
