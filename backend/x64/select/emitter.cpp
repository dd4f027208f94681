#include "backend/x64/select/emitter.h"

#include "backend/ir/bits.h"
#include "backend/ir/value_table.h"

#include <algorithm>
#include <cstring>

namespace lockstep::x64 {

using namespace codegen;

Instruction &Emitter::emit(Opcode opcode, unsigned size, Arguments arguments) {
  if (levelOf(opcode) > cpu) {
    refuseInstruction();
  }
  return code.append(std::to_underlying(opcode), size, arguments);
}

VReg Emitter::compute(Opcode opcode, unsigned size, Arguments sources, uint8_t variant) {
  if (levelOf(opcode) > cpu) {
    refuseInstruction();
  }
  const VReg result = temporary(code.target.opcodes[std::to_underlying(opcode)].has(kVectorResult));
  code.append(std::to_underlying(opcode), size, sources, result).variant = variant;
  return result;
}

VReg Emitter::temporary(bool isVector) {
  static constexpr VRegInfo kInVectorRegister{RegisterClass::Vector, kVectorSize};
  static constexpr VRegInfo kInGeneralRegister{};
  return code.addVReg(isVector ? kInVectorRegister : kInGeneralRegister);
}

VReg Emitter::integerConstant(uint64_t bits) {
  return code.addVReg({.home = Home::Immediate, .payload = static_cast<int64_t>(bits)});
}

VReg Emitter::vectorConstant(Bits bits) {
  const uint64_t hash = ir::mixHash(ir::mixHash(0, static_cast<uint64_t>(bits)),
                                    static_cast<uint64_t>(bits >> kPointerBits));
  CachedConstant &cached = vectorConstants_[hash % kCachedConstants];
  if (cached.reg && cached.bits == bits) {
    return cached.reg;
  }
  VRegInfo info{RegisterClass::Vector, kVectorSize, Home::Immediate, Base::None,
                static_cast<int64_t>(bits)};
  if (bits != 0 && bits != ~Bits{0}) {
    info.home = Home::Pooled;
    info.base = Base::Pool;
    info.payload = reservePool(kVectorSize);
    std::memcpy(&code.pool[info.payload], &bits, kVectorSize);
  }
  cached = {bits, code.addVReg(info)};
  return cached.reg;
}

VReg Emitter::splatConstant(unsigned laneSize, uint64_t lane) {
  const Bits mask = ir::lowMask(laneSize * kBitsPerByte);
  return vectorConstant(~Bits{0} / mask * (lane & mask));
}

VReg Emitter::addressConstant(Memory memory) {
  return code.addVReg({.home = Home::Address, .base = memory.base, .payload = memory.displacement});
}

/// Aligned for a vector.
uint32_t Emitter::reservePool(size_t size) {
  const auto offset = static_cast<uint32_t>(code.pool.size());
  code.pool.resize(offset + ir::alignUp(size, kVectorSize));
  return offset;
}

int32_t Emitter::reserveFrame(uint64_t size, uint64_t alignment) {
  const uint64_t offset = ir::alignUp(code.slotBytes, alignment);
  // Distinct objects have distinct addresses, empty ones too.
  const uint64_t end = offset + std::max<uint64_t>(size, 1);
  if (end > kMaxDisplacement) {
    refuse("its stack frame is too large");
    return 0;
  }
  code.slotBytes = static_cast<uint32_t>(end);
  return static_cast<int32_t>(offset);
}

void Emitter::refuse(std::string message) {
  if (!refusal) {
    refusal = std::move(message);
  }
}

} // namespace lockstep::x64
