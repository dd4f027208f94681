#pragma once

#include "oracle/machine/threads/processor.h"

#include <llvm/ADT/StringMap.h>

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <ranges>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// What a thread's machine code does with each value that it may read from the globals. It is
/// found out by stepping, as it is asked for, so no instruction is stepped twice from one state.
class ThreadAutomaton {
public:
  /// Where the thread stops: before something that takes effect at one time. An instruction that
  /// is torn, or that reads and later writes, has a stop for each part.
  struct Stop {
    enum class Kind : uint8_t {
      Access,
      End,
      Endless, ///< it has come round to the same state without looking at a global
      Fault,   ///< `reason` says what it has done wrong
      Unknown, ///< `reason` says why stepping gave up
    };

    Kind kind = Kind::End;
    const MachineInstruction *instruction = nullptr;
    bool reads = false;
    bool writes = false;
    /// A write that needs its bytes untouched by other threads since this one read them.
    bool needsReservation = false;
    Acquire acquire = Acquire::None;
    bool releases = false;
    Positions positions;
    /// The whole instruction's, and where this part begins in its positions.
    const SharedAccess *access = nullptr;
    uint32_t begin = 0;
    /// At the end.
    Bytes results;
    std::string reason;

    bool mayFail() const { return instruction->kind == MachineInstruction::Kind::StoreConditional; }
    bool overlaps(const Stop &other) const;
  };

  struct Transition {
    uint32_t stop = 0;
    AccessBytes read;
    AccessBytes written;
    /// Of a store-conditional.
    bool failed = false;
    /// Whether a later write may need the reservation of this read.
    bool reserves = false;
    /// Empty if the instruction has more parts. If not, it and those up to the next stop.
    std::vector<RunInstruction> instructions;
  };

  /// `stepsLeft` is shared with the other threads.
  ThreadAutomaton(std::unique_ptr<Processor> processor, const OrderingRules &rules,
                  uint64_t &stepsLeft);

  /// From the call to the first stop.
  const Transition &start() const { return start_; }
  const Stop &stop(uint32_t number) const { return nodes_[number].stop; }
  /// Passes a stop, at which it finds `read` in memory, and goes on to the next.
  const Transition &advance(uint32_t from, const AccessBytes &read);
  /// Likewise for a store-conditional that fails.
  const Transition &fail(uint32_t from);

  /// Those from a stop that have been asked for.
  auto knownTransitions(uint32_t from) const {
    return std::views::values(nodes_[from].transitions);
  }
  size_t transitionCount() const { return transitionCount_; }

private:
  /// An instruction that touches globals, and the state before it.
  struct Pause {
    SharedAccess access;
    Bytes saved;
  };

  struct Node {
    Stop stop;
    const Pause *pause = nullptr;
    uint32_t piece = 0;
    /// By the instruction's earlier parts.
    AccessBytes readSoFar;
    std::map<AccessBytes, Transition> transitions;
  };

  void pass(const Node &node, Transition &transition);
  uint32_t addPart(const Pause &pause, bool reads, uint32_t piece, AccessBytes readSoFar);
  uint32_t runToStop(Transition &transition);
  uint32_t pauseAt(SharedAccess access);
  uint32_t halt(Stop stop);

  std::unique_ptr<Processor> processor_;
  const OrderingRules &rules_;
  uint64_t &stepsLeft_;
  /// Deques, so that what they hold stays where it is.
  std::deque<Node> nodes_;
  std::deque<Pause> pauses_;
  llvm::StringMap<uint32_t> numbers_;
  size_t transitionCount_ = 0;
  Transition start_;
};

} // namespace lockstep::oracle
