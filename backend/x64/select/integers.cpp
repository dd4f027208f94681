#include "backend/x64/select/topics.h"

#include <bit>
#include <utility>

// Scalar integers. Where the upper bits cannot reach the lower ones, narrow types are computed at
// 32 bits.
namespace lockstep::x64 {
namespace {

VReg selectBinary(Selection &out, Opcode opcode, unsigned size) {
  const auto [left, right] = out.commutedOperands(size);
  return out.compute(opcode, size, {out.reg(left), out.source(right, size)});
}

VReg selectAdd(Selection &out) {
  const unsigned size = out.wordSizeOf(out.current);
  const auto [left, right] = out.commutedOperands(size);
  if (out.canFoldLoad(right, size)) {
    return selectBinary(out, Opcode::Add, size);
  }
  for (const auto &[base, shifted] : {std::pair(left, right), std::pair(right, left)}) {
    if (!out.isOnlyUse(shifted, Op::Shl) || out.body.isConstant(base)) {
      continue;
    }
    const int64_t count = out.constantOf(out.body.operand(shifted, 1)).value_or(0);
    if (count >= 1 && count <= 3) {
      return out.compute(
          Opcode::Lea, size,
          {indexed(out.reg(base), out.reg(out.body.operand(shifted, 0)), 1U << count)});
    }
  }
  return out.compute(Opcode::Sum, size, {out.reg(left), out.regOrImmediate(right)});
}

/// A mask of the low bytes is an extension, which needs no copy and no 64-bit constant.
VReg selectAnd(Selection &out) {
  for (const unsigned bytes : {kByte, kWord, kDword}) {
    if (out.constantOf(out.operand(1)) == (int64_t{1} << (bytes * kBitsPerByte)) - 1) {
      return out.compute(Opcode::ZeroExtend, bytes, {out.reg(out.operand(0))});
    }
  }
  return selectBinary(out, Opcode::And, out.wordSizeOf(out.current));
}

VReg multiply(Selection &out, unsigned size) {
  const auto [left, right] = out.commutedOperands(size);
  if (const std::optional<int64_t> factor = out.immediateOf(right)) {
    return out.compute(Opcode::MultiplyBy, size, {out.regOrMemory(left, size), *factor});
  }
  return out.compute(Opcode::Multiply, size, {out.reg(left), out.regOrMemory(right, size)});
}

VReg selectMultiply(Selection &out) {
  const unsigned size = out.wordSizeOf(out.current);
  const auto [left, right] = out.commutedOperands(size);
  const auto factor = static_cast<uint64_t>(out.constantOf(right).value_or(0));
  if (std::has_single_bit(factor)) {
    return out.compute(Opcode::Shl, size, {out.reg(left), std::countr_zero(factor)});
  }
  if (factor - 1 <= kQword && std::has_single_bit(factor - 1)) {
    return out.compute(Opcode::Lea, size, {indexed(out.reg(left), out.reg(left), factor - 1)});
  }
  return multiply(out, size);
}

/// The low and high halves. For bytes, only the low one and the flags are of use.
std::pair<VReg, VReg> product(Selection &out, Opcode opcode) {
  const unsigned size = out.sizeOf(out.current);
  const VReg high = out.temporary();
  return {out.compute(opcode, size,
                      {high, out.reg(out.operand(0)), out.regOrMemory(out.operand(1), size)}),
          high};
}

VReg selectDivision(Selection &out) {
  const Op op = out.body.op(out.current);
  const bool isSigned = op == Op::SDiv || op == Op::SRem;
  const VReg remainder = out.temporary();
  const VReg quotient = out.compute(
      isSigned ? Opcode::SignedDivide : Opcode::UnsignedDivide, out.wordSizeOf(out.current),
      {remainder, out.extended(out.operand(0), isSigned), out.extended(out.operand(1), isSigned)});
  return op == Op::UDiv || op == Op::SDiv ? quotient : remainder;
}

/// The hardware looks only at the low five or six bits, so a mask that keeps them is dropped.
Argument shiftCount(Selection &out, Value count, unsigned size) {
  const int64_t mask = size * kBitsPerByte - 1;
  if (const std::optional<int64_t> constant = out.constantOf(count)) {
    return *constant & mask;
  }
  if (out.isOnlyUse(count, Op::And) &&
      (out.constantOf(out.body.operand(count, 1)).value_or(0) & mask) == mask) {
    return out.reg(out.body.operand(count, 0));
  }
  return out.reg(count);
}

VReg selectShift(Selection &out) {
  const Op op = out.body.op(out.current);
  const unsigned size = out.wordSizeOf(out.current);
  const VReg value =
      op == Op::Shl ? out.reg(out.operand(0)) : out.extended(out.operand(0), op == Op::AShr);
  const Argument count = shiftCount(out, out.operand(1), size);
  const bool anyRegister = out.cpu >= Cpu::V3 && count.kind != Role::Immediate;
  Opcode opcode = anyRegister ? Opcode::Shlx : Opcode::Shl;
  if (op == Op::LShr) {
    opcode = anyRegister ? Opcode::Shrx : Opcode::Shr;
  } else if (op == Op::AShr) {
    opcode = anyRegister ? Opcode::Sarx : Opcode::Sar;
  }
  return out.compute(opcode, size, {value, count});
}

VReg selectFunnelShift(Selection &out) {
  const bool isLeft = out.body.op(out.current) == Op::FShl;
  const unsigned size = out.sizeOf(out.current);
  const Argument count = shiftCount(out, out.operand(2), out.wordSizeOf(out.current));
  if (out.operand(0) == out.operand(1)) {
    return out.compute(isLeft ? Opcode::Rol : Opcode::Ror, size, {out.reg(out.operand(0)), count});
  }
  if (size < kDword) {
    return {};
  }
  return isLeft ? out.compute(Opcode::Shld, size,
                              {out.reg(out.operand(0)), out.reg(out.operand(1)), count})
                : out.compute(Opcode::Shrd, size,
                              {out.reg(out.operand(1)), out.reg(out.operand(0)), count});
}

VReg selectBitCount(Selection &out) {
  const bool isLeading = out.body.op(out.current) == Op::Ctlz;
  const unsigned size = out.sizeOf(out.current);
  const unsigned width = size * kBitsPerByte;
  if (size < kDword) {
    return {};
  }
  if (out.cpu >= Cpu::V3) {
    return out.compute(isLeading ? Opcode::Lzcnt : Opcode::Tzcnt, size, {out.reg(out.operand(0))});
  }
  VReg index = out.compute(isLeading ? Opcode::Bsr : Opcode::Bsf, size, {out.reg(out.operand(0))});
  if (!out.body.details(out.current).has(kNonZero)) {
    index = moveIf(out, Condition::Equal, size,
                   out.integerConstant(isLeading ? 2 * width - 1 : width), index);
  }
  return isLeading ? out.compute(Opcode::Xor, size, {index, width - 1}) : index;
}

VReg selectMinMax(Selection &out) {
  const Op op = out.body.op(out.current);
  const bool isMax = op == Op::SMax || op == Op::UMax;
  const Condition greater =
      op == Op::SMin || op == Op::SMax ? Condition::Greater : Condition::Above;
  const VReg left = out.reg(out.operand(0));
  const VReg right = out.reg(out.operand(1));
  out.emit(Opcode::Compare, out.sizeOf(out.current), {isMax ? right : left, isMax ? left : right});
  return moveIf(out, greater, out.wordSizeOf(out.current), right, left);
}

/// At the type's own size, so that the flags are about that.
VReg selectOverflow(Selection &out) {
  const unsigned size = out.sizeOf(out.current);
  VReg result;
  switch (out.body.op(out.current)) {
  case Op::SAddOverflow:
  case Op::UAddOverflow:
    result = selectBinary(out, Opcode::Add, size);
    break;
  case Op::SSubOverflow:
  case Op::USubOverflow:
    result = selectBinary(out, Opcode::Sub, size);
    break;
  case Op::SMulOverflow:
    result = size == kByte ? product(out, Opcode::SignedProduct).first : multiply(out, size);
    break;
  case Op::UMulOverflow:
    result = product(out, Opcode::UnsignedProduct).first;
    break;
  default:
    return {};
  }
  defineFlagResult(out);
  return result;
}

} // namespace

VReg selectInteger(Selection &out) {
  const unsigned size = out.wordSizeOf(out.current);
  switch (out.body.op(out.current)) {
  case Op::Add:
    return selectAdd(out);
  case Op::Sub:
    return out.constantOf(out.operand(0)) == 0
               ? out.compute(Opcode::Neg, size, {out.reg(out.operand(1))})
               : selectBinary(out, Opcode::Sub, size);
  case Op::And:
    return selectAnd(out);
  case Op::Or:
    return selectBinary(out, Opcode::Or, size);
  case Op::Xor:
    return out.constantOf(out.operand(1)) == -1
               ? out.compute(Opcode::Not, size, {out.reg(out.operand(0))})
               : selectBinary(out, Opcode::Xor, size);
  case Op::Mul:
    return selectMultiply(out);
  case Op::UMulHigh:
    return out.sizeOf(out.current) >= kDword ? product(out, Opcode::UnsignedProduct).second
                                             : VReg{};
  case Op::SMulHigh:
    return out.sizeOf(out.current) >= kDword ? product(out, Opcode::SignedProduct).second : VReg{};
  case Op::UDiv:
  case Op::SDiv:
  case Op::URem:
  case Op::SRem:
    return selectDivision(out);
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return selectShift(out);
  case Op::FShl:
  case Op::FShr:
    return selectFunnelShift(out);
  case Op::BSwap:
    return out.sizeOf(out.current) == kWord
               ? out.compute(Opcode::Rol, kWord, {out.reg(out.operand(0)), kBitsPerByte})
               : out.compute(Opcode::ByteSwap, size, {out.reg(out.operand(0))});
  case Op::CtPop:
    return out.compute(Opcode::Popcnt, size, {out.extended(out.operand(0), false)});
  case Op::Ctlz:
  case Op::Cttz:
    return selectBitCount(out);
  case Op::Abs:
    return moveIf(out, Condition::Sign, size, out.reg(out.operand(0)),
                  out.compute(Opcode::Neg, out.sizeOf(out.current), {out.reg(out.operand(0))}));
  case Op::SMin:
  case Op::SMax:
  case Op::UMin:
  case Op::UMax:
    return selectMinMax(out);
  default:
    return selectOverflow(out);
  }
}

} // namespace lockstep::x64
