#pragma once

#include "backend/codegen/machine_ir.h"
#include "backend/x64/opcodes.h"

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>

namespace lockstep::x64 {

using codegen::Argument;
using codegen::Base;
using codegen::Home;
using codegen::Label;
using codegen::MachineAddress;
using codegen::Role;
using codegen::VReg;

/// Adds instructions, constants and stack slots to a machine function. It knows nothing of the IR.
class Emitter {
public:
  using Arguments = std::initializer_list<Argument>;

  Emitter(unsigned pinnedRegisters, Cpu cpu) : code(describeTarget(pinnedRegisters)), cpu(cpu) {}

  codegen::Instruction &emit(Opcode opcode, unsigned size, Arguments arguments);
  /// Emits with a new register as the first operand, and returns that.
  VReg compute(Opcode opcode, unsigned size, Arguments sources, uint8_t variant = 0);
  VReg packed(Opcode opcode, VReg left, const Argument &right) {
    return compute(opcode, kVectorSize, {left, right});
  }
  VReg temporary(bool isVector = false);
  void emitLabel(Label label, codegen::Weight weight, bool outOfLine = false) {
    code.appendLabel(std::to_underlying(Opcode::Label), label, weight, outOfLine);
  }

  VReg integerConstant(uint64_t bits);
  VReg vectorConstant(Bits bits);
  VReg splatConstant(unsigned laneSize, uint64_t lane);
  VReg addressConstant(codegen::Memory memory);
  uint32_t reservePool(size_t size);
  int32_t reserveFrame(uint64_t size, uint64_t alignment);

  void refuse(std::string message);
  /// For an instruction that legalisation should not have left.
  void refuseInstruction() { refuse({}); }

  codegen::MachineFunction code;
  const Cpu cpu;
  /// The first; its text is empty if it is about the instruction itself.
  std::optional<std::string> refusal;

private:
  struct CachedConstant {
    Bits bits = 0;
    VReg reg;
  };
  static constexpr size_t kCachedConstants = 16;

  std::array<CachedConstant, kCachedConstants> vectorConstants_;
};

/// Displacements up to this size are folded into addresses, and frames may be this large.
inline constexpr int64_t kMaxDisplacement = 1 << 29;

constexpr MachineAddress at(Base base, int64_t displacement) {
  return {{base, 0, static_cast<int32_t>(displacement)}};
}

constexpr MachineAddress at(VReg base, int64_t displacement = 0) {
  return {{Base::Register, 0, static_cast<int32_t>(displacement)}, base};
}

constexpr MachineAddress indexed(VReg base, VReg index, uint64_t scale) {
  return {{Base::Register, static_cast<uint8_t>(scale)}, base, index};
}

} // namespace lockstep::x64
