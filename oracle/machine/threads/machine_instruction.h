#pragma once

#include "oracle/machine/threads/ordering_rules.h"

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <string>

namespace lockstep::oracle {

enum class Acquire : uint8_t {
  None,
  Weak,  ///< what follows stays after it
  Strong ///< and it stays after an earlier release
};

/// What a memory model needs to know of an instruction, on any architecture.
struct MachineInstruction {
  enum class Kind : uint8_t {
    Ordinary,
    Branch,
    /// Discards what was fetched ahead, as `isb` does.
    Refetch,
    LoadLinked,
    StoreConditional,
    ClearLink,
    Swap,
    Update,
    CompareAndSwap
  };
  /// Any numbering in which registers that overlap share a number.
  using Registers = llvm::SmallVector<uint32_t, 4>;

  uint64_t address = 0;
  uint32_t size = 0;
  std::string text;
  Kind kind = Kind::Ordinary;
  AccessPairs barrier = 0;
  Acquire acquire = Acquire::None;
  bool releases = false;
  /// An update into the zero register, whose read a barrier for loads does not order.
  bool discardsRead = false;

  Registers addressInputs;
  Registers inputs;
  /// Those that only choose what it does: a select's flags, or what a compare-and-swap expects.
  Registers conditions;
  Registers outputs;
  /// A base register that it moves on.
  Registers addressOutputs;

  bool isAtomicUpdate() const { return kind >= Kind::Swap; }
};

} // namespace lockstep::oracle
