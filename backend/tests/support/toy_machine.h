#pragma once

#include "backend/codegen/machine_ir.h"

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

// A machine with four registers, on which the allocator is tested alone.
namespace lockstep::codegen::toy {

enum Opcode : uint8_t { Start, Jump, Branch, Make, Take, Add, Mix, Divide, Call, Stop };

inline constexpr Register kScratch = 4;
inline constexpr RegisterSet kPreserved = only(3);

inline constexpr auto kOpcodes = std::to_array<OpcodeInfo>({
    {"start", {}, kStartsBlock},
    {"jump"},
    {"branch"},
    {"make", {{{Role::Def}}}},
    {"take", {{{Role::Use}}}},
    {"add", {{{Role::TiedDef}, {Role::Use}, {Role::UseOrMemory}}}, kCommutes},
    {"mix", {{{Role::EarlyDef}, {Role::Use}, {Role::Use}}}},
    {"divide", {{{Role::Def, 0}, {Role::EarlyDef, 1}, {Role::Use, 0}, {Role::UseOrMemory}}}},
    {"call", {{{Role::Def, 0}, {Role::Use, 1}, {Role::Use, 0}}}, kCalls},
    {"stop"},
});

inline constexpr Target kTarget{.opcodes = kOpcodes,
                                .allocatable = {0b1111, 0},
                                .scratch = {kScratch, kScratch + 1},
                                .preserved = kPreserved};

class Program {
public:
  static constexpr Weight kUsual = 16;

  Program() { begin(function.addLabel()); }

  VReg fresh() { return function.addVReg({}); }
  VReg constant() { return function.addVReg({.home = Home::Immediate}); }
  void emit(Opcode opcode, std::initializer_list<Argument> operands = {}) {
    function.append(opcode, sizeof(uint64_t), operands);
  }
  VReg compute(Opcode opcode, std::initializer_list<Argument> operands = {}) {
    const VReg result = fresh();
    function.append(opcode, sizeof(uint64_t), operands, result);
    return result;
  }
  void begin(Label label, std::span<const VReg> parameters = {}, Weight weight = kUsual) {
    function.appendLabel(Start, label, weight);
    for (const VReg parameter : parameters) {
      function.appendOperand({parameter.index, Role::Def});
    }
  }
  void jump(Label label, std::span<const VReg> arguments = {}) {
    emit(Jump, {label});
    for (const VReg argument : arguments) {
      function.appendOperand({argument.index, Role::BlockArgument});
    }
  }
  /// Ends the block, begins that of one edge, and returns the label of the other.
  Label branch(Weight weight = kUsual) {
    const Label first = function.addLabel();
    const Label second = function.addLabel();
    emit(Branch, {first, second});
    begin(first, {}, weight);
    return second;
  }
  uint32_t position() const { return static_cast<uint32_t>(function.instructions.size()); }
  MachineFunction &finish() {
    emit(Stop);
    function.findBlocks();
    return function;
  }

  MachineFunction function{kTarget};
};

} // namespace lockstep::codegen::toy
