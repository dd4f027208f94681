#pragma once

#include "oracle/engine/interface.h"
#include "oracle/machine/threads/processor.h"

#include <llvm/ADT/StringRef.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

struct uc_struct;

namespace llvm {
class MCSubtargetInfo;
}

namespace lockstep::oracle {

/// An atomic minimum or maximum. Unicorn 2.0 compares whole registers for it, whatever its size.
struct AtomicLimit {
  bool isSigned = false;
  bool keepsGreater = false;
  /// In Unicorn's numbers. Nothing for the zero register.
  std::optional<int> operand;
};

/// An instruction as LLVM decodes it.
struct DecodedInstruction {
  MachineInstruction instruction;
  uint32_t encoding = 0;
  /// Those of its inputs that it names outside its address, in order. The zero register is empty.
  std::vector<MachineInstruction::Registers> operands;
  /// Those that it does not name, such as flags.
  MachineInstruction::Registers implicitInputs;
  /// Of a select: what it is when its condition is false.
  std::optional<MachineInstruction> otherwise;
  /// The granule that it is never torn within, where that is not a register's size.
  enum class Extent : uint8_t { Word, Whole, WholeIfPairsAre } extent = Extent::Word;
  /// For an instruction that the emulator lacks: one that does the same on a single thread.
  std::optional<uint32_t> standIn;
  std::optional<AtomicLimit> limit;
};

/// What a CPU's features change in the model.
struct ModelOfCpu {
  const OrderingRules *rules = nullptr;
  bool pairsAreAtomic = false;
};

/// What the emulator and the memory model need to know of one architecture.
class InstructionSet : public Interface {
public:
  /// In Unicorn's numbers.
  struct Facts {
    int architecture = 0;
    int mode = 0;
    std::optional<int> cpu;
    uint32_t wordSize = 0;
    int programCounter = 0;
    int stackPointer = 0;
    int returnAddress = 0;
    std::array<int, 2> arguments{};
    /// For LLVM's disassembler.
    std::string_view triple;
    std::string_view features;
  };

  virtual Facts facts() const = 0;
  virtual ModelOfCpu modelOf(const llvm::MCSubtargetInfo &cpu) const = 0;
  /// Switches on what a program may take for granted, such as floats.
  virtual void prepare(uc_struct * /*engine*/) const {}
  /// Adds what only the mnemonic tells: kind, ordering and barrier.
  virtual void classify(llvm::StringRef mnemonic, llvm::StringRef operands,
                        DecodedInstruction &decoded) const = 0;

  // These two are asked just before the instruction runs.
  virtual bool conditionHolds(uc_struct * /*engine*/, uint32_t /*encoding*/) const { return true; }
  /// What a compare-and-swap of this size expects.
  virtual AccessBytes expectedBy(uc_struct * /*engine*/, uint32_t /*encoding*/,
                                 uint32_t /*size*/) const {
    return {};
  }
};

const InstructionSet &aarch64InstructionSet();
const InstructionSet &riscv64InstructionSet();
const InstructionSet &armv7InstructionSet();

/// By the name of a target. Null where Unicorn cannot run its code.
const InstructionSet *findInstructionSet(std::string_view target);

} // namespace lockstep::oracle
