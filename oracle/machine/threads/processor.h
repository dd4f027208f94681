#pragma once

#include "oracle/case/case.h"
#include "oracle/engine/interface.h"
#include "oracle/machine/threads/machine_instruction.h"

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>

namespace lockstep::oracle {

class MachineCode;

/// The bytes of globals that one instruction reads or writes.
using AccessBytes = llvm::SmallVector<uint8_t, 16>;
/// Of bytes, in the memory image.
using Positions = llvm::SmallVector<uint32_t, 16>;

/// An instruction that has run.
struct RunInstruction {
  const MachineInstruction *instruction = nullptr;
  /// Of memory that no other thread uses. A dependency passes through it as through a register.
  uint64_t address = 0;
  uint32_t size = 0;
  bool stores = false;
};

/// What an instruction is about to do to the globals.
struct SharedAccess {
  const MachineInstruction *instruction = nullptr;
  bool reads = false;
  bool writes = false;
  uint64_t address = 0;
  uint32_t size = 0;
  /// Of those of its bytes that lie in globals.
  Positions positions;
  /// Of the same bytes, from `address`.
  llvm::SmallVector<uint32_t, 16> offsets;
  /// Where in `positions` each piece ends that the processor accesses at once.
  llvm::SmallVector<uint32_t, 2> pieceEnds;
};

/// Why a thread cannot go on.
struct Obstacle {
  std::string reason;
  /// Whether the code is to blame, and not a limit of ours.
  bool isFault = false;
};

/// Runs one thread's machine code an instruction at a time. The processors of one race may share
/// a machine, so after another has run, `restore` must come first.
class Processor : public Interface {
public:
  using Next = std::variant<RunInstruction, SharedAccess, Obstacle>;

  virtual bool hasEnded() const = 0;
  virtual Bytes results() const = 0;
  virtual uint64_t nextAddress() const = 0;

  /// Runs the next instruction, unless it touches a global.
  virtual Next stepAlone() = 0;
  /// Runs it as if the globals held `read`, and gives what it writes. A store-conditional fails if
  /// it is told to. Such a one writes nothing, nor does a compare-and-swap that fails.
  virtual std::optional<AccessBytes> stepShared(const SharedAccess &access, const AccessBytes &read,
                                                bool fails) = 0;

  virtual Bytes save() const = 0;
  virtual void restore(const Bytes &saved) = 0;
  /// Equal only for states that go on alike.
  virtual std::string key() const = 0;
};

/// The machine code of a case, ready for its threads to be stepped.
class RaceCode : public Interface {
public:
  virtual const OrderingRules &rules() const = 0;
  virtual const Addresses &addresses() const = 0;
  virtual Bytes initialMemory() = 0;
  /// It stands before the call's entry wrapper, and must not outlive this.
  virtual std::unique_ptr<Processor> start(const Call &call) = 0;
  /// Null unless real threads can run it.
  virtual MachineCode *inProcess() { return nullptr; }
};

} // namespace lockstep::oracle
