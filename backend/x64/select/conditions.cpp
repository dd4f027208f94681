#include "backend/x64/select/selector.h"

#include <utility>

// Comparisons, and the selects and branches that absorb them.
namespace lockstep::x64 {
namespace {

Condition conditionFor(Predicate predicate) {
  switch (predicate) {
  case Predicate::Ne:
  case Predicate::FOne:
    return Condition::NotEqual;
  case Predicate::Ult:
  case Predicate::FUlt:
    return Condition::Below;
  case Predicate::Ule:
  case Predicate::FUle:
    return Condition::BelowOrEqual;
  case Predicate::Ugt:
  case Predicate::FOgt:
    return Condition::Above;
  case Predicate::Uge:
  case Predicate::FOge:
    return Condition::AboveOrEqual;
  case Predicate::Slt:
    return Condition::Less;
  case Predicate::Sle:
    return Condition::LessOrEqual;
  case Predicate::Sgt:
    return Condition::Greater;
  case Predicate::Sge:
    return Condition::GreaterOrEqual;
  case Predicate::FOeq:
    return Condition::OrderedAndEqual;
  case Predicate::FUne:
    return Condition::UnorderedOrNotEqual;
  case Predicate::FOrd:
    return Condition::NoParity;
  case Predicate::FUno:
    return Condition::Parity;
  default:
    return Condition::Equal;
  }
}

/// Unordered operands set the flags as "below", so these are tested the other way round.
bool needsSwap(Predicate predicate) {
  return predicate == Predicate::FOlt || predicate == Predicate::FOle ||
         predicate == Predicate::FUgt || predicate == Predicate::FUge;
}

} // namespace

/// Sets the flags for the current instruction, which must read them before it changes them.
Condition Selector::testCondition(Value condition) {
  Value preceding = body_.previous(current_);
  const bool negated =
      isOnlyUse(condition, Op::Xor) && constantOf(body_.operand(condition, 1)) == -1;
  if (negated) {
    // It has no other use, so no code stands for it.
    preceding = preceding == condition ? body_.previous(condition) : preceding;
    condition = body_.operand(condition, 0);
  }

  const Op op = body_.op(condition);
  Condition result = Condition::NotEqual;
  if ((op == Op::ICmp || op == Op::FCmp) && body_.blockOf(condition) == block_) {
    result = compare(condition);
  } else if (op == Op::Second && body_.definition(condition) == preceding &&
             flagsLeftBy(preceding)) {
    infoOf(preceding).demanded = true;
    result = *flagsLeftBy(preceding);
  } else {
    emit(Opcode::Test, kByte, {reg(condition), 1});
  }
  return negated ? opposite(result) : result;
}

/// The flags that hold the second result of an instruction right after it.
std::optional<Condition> Selector::flagsLeftBy(Value instruction) const {
  switch (body_.op(instruction)) {
  case Op::SAddOverflow:
  case Op::SSubOverflow:
  case Op::SMulOverflow:
  case Op::UMulOverflow:
    return Condition::Overflow;
  case Op::UAddOverflow:
  case Op::USubOverflow:
    return Condition::Below;
  case Op::CmpXchg:
    return Condition::Equal;
  default:
    return std::nullopt;
  }
}

void Selector::defineFlagResult() {
  const Value flag = body_.second(current_);
  if (isDemanded(flag)) {
    define(flag, setIf(*flagsLeftBy(current_)));
  }
}

Condition Selector::compare(Value comparison) {
  return body_.op(comparison) == Op::ICmp ? compareIntegers(comparison) : compareFloats(comparison);
}

Condition Selector::compareIntegers(Value comparison) {
  Value left = body_.operand(comparison, 0);
  Value right = body_.operand(comparison, 1);
  Predicate predicate = body_.details(comparison).predicate;
  if (body_.isConstant(left)) {
    std::swap(left, right);
    predicate = ir::swapped(predicate);
  }
  const unsigned size = sizeOf(left);
  const bool mayFold = infoOf(comparison).uses == 1;
  if (body_.type(left) == kI1) {
    refuseInstruction();
  } else if (mayFold && canFoldLoad(left, size)) {
    emit(Opcode::Compare, size, {regOrMemory(left, size), regOrImmediate(right)});
  } else if (constantOf(right) == 0) {
    testAgainstZero(left);
  } else {
    emit(Opcode::Compare, size, {reg(left), mayFold ? source(right, size) : regOrImmediate(right)});
  }
  return conditionFor(predicate);
}

/// `test` leaves the same flags as a comparison with zero.
void Selector::testAgainstZero(Value value) {
  if (isOnlyUse(value, Op::And)) {
    emit(Opcode::Test, sizeOf(value),
         {reg(body_.operand(value, 0)), regOrImmediate(body_.operand(value, 1))});
  } else {
    emit(Opcode::Test, sizeOf(value), {reg(value), reg(value)});
  }
}

Condition Selector::compareFloats(Value comparison) {
  Value left = body_.operand(comparison, 0);
  Value right = body_.operand(comparison, 1);
  Predicate predicate = body_.details(comparison).predicate;
  if (predicate == Predicate::FTrue || predicate == Predicate::FFalse) {
    emit(Opcode::Compare, kDword, {integerConstant(0), 0});
    return predicate == Predicate::FTrue ? Condition::Equal : Condition::NotEqual;
  }
  if (needsSwap(predicate)) {
    std::swap(left, right);
    predicate = ir::swapped(predicate);
  }
  const unsigned size = sizeOf(left);
  emit(size == kQword ? Opcode::Ucomisd : Opcode::Ucomiss, size,
       {reg(left), regOrMemory(right, size)});
  return conditionFor(predicate);
}

VReg Selector::setIf(Condition condition) {
  return compute(Opcode::SetIf, kByte, {}, std::to_underlying(condition));
}

VReg Selector::moveIf(Condition condition, unsigned size, VReg chosen, VReg otherwise) {
  return compute(Opcode::MoveIf, size, {otherwise, chosen}, std::to_underlying(condition));
}

VReg Selector::selectSelect() {
  if (const VReg extreme = selectFloatMinMax()) {
    return extreme;
  }
  if (body_.type(operand(0)).isVector()) {
    return blend(reg(operand(0)), reg(operand(1)), reg(operand(2)));
  }
  Condition condition = testCondition(operand(0));
  VReg chosen = reg(operand(1));
  VReg otherwise = reg(operand(2));
  // The result overwrites `otherwise`, which is best the value that a loop carries round.
  const bool keepsPhi = body_.op(operand(1)) == Op::Phi && body_.op(operand(2)) != Op::Phi;
  if (condition == Condition::OrderedAndEqual ||
      (keepsPhi && condition != Condition::UnorderedOrNotEqual)) {
    std::swap(chosen, otherwise);
    condition = opposite(condition);
  }
  if (isInVectorRegister(body_.type(current_))) {
    return compute(Opcode::MoveVectorIf, kVectorSize, {otherwise, chosen},
                   std::to_underlying(condition));
  }
  return moveIf(condition, wordSizeOf(current_), chosen, otherwise);
}

} // namespace lockstep::x64
