#include "backend/x64/encode/encoder.h"

#include <algorithm>

// Operands as Xbyak takes them, and the moves that the allocator asks for.
namespace lockstep::x64 {
namespace {

using namespace codegen;

/// In instructions. Beyond it, the flags count as live.
constexpr uint32_t kFlagsLookAhead = 8;

Xbyak::Xmm xmmOf(Register reg) { return Xbyak::Xmm(reg - Xmm0); }

} // namespace

Xbyak::Reg Encoder::general(Register reg, unsigned size) {
  // Without a REX prefix, these numbers would name ah to bh.
  const bool needsPrefix = size == kByte && reg >= Rsp && reg <= Rdi;
  return {reg, Xbyak::Operand::REG, static_cast<int>(size * kBitsPerByte), needsPrefix};
}

Xbyak::Reg32e Encoder::wide(Register reg, unsigned size) {
  return Xbyak::Reg32e(reg, static_cast<int>(std::max(size, kDword) * kBitsPerByte));
}

Xbyak::Reg Encoder::general(size_t operand) const {
  return general(operands_[operand].assigned, instruction_->size);
}

Xbyak::Reg32e Encoder::wide(size_t operand) const {
  return wide(operands_[operand].assigned, instruction_->size);
}

Xbyak::Xmm Encoder::vector(size_t operand) const { return xmmOf(operands_[operand].assigned); }

Encoder::Place Encoder::place(size_t operand) const {
  if (operands_[operand].assigned != kNoRegister) {
    return {general(operand)};
  }
  const unsigned size = instruction_->size;
  const bool isAddress = operands_[operand].role == Role::Address;
  return {.address = isAddress ? address(size) : homeOf(operands_[operand].vreg(), size)};
}

Encoder::Place Encoder::vectorPlace(size_t operand) const {
  if (operands_[operand].assigned != kNoRegister) {
    return {vector(operand)};
  }
  const bool isAddress = operands_[operand].role == Role::Address;
  return {.address = isAddress ? address(0) : homeOf(operands_[operand].vreg(), 0)};
}

Xbyak::Address Encoder::address(unsigned size) const {
  const Memory &memory = instruction_->memory;
  size_t last = operands_.size();
  Xbyak::RegExp registers;
  if (memory.scale != 0) {
    registers = Xbyak::RegExp(general(operands_[--last].assigned, kQword), memory.scale);
  }
  if (memory.base == Base::Register) {
    registers = Xbyak::RegExp(general(operands_[--last].assigned, kQword)) + registers;
  }
  return addressOf(memory, size, registers);
}

Xbyak::Address Encoder::addressOf(Memory memory, unsigned size,
                                  const Xbyak::RegExp &registers) const {
  const Xbyak::AddressFrame sized(size * kBitsPerByte);
  const auto displacement = static_cast<size_t>(int64_t{memory.displacement});
  const auto relativeTo = [&](size_t offset) {
    const uintptr_t target = reinterpret_cast<uintptr_t>(getCode()) + offset + displacement;
    return sized[rip + reinterpret_cast<const void *>(target)];
  };
  switch (memory.base) {
  case Base::None:
  case Base::Register:
    break;
  case Base::Frame:
    return sized[inFrame(frame_.slots) + registers + displacement];
  case Base::Incoming:
    return sized[inFrame(frame_.size + frame_.savedBytes + kQword) + registers + displacement];
  case Base::Outgoing:
    return sized[rsp + registers + displacement];
  case Base::Variables:
  case Base::Constants:
    noteDataReference(memory.base);
    return relativeTo(0);
  case Base::Pool:
    return relativeTo(poolOffset_);
  }
  return sized[registers + displacement];
}

Xbyak::RegExp Encoder::inFrame(uint32_t offset) const {
  return (function_.movesStackPointer ? rbp : rsp) + size_t{offset};
}

Xbyak::Address Encoder::homeOf(VReg value, unsigned size) const {
  const VRegInfo &info = function_.info(value);
  if (info.home != Home::Slot) {
    return addressOf(info.memory(), size);
  }
  const Xbyak::AddressFrame sized(size * kBitsPerByte);
  return sized[inFrame(frame_.outgoing + allocation_.slotOffsets[value.index])];
}

void Encoder::encodeMove(const Move &move) {
  const Register reg = move.to.isRegister() ? move.to.reg() : move.from.reg();
  const bool isVector = contains(kVectorRegisters, reg);
  if (move.to.isRegister() && move.from.isRegister()) {
    if (isVector) {
      movaps(xmmOf(reg), xmmOf(move.from.reg()));
    } else {
      moveRegister(reg, move.from.reg());
    }
    return;
  }

  const VReg value = move.to.isRegister() ? move.from.value() : move.to.value();
  const VRegInfo &info = function_.info(value);
  if (!info.isInMemory()) {
    rematerialize(reg, value);
  } else if (isVector && move.to.isRegister()) {
    loadVector(xmmOf(reg), homeOf(value, 0), info.size);
  } else if (isVector) {
    storeVector(homeOf(value, 0), xmmOf(reg), info.size);
  } else if (move.to.isRegister()) {
    mov(general(reg, kQword), homeOf(value, kQword));
  } else {
    mov(homeOf(value, kQword), general(reg, kQword));
  }
}

void Encoder::rematerialize(Register reg, VReg value) {
  const VRegInfo &info = function_.info(value);
  if (info.home == Home::Address) {
    lea(general(reg, kQword), addressOf(info.memory(), 0));
  } else if (info.home == Home::Function) {
    lea(general(reg, kQword), ptr[rip]);
    referTo(Reference::Kind::Function, info.payload);
  } else if (info.home == Home::Import) {
    mov(general(reg, kQword), ptr[rip]);
    referTo(Reference::Kind::Import, info.payload);
  } else if (contains(kVectorRegisters, reg)) {
    if (info.payload == 0) {
      xorps(xmmOf(reg), xmmOf(reg));
    } else {
      pcmpeqd(xmmOf(reg), xmmOf(reg));
    }
  } else if (info.payload == 0 && !areFlagsLive()) {
    xor_(general(reg, kDword), general(reg, kDword));
  } else {
    mov(general(reg, kQword), static_cast<uint64_t>(info.payload));
  }
}

void Encoder::loadVector(const Xbyak::Xmm &to, const Xbyak::Address &from, unsigned size) {
  if (size == kDword) {
    movss(to, from);
  } else if (size == kQword) {
    movsd(to, from);
  } else {
    movups(to, from);
  }
}

void Encoder::storeVector(const Xbyak::Address &to, const Xbyak::Xmm &from, unsigned size) {
  if (size == kDword) {
    movss(to, from);
  } else if (size == kQword) {
    movsd(to, from);
  } else {
    movups(to, from);
  }
}

/// Before the current instruction. Flags never pass from one block to the next.
bool Encoder::areFlagsLive() const {
  for (uint32_t position = position_; position < position_ + kFlagsLookAhead; ++position) {
    if (position == function_.instructions.size()) {
      return false;
    }
    const OpcodeInfo &info = function_.info(function_.instructions[position]);
    if (info.has(kReadsFlags | kSetsFlags | kStartsBlock)) {
      return info.has(kReadsFlags);
    }
  }
  return true;
}

} // namespace lockstep::x64
