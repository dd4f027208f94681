#include "backend/ir/bits.h"
#include "backend/x64/select/topics.h"

#include <algorithm>
#include <bit>
#include <utility>

// Address modes, and the arithmetic that makes pointers.
namespace lockstep::x64 {
namespace {

using namespace codegen;

constexpr unsigned kLongestAddressChain = 4;
constexpr int64_t kMaxScale = 8;
constexpr int64_t kMaxScaleShift = 3;

bool addDisplacement(Memory &memory, int64_t offset, int64_t scale) {
  const ir::SignedBits sum = ir::SignedBits{offset} * scale + memory.displacement;
  if (sum < -kMaxDisplacement || sum > kMaxDisplacement) {
    return false;
  }
  memory.displacement = static_cast<int32_t>(sum);
  return true;
}

bool isScale(int64_t scale) {
  return scale <= kMaxScale && std::has_single_bit(static_cast<uint64_t>(scale));
}

/// The place of a global or a stack slot.
std::optional<Memory> fixedMemory(Selection &out, Value pointer) {
  if (out.body.op(pointer) == Op::GlobalAddress) {
    const Memory place = out.symbols.globals[out.body.immediate(pointer)];
    return isData(place.base) ? std::optional(place) : std::nullopt;
  }
  if (out.body.op(pointer) == Op::Slot && out.infoOf(pointer).reg) {
    return out.code.info(out.infoOf(pointer).reg).memory();
  }
  return std::nullopt;
}

MachineAddress withBase(Selection &out, Value pointer, MachineAddress result) {
  const std::optional<Memory> fixed = fixedMemory(out, pointer);
  // An address relative to the instruction has no index.
  if (fixed && (!isData(fixed->base) || !result.index)) {
    result.memory.base = fixed->base;
    result.memory.displacement += fixed->displacement;
  } else {
    result.memory.base = Base::Register;
    result.base = out.reg(pointer);
  }
  return result;
}

VReg wideIndex(Selection &out, Value index) {
  return out.sizeOf(index) == kQword
             ? out.reg(index)
             : out.compute(Opcode::SignExtend, out.sizeOf(index), {out.reg(index)});
}

/// Adds `offset * scale` to an address, if that can be done. 64-bit arithmetic wraps as addresses
/// do; narrower arithmetic is absorbed only where it cannot wrap.
bool absorbOffset(Selection &out, Value offset, int64_t scale, bool mayIndex,
                  MachineAddress &result) {
  if (const std::optional<int64_t> constant = out.constantOf(offset)) {
    return addDisplacement(result.memory, *constant, scale);
  }
  if (!mayIndex || !isScale(scale)) {
    return false;
  }
  const bool isWide = out.sizeOf(offset) == kQword;
  if (isWide && out.isOnlyUse(offset, Op::Shl)) {
    const int64_t count = out.constantOf(out.body.operand(offset, 1)).value_or(-1);
    if (count >= 0 && count <= kMaxScaleShift && isScale(scale << count)) {
      scale <<= count;
      offset = out.body.operand(offset, 0);
    }
  }
  // A sum that something later needs in a register might as well serve here too.
  if (out.body.op(offset) == Op::Add && out.body.blockOf(offset) == out.block &&
      !out.isDemanded(offset) && (isWide || out.body.details(offset).has(kNsw))) {
    const std::optional<int64_t> constant = out.constantOf(out.body.operand(offset, 1));
    if (constant && addDisplacement(result.memory, *constant, scale)) {
      offset = out.body.operand(offset, 0);
    }
  }
  result.memory.scale = static_cast<uint8_t>(scale);
  result.index = wideIndex(out, offset);
  return true;
}

} // namespace

MachineAddress address(Selection &out, Value pointer) {
  MachineAddress result;
  for (unsigned step = 0; step < kLongestAddressChain && out.body.op(pointer) == Op::PtrAdd;
       ++step) {
    // An index from another block would keep two registers busy in place of one.
    const bool mayIndex = !result.index && out.body.blockOf(pointer) == out.block;
    if (!absorbOffset(out, out.body.operand(pointer, 1), out.body.immediate(pointer), mayIndex,
                      result)) {
      break;
    }
    pointer = out.body.operand(pointer, 0);
  }
  return withBase(out, pointer, result);
}

VReg selectPtrAdd(Selection &out) {
  const uint32_t scale = out.body.immediate(out.current);
  MachineAddress sum;
  if (!absorbOffset(out, out.operand(1), scale, true, sum)) {
    VReg offset = wideIndex(out, out.operand(1));
    // Such as 24, which is 3 * 8: two of `lea` are quicker than a multiplication.
    const uint32_t power = scale & -scale;
    if (isScale(power) && scale / power > 2 && isScale(scale / power - 1)) {
      offset = out.compute(Opcode::Lea, kQword, {indexed(offset, offset, scale / power - 1)});
      return out.compute(Opcode::Lea, kQword, {indexed(out.reg(out.operand(0)), offset, power)});
    }
    if (std::has_single_bit(scale)) {
      offset = out.compute(Opcode::Shl, kQword, {offset, std::countr_zero(scale)});
    } else if (std::in_range<int32_t>(scale)) {
      offset = out.compute(Opcode::MultiplyBy, kQword, {offset, scale});
    } else {
      offset = out.compute(Opcode::Multiply, kQword, {offset, out.integerConstant(scale)});
    }
    return out.compute(Opcode::Sum, kQword, {out.reg(out.operand(0)), offset});
  }
  sum = withBase(out, out.operand(0), sum);
  if (sum.index) {
    return out.compute(Opcode::Lea, kQword, {sum});
  }
  return sum.base ? out.compute(Opcode::Sum, kQword, {sum.base, sum.memory.displacement})
                  : out.addressConstant(sum.memory);
}

VReg selectBind(Selection &out) {
  Value pointer = out.operand(1);
  MachineAddress home;
  for (unsigned step = 0;
       step < kLongestAddressChain && out.body.op(pointer) == Op::PtrAdd &&
       absorbOffset(out, out.body.operand(pointer, 1), out.body.immediate(pointer), false, home);
       ++step) {
    pointer = out.body.operand(pointer, 0);
  }
  if (out.body.op(pointer) != Op::GlobalAddress ||
      out.symbols.globals[out.body.immediate(pointer)].base != Base::Variables) {
    return out.reg(out.operand(0));
  }
  const bool isVector = isInVectorRegister(out.body.type(out.current));
  const VReg bound =
      out.compute(isVector ? Opcode::CopyVector : Opcode::Copy, kQword, {out.reg(out.operand(0))});
  out.code.vregs[bound.index] = {out.code.info(bound).registerClass, kQword, Home::Lent,
                                 Base::Variables, withBase(out, pointer, home).memory.displacement};
  return bound;
}

} // namespace lockstep::x64
