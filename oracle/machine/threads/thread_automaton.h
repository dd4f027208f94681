#pragma once

#include "oracle/engine/machine_code.h"
#include "oracle/machine/threads/stepper.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// The bytes of globals that one instruction reads or writes.
using AccessBytes = llvm::SmallVector<uint8_t, 16>;

/// What a thread's machine code does with each value that it may read from the globals. It is
/// found out by stepping, as it is asked for, so no instruction is stepped twice from one state.
class ThreadAutomaton {
public:
  /// Where the thread stops: before an instruction that other threads can tell from outside.
  struct Stop {
    enum class Kind : uint8_t {
      Access, ///< reads, writes or does both, with nothing to keep the two together
      Locked, ///< a locked instruction or a fence, which may touch no global
      End,
      Endless, ///< it has come round to the same state without looking at a global
      Unknown, ///< `reason` says why stepping gave up
    };

    Kind kind = Kind::End;
    bool reads = false;
    bool writes = false;
    /// Of each byte, in the memory image.
    llvm::SmallVector<uint32_t, 16> positions;
    /// Where in `positions` each piece ends that the processor accesses at once.
    llvm::SmallVector<uint32_t, 2> pieceEnds;
    /// At the end.
    Bytes results;
    std::string reason;
  };

  struct Transition {
    uint32_t stop = 0;
    AccessBytes written;
    /// The addresses of the instructions run, starting with the one at the old stop.
    std::vector<uint64_t> instructions;
  };

  /// `stepsLeft` is shared with the other threads.
  ThreadAutomaton(const TrapHandler &handler, const MachineCode &artifact, const Call &call,
                  uint64_t &stepsLeft);

  /// From the call to the first stop.
  const Transition &start() const { return start_; }
  const Stop &stop(uint32_t number) const { return nodes_[number].stop; }
  /// Runs the instruction at a stop, which finds `read` in memory, and goes on to the next.
  const Transition &advance(uint32_t from, const AccessBytes &read);

private:
  struct Node {
    Stop stop;
    llvm::SmallVector<uint8_t *, 16> addresses;
    Bytes saved;
    std::map<AccessBytes, Transition> transitions;
  };

  void step(Transition &transition);
  uint32_t runToStop(Transition &transition);
  std::optional<Node> inspect() const;
  void locate(uint64_t address, uint32_t size, bool whole, Node &node) const;
  uint32_t intern(Node node, const std::string &key);

  std::span<const std::span<uint8_t>> globals_;
  MachineCode::Invocation invocation_;
  Stepper stepper_;
  uint64_t &stepsLeft_;
  /// A deque, so that stops and transitions stay where they are.
  std::deque<Node> nodes_;
  llvm::StringMap<uint32_t> numbers_;
  Transition start_;
};

} // namespace lockstep::oracle
