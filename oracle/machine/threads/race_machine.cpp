#include "oracle/machine/threads/race_machine.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

namespace lockstep::oracle {
namespace {

void reserve(Positions &reserved, uint32_t position) {
  if (auto *place = llvm::lower_bound(reserved, position);
      place == reserved.end() || *place != position) {
    reserved.insert(place, position);
  }
}

void release(Positions &reserved, const Positions &positions) {
  llvm::erase_if(reserved, [&](uint32_t each) { return llvm::is_contained(positions, each); });
}

void land(RaceMachine::State &state, uint32_t thread, const RaceMachine::Stop &stop,
          const AccessBytes &written) {
  for (const auto [position, byte] : llvm::zip(stop.positions, written)) {
    state.memory[position] = byte;
  }
  for (const auto [index, member] : llvm::enumerate(state.members)) {
    if (index != thread || stop.needsReservation) {
      release(member.reserved, stop.positions);
    }
  }
}

} // namespace

RaceMachine::RaceMachine(RaceCode &code, std::span<const Call> threads, uint64_t maxSteps)
    : stepsLeft_(maxSteps), first_{code.initialMemory()} {
  for (const Call &call : threads) {
    threads_.emplace_back(code.start(call), code.rules(), stepsLeft_);
    first_.members.emplace_back();
  }
}

uint32_t RaceMachine::choiceCount(const State &state, uint32_t thread) {
  return static_cast<uint32_t>(threads_[thread].choicesOf(state.members[thread].core).size());
}

AccessBytes RaceMachine::valueFor(const State &state, uint32_t thread,
                                  const ReorderingThread::Choice &choice) const {
  const ThreadAutomaton &automaton = threads_[thread].automaton();
  const Positions &positions = automaton.stop(choice.window[choice.target].stop).positions;
  AccessBytes value;
  for (const auto [position, forwarder] : llvm::zip(positions, choice.forwarders)) {
    if (!forwarder) {
      value.push_back(state.memory[position]);
      continue;
    }
    const ReorderingThread::Entry &write = choice.window[*forwarder];
    const Positions &written = automaton.stop(write.stop).positions;
    value.push_back(write.taken->written[llvm::find(written, position) - written.begin()]);
  }
  return value;
}

bool RaceMachine::mayWrite(const State &state, uint32_t thread, const Stop &stop) const {
  const auto isIn = [](const Positions &positions) {
    return [&](uint32_t position) { return llvm::is_contained(positions, position); };
  };
  for (uint32_t other = 0; other < threadCount(); ++other) {
    const Positions &frozen = threads_[other].core(state.members[other].core).frozen;
    if (other != thread && llvm::any_of(frozen, isIn(stop.positions))) {
      return false;
    }
  }
  return !stop.needsReservation ||
         llvm::all_of(stop.positions, isIn(state.members[thread].reserved));
}

std::optional<RaceMachine::Moved> RaceMachine::apply(const State &state, Move move) {
  const uint32_t thread = threadOf(move);
  ReorderingThread &own = threads_[thread];
  ReorderingThread::Choice &choice =
      own.choicesOf(state.members[thread].core)[move / threadCount()];
  const ReorderingThread::Entry &entry = choice.window[choice.target];
  const Stop &stop = own.automaton().stop(entry.stop);
  const bool fails = entry.taken != nullptr && entry.taken->failed;
  const bool writes = stop.writes && !fails;
  if (writes && !mayWrite(state, thread, stop)) {
    return std::nullopt;
  }
  // Even where the guess was wrong, this shows a value that is worth guessing.
  const ThreadAutomaton::Transition &taken =
      fails ? *entry.taken : own.automaton().advance(entry.stop, valueFor(state, thread, choice));
  if (entry.taken != nullptr && entry.taken != &taken) {
    return std::nullopt;
  }

  Moved moved{state, &choice, &taken};
  Member &member = moved.state.members[thread];
  member.core = own.successor(choice, taken);
  if (writes) {
    land(moved.state, thread, stop, taken.written);
  }
  for (const auto [index, position] : llvm::enumerate(stop.positions)) {
    if (entry.startsReservation || (taken.reserves && !choice.forwarders[index])) {
      reserve(member.reserved, position);
    }
  }
  if (const Stop *rest = restingStop(moved.state, thread);
      rest != nullptr && (fails || rest->kind != Stop::Kind::Access)) {
    member.reserved.clear();
  }
  return moved;
}

bool RaceMachine::learnGuesses() {
  bool hasMore = false;
  for (ReorderingThread &thread : threads_) {
    hasMore = thread.learnGuesses() || hasMore;
  }
  return hasMore;
}

bool RaceMachine::isFirm(const State &state) const {
  return llvm::all_of(llvm::seq(threadCount()), [&](uint32_t thread) {
    return threads_[thread].core(state.members[thread].core).isFirm;
  });
}

const RaceMachine::Stop *RaceMachine::restingStop(const State &state, uint32_t thread) const {
  const ReorderingThread::Core &core = threads_[thread].core(state.members[thread].core);
  return core.window.empty() ? &threads_[thread].automaton().stop(core.stop) : nullptr;
}

const RaceMachine::Stop *RaceMachine::findStop(const State &state, Stop::Kind kind) const {
  for (uint32_t thread = 0; thread < threadCount(); ++thread) {
    if (const Stop *stop = restingStop(state, thread); stop != nullptr && stop->kind == kind) {
      return stop;
    }
  }
  return nullptr;
}

std::optional<Outcome> RaceMachine::outcomeOf(const State &state) const {
  const auto hasEnded = [&](uint32_t thread) {
    const Stop *stop = restingStop(state, thread);
    return stop != nullptr && stop->kind == Stop::Kind::End;
  };
  if (!llvm::all_of(llvm::seq(threadCount()), hasEnded)) {
    return std::nullopt;
  }
  Outcome outcome{.memory = state.memory};
  for (uint32_t thread = 0; thread < threadCount(); ++thread) {
    llvm::append_range(outcome.results, restingStop(state, thread)->results);
  }
  return outcome;
}

std::string RaceMachine::keyOf(const State &state) {
  std::string key(state.memory.begin(), state.memory.end());
  for (const Member &member : state.members) {
    appendKey(key, member.core);
    appendKeys<uint32_t>(key, member.reserved);
  }
  return key;
}

} // namespace lockstep::oracle
