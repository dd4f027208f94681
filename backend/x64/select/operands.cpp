#include "backend/ir/bits.h"
#include "backend/x64/select/selector.h"

#include <fmt/format.h>

#include <cstring>
#include <utility>

// IR values as machine operands: registers, constants, immediates and folded loads.
namespace lockstep::x64 {

using namespace codegen;

bool Selector::isOnlyUse(Value value, Op op) const {
  return body_.op(value) == op && values_[value.index].uses == 1 && body_.blockOf(value) == block_;
}

VReg Selector::reg(Value value) {
  ValueInfo &info = infoOf(value);
  info.demanded = true;
  if (info.reg) {
    return info.reg;
  }
  if (body_.op(value) == Op::Second) {
    infoOf(body_.definition(value)).demanded = true;
  } else if (body_.isLeaf(value)) {
    return info.reg = leaf(value);
  }
  return VReg{kPendingRegister + value.index};
}

VReg Selector::leaf(Value value) {
  const Type type = body_.type(value);
  const uint32_t index = body_.immediate(value);
  Bits bits = 0;
  switch (body_.op(value)) {
  case Op::Argument:
    return parameters_[index];
  case Op::GlobalAddress:
    return addressConstant(at(Base::Data, symbols_.globalOffsets[index]).memory);
  case Op::FunctionAddress:
    return functionAddress(FunctionId{index});
  case Op::BlockAddress:
    return addressConstant(at(Base::Pool, blocks_[index].addressNumber * kDword).memory);
  case Op::Constant:
    for (unsigned lane = 0; lane < type.lanes(); ++lane) {
      bits |= body_.lanes(value)[lane] << (lane * type.bits() % kMaxIntegerBits);
    }
    break;
  default:
    // Zero serves for poison and undef.
    break;
  }
  return isInVectorRegister(type) ? vectorConstant(bits)
                                  : integerConstant(static_cast<uint64_t>(bits));
}

VReg Selector::functionAddress(FunctionId function) {
  if (module_.isDefined(function)) {
    return code_.addVReg({.home = Home::Function, .payload = function.index});
  }
  void *host = symbols_.hostFunctions[function.index];
  if (host == nullptr) {
    refuse(fmt::format("@{} is declared, but nothing is bound to that name",
                       module_.function(function).name));
  }
  return integerConstant(reinterpret_cast<uintptr_t>(host));
}

VReg Selector::integerConstant(uint64_t bits) {
  return code_.addVReg({.home = Home::Immediate, .payload = static_cast<int64_t>(bits)});
}

VReg Selector::vectorConstant(Bits bits) {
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
    std::memcpy(&code_.pool[info.payload], &bits, kVectorSize);
  }
  cached = {bits, code_.addVReg(info)};
  return cached.reg;
}

VReg Selector::splatConstant(unsigned laneSize, uint64_t lane) {
  const Bits mask = ir::lowMask(laneSize * kBitsPerByte);
  return vectorConstant(~Bits{0} / mask * (lane & mask));
}

VReg Selector::addressConstant(Memory memory) {
  return code_.addVReg(
      {.home = Home::Address, .base = memory.base, .payload = memory.displacement});
}

/// Aligned for a vector.
uint32_t Selector::reservePool(size_t size) {
  const auto offset = static_cast<uint32_t>(code_.pool.size());
  code_.pool.resize(offset + ir::alignUp(size, kVectorSize));
  return offset;
}

/// Of a scalar integer or pointer, sign-extended.
std::optional<int64_t> Selector::constantOf(Value value) const {
  const Type type = body_.type(value);
  if (!body_.isConstant(value) || isInVectorRegister(type)) {
    return std::nullopt;
  }
  return static_cast<int64_t>(ir::asSigned(body_.bits(value), type.bits()));
}

std::optional<int64_t> Selector::immediateOf(Value value) const {
  const std::optional<int64_t> constant = constantOf(value);
  return constant && std::in_range<int32_t>(*constant) ? constant : std::nullopt;
}

Argument Selector::regOrImmediate(Value value) {
  if (const std::optional<int64_t> immediate = immediateOf(value)) {
    return *immediate;
  }
  return reg(value);
}

/// Whether the current instruction, reading `size` bytes, may do the load itself.
bool Selector::canFoldLoad(Value value, unsigned size) const {
  if (!isOnlyUse(value, Op::Load) || isTailCall(current_)) {
    // A tail call overwrites the function's own objects while it passes its arguments.
    return false;
  }
  // SSE arithmetic faults on a vector that is not aligned.
  return sizeOf(value) == size && !body_.hasEffect(value) &&
         values_[value.index].epoch == values_[current_.index].epoch &&
         (size < kVectorSize || body_.details(value).alignment >= kVectorSize);
}

Argument Selector::regOrMemory(Value value, unsigned size) {
  if (canFoldLoad(value, size)) {
    return address(body_.operand(value, 0));
  }
  return reg(value);
}

Argument Selector::source(Value value, unsigned size) {
  return body_.isConstant(value) ? regOrImmediate(value) : regOrMemory(value, size);
}

VReg Selector::extended(Value value, bool isSigned, unsigned size) {
  if (sizeOf(value) >= std::max(size, kDword)) {
    return reg(value);
  }
  if (const std::optional<int64_t> constant = constantOf(value)) {
    return integerConstant(static_cast<uint64_t>(isSigned ? *constant : body_.bits(value)));
  }
  if (body_.type(value) != kI1) {
    return compute(isSigned ? Opcode::SignExtend : Opcode::ZeroExtend, sizeOf(value),
                   {regOrMemory(value, sizeOf(value))});
  }
  // A comparison is always materialised as 0 or 1.
  const bool isClean = body_.op(value) == Op::ICmp || body_.op(value) == Op::FCmp;
  const VReg bit = isClean ? reg(value) : compute(Opcode::And, kDword, {reg(value), 1});
  return isSigned ? compute(Opcode::Neg, kQword, {bit}) : bit;
}

} // namespace lockstep::x64
