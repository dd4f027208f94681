#include "backend/x64/select/selector.h"

#include <bit>
#include <utility>

// Scalar integers. Where the upper bits cannot reach the lower ones, narrow types are computed at
// 32 bits.
namespace lockstep::x64 {

VReg Selector::selectInteger() {
  const unsigned size = wordSizeOf(current_);
  switch (body_.op(current_)) {
  case Op::Add:
    return selectAdd();
  case Op::Sub:
    return constantOf(operand(0)) == 0 ? compute(Opcode::Neg, size, {reg(operand(1))})
                                       : selectBinary(Opcode::Sub, size);
  case Op::And:
    return selectAnd();
  case Op::Or:
    return selectBinary(Opcode::Or, size);
  case Op::Xor:
    return constantOf(operand(1)) == -1 ? compute(Opcode::Not, size, {reg(operand(0))})
                                        : selectBinary(Opcode::Xor, size);
  case Op::Mul:
    return selectMultiply();
  case Op::UMulHigh:
    return sizeOf(current_) >= kDword ? product(Opcode::UnsignedProduct).second : VReg{};
  case Op::SMulHigh:
    return sizeOf(current_) >= kDword ? product(Opcode::SignedProduct).second : VReg{};
  case Op::UDiv:
  case Op::SDiv:
  case Op::URem:
  case Op::SRem:
    return selectDivision();
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return selectShift();
  case Op::FShl:
  case Op::FShr:
    return selectFunnelShift();
  case Op::BSwap:
    return sizeOf(current_) == kWord ? compute(Opcode::Rol, kWord, {reg(operand(0)), kBitsPerByte})
                                     : compute(Opcode::ByteSwap, size, {reg(operand(0))});
  case Op::CtPop:
    return compute(Opcode::Popcnt, size, {extended(operand(0), false)});
  case Op::Ctlz:
  case Op::Cttz:
    return selectBitCount();
  case Op::Abs:
    return moveIf(Condition::Sign, size, reg(operand(0)),
                  compute(Opcode::Neg, sizeOf(current_), {reg(operand(0))}));
  case Op::SMin:
  case Op::SMax:
  case Op::UMin:
  case Op::UMax:
    return selectMinMax();
  default:
    return selectOverflow();
  }
}

/// With a constant or a foldable load on the right, if the op allows that.
std::pair<Value, Value> Selector::commutedOperands(unsigned size) const {
  const Value left = operand(0);
  const Value right = operand(1);
  const bool swap = ir::info(body_.op(current_)).has(ir::kCommutative) &&
                    (body_.isConstant(left) || canFoldLoad(left, size)) && !immediateOf(right) &&
                    !canFoldLoad(right, size);
  return swap ? std::pair(right, left) : std::pair(left, right);
}

VReg Selector::selectBinary(Opcode opcode, unsigned size) {
  const auto [left, right] = commutedOperands(size);
  return compute(opcode, size, {reg(left), source(right, size)});
}

VReg Selector::selectAdd() {
  const unsigned size = wordSizeOf(current_);
  const auto [left, right] = commutedOperands(size);
  if (canFoldLoad(right, size)) {
    return selectBinary(Opcode::Add, size);
  }
  for (const auto &[base, shifted] : {std::pair(left, right), std::pair(right, left)}) {
    if (!isOnlyUse(shifted, Op::Shl) || body_.isConstant(base)) {
      continue;
    }
    const int64_t count = constantOf(body_.operand(shifted, 1)).value_or(0);
    if (count >= 1 && count <= 3) {
      return compute(Opcode::Lea, size,
                     {indexed(reg(base), reg(body_.operand(shifted, 0)), 1U << count)});
    }
  }
  return compute(Opcode::Sum, size, {reg(left), regOrImmediate(right)});
}

/// A mask of the low bytes is an extension, which needs no copy and no 64-bit constant.
VReg Selector::selectAnd() {
  for (const unsigned bytes : {kByte, kWord, kDword}) {
    if (constantOf(operand(1)) == (int64_t{1} << (bytes * kBitsPerByte)) - 1) {
      return compute(Opcode::ZeroExtend, bytes, {reg(operand(0))});
    }
  }
  return selectBinary(Opcode::And, wordSizeOf(current_));
}

VReg Selector::selectMultiply() {
  const unsigned size = wordSizeOf(current_);
  const auto [left, right] = commutedOperands(size);
  const auto factor = static_cast<uint64_t>(constantOf(right).value_or(0));
  if (std::has_single_bit(factor)) {
    return compute(Opcode::Shl, size, {reg(left), std::countr_zero(factor)});
  }
  if (factor - 1 <= kQword && std::has_single_bit(factor - 1)) {
    return compute(Opcode::Lea, size, {indexed(reg(left), reg(left), factor - 1)});
  }
  return multiply(size);
}

VReg Selector::multiply(unsigned size) {
  const auto [left, right] = commutedOperands(size);
  if (const std::optional<int64_t> factor = immediateOf(right)) {
    return compute(Opcode::MultiplyBy, size, {regOrMemory(left, size), *factor});
  }
  return compute(Opcode::Multiply, size, {reg(left), regOrMemory(right, size)});
}

/// The low and high halves. For bytes, only the low one and the flags are of use.
std::pair<VReg, VReg> Selector::product(Opcode opcode) {
  const unsigned size = sizeOf(current_);
  const VReg high = temporary();
  return {compute(opcode, size, {high, reg(operand(0)), regOrMemory(operand(1), size)}), high};
}

VReg Selector::selectDivision() {
  const Op op = body_.op(current_);
  const bool isSigned = op == Op::SDiv || op == Op::SRem;
  const VReg remainder = temporary();
  const VReg quotient =
      compute(isSigned ? Opcode::SignedDivide : Opcode::UnsignedDivide, wordSizeOf(current_),
              {remainder, extended(operand(0), isSigned), extended(operand(1), isSigned)});
  return op == Op::UDiv || op == Op::SDiv ? quotient : remainder;
}

VReg Selector::selectShift() {
  const Op op = body_.op(current_);
  const unsigned size = wordSizeOf(current_);
  const VReg value = op == Op::Shl ? reg(operand(0)) : extended(operand(0), op == Op::AShr);
  const Argument count = shiftCount(operand(1), size);
  const bool anyRegister = cpu_ >= Cpu::V3 && count.kind != Role::Immediate;
  Opcode opcode = anyRegister ? Opcode::Shlx : Opcode::Shl;
  if (op == Op::LShr) {
    opcode = anyRegister ? Opcode::Shrx : Opcode::Shr;
  } else if (op == Op::AShr) {
    opcode = anyRegister ? Opcode::Sarx : Opcode::Sar;
  }
  return compute(opcode, size, {value, count});
}

/// The hardware looks only at the low five or six bits, so a mask that keeps them is dropped.
Argument Selector::shiftCount(Value count, unsigned size) {
  const int64_t mask = size * kBitsPerByte - 1;
  if (const std::optional<int64_t> constant = constantOf(count)) {
    return *constant & mask;
  }
  if (isOnlyUse(count, Op::And) &&
      (constantOf(body_.operand(count, 1)).value_or(0) & mask) == mask) {
    return reg(body_.operand(count, 0));
  }
  return reg(count);
}

VReg Selector::selectFunnelShift() {
  const bool isLeft = body_.op(current_) == Op::FShl;
  const unsigned size = sizeOf(current_);
  const Argument count = shiftCount(operand(2), wordSizeOf(current_));
  if (operand(0) == operand(1)) {
    return compute(isLeft ? Opcode::Rol : Opcode::Ror, size, {reg(operand(0)), count});
  }
  if (size < kDword) {
    return {};
  }
  return isLeft ? compute(Opcode::Shld, size, {reg(operand(0)), reg(operand(1)), count})
                : compute(Opcode::Shrd, size, {reg(operand(1)), reg(operand(0)), count});
}

VReg Selector::selectBitCount() {
  const bool isLeading = body_.op(current_) == Op::Ctlz;
  const unsigned size = sizeOf(current_);
  const unsigned width = size * kBitsPerByte;
  if (size < kDword) {
    return {};
  }
  if (cpu_ >= Cpu::V3) {
    return compute(isLeading ? Opcode::Lzcnt : Opcode::Tzcnt, size, {reg(operand(0))});
  }
  VReg index = compute(isLeading ? Opcode::Bsr : Opcode::Bsf, size, {reg(operand(0))});
  if (!body_.details(current_).has(kNonZero)) {
    index =
        moveIf(Condition::Equal, size, integerConstant(isLeading ? 2 * width - 1 : width), index);
  }
  return isLeading ? compute(Opcode::Xor, size, {index, width - 1}) : index;
}

VReg Selector::selectMinMax() {
  const Op op = body_.op(current_);
  const bool isMax = op == Op::SMax || op == Op::UMax;
  const Condition greater =
      op == Op::SMin || op == Op::SMax ? Condition::Greater : Condition::Above;
  const VReg left = reg(operand(0));
  const VReg right = reg(operand(1));
  emit(Opcode::Compare, sizeOf(current_), {isMax ? right : left, isMax ? left : right});
  return moveIf(greater, wordSizeOf(current_), right, left);
}

/// At the type's own size, so that the flags are about that.
VReg Selector::selectOverflow() {
  const unsigned size = sizeOf(current_);
  VReg result;
  switch (body_.op(current_)) {
  case Op::SAddOverflow:
  case Op::UAddOverflow:
    result = selectBinary(Opcode::Add, size);
    break;
  case Op::SSubOverflow:
  case Op::USubOverflow:
    result = selectBinary(Opcode::Sub, size);
    break;
  case Op::SMulOverflow:
    result = size == kByte ? product(Opcode::SignedProduct).first : multiply(size);
    break;
  case Op::UMulOverflow:
    result = product(Opcode::UnsignedProduct).first;
    break;
  default:
    return {};
  }
  defineFlagResult();
  return result;
}

} // namespace lockstep::x64
