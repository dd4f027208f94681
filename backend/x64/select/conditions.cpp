#include "backend/x64/select/topics.h"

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

/// The flags that hold the second result of an instruction right after it.
std::optional<Condition> flagsLeftBy(Selection &out, Value instruction) {
  switch (out.body.op(instruction)) {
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

/// `test` leaves the same flags as a comparison with zero.
void testAgainstZero(Selection &out, Value value) {
  if (out.isOnlyUse(value, Op::And)) {
    out.emit(Opcode::Test, out.sizeOf(value),
             {out.reg(out.body.operand(value, 0)), out.regOrImmediate(out.body.operand(value, 1))});
  } else {
    out.emit(Opcode::Test, out.sizeOf(value), {out.reg(value), out.reg(value)});
  }
}

Condition compareIntegers(Selection &out, Value comparison) {
  Value left = out.body.operand(comparison, 0);
  Value right = out.body.operand(comparison, 1);
  Predicate predicate = out.body.details(comparison).predicate;
  if (out.body.isConstant(left)) {
    std::swap(left, right);
    predicate = ir::swapped(predicate);
  }
  const unsigned size = out.sizeOf(left);
  const bool mayFold = out.infoOf(comparison).uses == 1;
  if (out.body.type(left) == kI1) {
    out.refuseInstruction();
  } else if (mayFold && out.canFoldLoad(left, size)) {
    out.emit(Opcode::Compare, size, {out.regOrMemory(left, size), out.regOrImmediate(right)});
  } else if (out.constantOf(right) == 0) {
    testAgainstZero(out, left);
  } else {
    out.emit(Opcode::Compare, size,
             {out.reg(left), mayFold ? out.source(right, size) : out.regOrImmediate(right)});
  }
  return conditionFor(predicate);
}

Condition compareFloats(Selection &out, Value comparison) {
  Value left = out.body.operand(comparison, 0);
  Value right = out.body.operand(comparison, 1);
  Predicate predicate = out.body.details(comparison).predicate;
  if (predicate == Predicate::FTrue || predicate == Predicate::FFalse) {
    out.emit(Opcode::Compare, kDword, {out.integerConstant(0), 0});
    return predicate == Predicate::FTrue ? Condition::Equal : Condition::NotEqual;
  }
  if (needsSwap(predicate)) {
    std::swap(left, right);
    predicate = ir::swapped(predicate);
  }
  const unsigned size = out.sizeOf(left);
  out.emit(size == kQword ? Opcode::Ucomisd : Opcode::Ucomiss, size,
           {out.reg(left), out.regOrMemory(right, size)});
  return conditionFor(predicate);
}

} // namespace

Condition testCondition(Selection &out, Value condition) {
  Value preceding = out.body.previous(out.current);
  const bool negated =
      out.isOnlyUse(condition, Op::Xor) && out.constantOf(out.body.operand(condition, 1)) == -1;
  if (negated) {
    // It has no other use, so no code stands for it.
    preceding = preceding == condition ? out.body.previous(condition) : preceding;
    condition = out.body.operand(condition, 0);
  }

  const Op op = out.body.op(condition);
  Condition result = Condition::NotEqual;
  if ((op == Op::ICmp || op == Op::FCmp) && out.body.blockOf(condition) == out.block) {
    result = compare(out, condition);
  } else if (op == Op::Second && out.body.definition(condition) == preceding &&
             flagsLeftBy(out, preceding)) {
    out.infoOf(preceding).demanded = true;
    result = *flagsLeftBy(out, preceding);
  } else {
    out.emit(Opcode::Test, kByte, {out.reg(condition), 1});
  }
  return negated ? opposite(result) : result;
}

void defineFlagResult(Selection &out) {
  const Value flag = out.body.second(out.current);
  if (out.isDemanded(flag)) {
    out.define(flag, setIf(out, *flagsLeftBy(out, out.current)));
  }
}

Condition compare(Selection &out, Value comparison) {
  return out.body.op(comparison) == Op::ICmp ? compareIntegers(out, comparison)
                                             : compareFloats(out, comparison);
}

VReg setIf(Selection &out, Condition condition) {
  return out.compute(Opcode::SetIf, kByte, {}, std::to_underlying(condition));
}

VReg moveIf(Selection &out, Condition condition, unsigned size, VReg chosen, VReg otherwise) {
  return out.compute(Opcode::MoveIf, size, {otherwise, chosen}, std::to_underlying(condition));
}

VReg selectSelect(Selection &out) {
  if (const VReg extreme = selectFloatMinMax(out)) {
    return extreme;
  }
  if (out.body.type(out.operand(0)).isVector()) {
    return blend(out, out.reg(out.operand(0)), out.reg(out.operand(1)), out.reg(out.operand(2)));
  }
  Condition condition = testCondition(out, out.operand(0));
  VReg chosen = out.reg(out.operand(1));
  VReg otherwise = out.reg(out.operand(2));
  // The result overwrites `otherwise`, which is best the value that a loop carries round.
  const bool keepsPhi =
      out.body.op(out.operand(1)) == Op::Phi && out.body.op(out.operand(2)) != Op::Phi;
  if (condition == Condition::OrderedAndEqual ||
      (keepsPhi && condition != Condition::UnorderedOrNotEqual)) {
    std::swap(chosen, otherwise);
    condition = opposite(condition);
  }
  if (isInVectorRegister(out.body.type(out.current))) {
    return out.compute(Opcode::MoveVectorIf, kVectorSize, {otherwise, chosen},
                       std::to_underlying(condition));
  }
  return moveIf(out, condition, out.wordSizeOf(out.current), chosen, otherwise);
}

} // namespace lockstep::x64
