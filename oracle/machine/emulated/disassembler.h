#pragma once

#include "oracle/machine/emulated/instruction_set.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace llvm {
class MCAsmInfo;
class MCContext;
class MCDisassembler;
class MCInst;
class MCInstPrinter;
class MCInstrInfo;
class MCRegister;
class MCRegisterInfo;
class Target;
} // namespace llvm

namespace lockstep::oracle {

/// LLVM's MC layer for one instruction set.
class Disassembler {
public:
  /// It is made once for each thread that asks.
  static Disassembler &of(const InstructionSet &set);

  explicit Disassembler(const InstructionSet &set);
  Disassembler(const Disassembler &) = delete;
  Disassembler(Disassembler &&) = delete;
  Disassembler &operator=(const Disassembler &) = delete;
  Disassembler &operator=(Disassembler &&) = delete;
  ~Disassembler();

  /// Nothing if the bytes start with no instruction.
  std::optional<DecodedInstruction> decode(std::span<const uint8_t> bytes, uint64_t address);
  /// A CPU or feature that the linked LLVM does not know is left out.
  ModelOfCpu modelOf(const std::string &cpu, const std::string &features) const;

private:
  std::string nameOf(llvm::MCRegister name) const;
  MachineInstruction::Registers unitsOf(llvm::MCRegister name) const;
  void addRegisters(const llvm::MCInst &raw, llvm::StringRef operands,
                    DecodedInstruction &decoded) const;

  const InstructionSet &set_;
  std::string triple_;
  const llvm::Target *target_;
  std::unique_ptr<llvm::MCRegisterInfo> registers_;
  std::unique_ptr<llvm::MCAsmInfo> assembly_;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget_;
  std::unique_ptr<llvm::MCInstrInfo> instructions_;
  std::unique_ptr<llvm::MCContext> context_;
  std::unique_ptr<llvm::MCDisassembler> disassembler_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
};

} // namespace lockstep::oracle
