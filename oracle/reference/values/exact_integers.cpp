#include "oracle/reference/values/ap_int.h"
#include "oracle/reference/values/computation.h"
#include "oracle/reference/values/lane.h"

#include <llvm/ADT/APInt.h>

#include <utility>

namespace lockstep::oracle {
namespace {

using llvm::APInt;
using Overflowing = APInt (APInt::*)(const APInt &, bool &) const;

IntegerResult number(APInt value) { return {std::move(value)}; }

IntegerResult unless(bool broken, const APInt &value) {
  return {value, broken ? Doubt::BrokenFlag : Doubt::None};
}

IntegerResult withOverflow(Overflowing apply, const APInt &a, const APInt &b) {
  bool overflow = false;
  APInt value = (a.*apply)(b, overflow);
  return {.value = std::move(value), .overflow = overflow};
}

IntegerResult wrapping(const Computation &computation, const APInt &value, Overflowing asUnsigned,
                       Overflowing asSigned, const APInt &a, const APInt &b) {
  return unless((computation.has(kNuw) && withOverflow(asUnsigned, a, b).overflow) ||
                    (computation.has(kNsw) && withOverflow(asSigned, a, b).overflow),
                value);
}

IntegerResult shift(const Computation &computation, const APInt &a, const APInt &amount) {
  if (amount.uge(a.getBitWidth())) {
    return {a, Doubt::ShiftAmount};
  }
  if (computation.op == Operation::Shl) {
    const APInt result = a.shl(amount);
    return unless((computation.has(kNuw) && result.lshr(amount) != a) ||
                      (computation.has(kNsw) && result.ashr(amount) != a),
                  result);
  }
  const APInt result = computation.op == Operation::LShr ? a.lshr(amount) : a.ashr(amount);
  return unless(computation.has(kExact) && result.shl(amount) != a, result);
}

IntegerResult funnelShift(Operation op, const APInt &high, const APInt &low, const APInt &count) {
  const unsigned width = high.getBitWidth();
  const auto amount = static_cast<unsigned>(count.urem(width));
  const unsigned left = op == Operation::FShl ? amount : width - amount;
  return number(high.shl(left) | low.lshr(width - left));
}

bool holds(Predicate predicate, const APInt &a, const APInt &b) {
  switch (predicate) {
  case Predicate::Eq:
    return a == b;
  case Predicate::Ne:
    return a != b;
  case Predicate::Ult:
    return a.ult(b);
  case Predicate::Ule:
    return a.ule(b);
  case Predicate::Ugt:
    return a.ugt(b);
  case Predicate::Uge:
    return a.uge(b);
  case Predicate::Slt:
    return a.slt(b);
  case Predicate::Sle:
    return a.sle(b);
  case Predicate::Sgt:
    return a.sgt(b);
  default:
    return a.sge(b);
  }
}

IntegerResult unary(const Computation &computation, const APInt &a) {
  const unsigned width = computation.result.bits();
  switch (computation.op) {
  case Operation::BSwap:
    return number(a.byteSwap());
  case Operation::BitReverse:
    return number(a.reverseBits());
  case Operation::CtPop:
    return number(APInt(width, a.popcount()));
  case Operation::Ctlz:
    return unless(computation.has(kNonZero) && a.isZero(), APInt(width, a.countl_zero()));
  case Operation::Cttz:
    return unless(computation.has(kNonZero) && a.isZero(), APInt(width, a.countr_zero()));
  case Operation::Abs:
    return unless(computation.has(kNsw) && a.isMinSignedValue(), a.abs());
  case Operation::Trunc:
    return unless((computation.has(kNuw) && !a.isIntN(width)) ||
                      (computation.has(kNsw) && !a.isSignedIntN(width)),
                  a.trunc(width));
  case Operation::ZExt:
    return unless(computation.has(kNonNeg) && a.isNegative(), a.zext(width));
  case Operation::SExt:
    return number(a.sext(width));
  case Operation::PtrToInt:
  case Operation::IntToPtr:
    return number(a.zextOrTrunc(width));
  default:
    std::unreachable();
  }
}

IntegerResult binary(const Computation &computation, const APInt &a, const APInt &b) {
  const unsigned width = a.getBitWidth();
  switch (computation.op) {
  case Operation::Add:
    return wrapping(computation, a + b, &APInt::uadd_ov, &APInt::sadd_ov, a, b);
  case Operation::Sub:
    return wrapping(computation, a - b, &APInt::usub_ov, &APInt::ssub_ov, a, b);
  case Operation::Mul:
    return wrapping(computation, a * b, &APInt::umul_ov, &APInt::smul_ov, a, b);
  case Operation::UDiv:
    return unless(computation.has(kExact) && !a.urem(b).isZero(), a.udiv(b));
  case Operation::SDiv:
    return unless(computation.has(kExact) && !a.srem(b).isZero(), a.sdiv(b));
  case Operation::URem:
    return number(a.urem(b));
  case Operation::SRem:
    return number(a.srem(b));
  case Operation::And:
    return number(a & b);
  case Operation::Or:
    return unless(computation.has(kDisjoint) && a.intersects(b), a | b);
  case Operation::Xor:
    return number(a ^ b);
  case Operation::Shl:
  case Operation::LShr:
  case Operation::AShr:
    return shift(computation, a, b);
  case Operation::SMin:
    return number(a.slt(b) ? a : b);
  case Operation::SMax:
    return number(a.sgt(b) ? a : b);
  case Operation::UMin:
    return number(a.ult(b) ? a : b);
  case Operation::UMax:
    return number(a.ugt(b) ? a : b);
  case Operation::SAddOverflow:
    return withOverflow(&APInt::sadd_ov, a, b);
  case Operation::UAddOverflow:
    return withOverflow(&APInt::uadd_ov, a, b);
  case Operation::SSubOverflow:
    return withOverflow(&APInt::ssub_ov, a, b);
  case Operation::USubOverflow:
    return withOverflow(&APInt::usub_ov, a, b);
  case Operation::SMulOverflow:
    return withOverflow(&APInt::smul_ov, a, b);
  case Operation::UMulOverflow:
    return withOverflow(&APInt::umul_ov, a, b);
  case Operation::SAddSat:
    return number(a.sadd_sat(b));
  case Operation::UAddSat:
    return number(a.uadd_sat(b));
  case Operation::SSubSat:
    return number(a.ssub_sat(b));
  case Operation::USubSat:
    return number(a.usub_sat(b));
  case Operation::UMulHigh:
    return number((a.zext(2 * width) * b.zext(2 * width)).extractBits(width, width));
  case Operation::SMulHigh:
    return number((a.sext(2 * width) * b.sext(2 * width)).extractBits(width, width));
  case Operation::ICmp:
    return unless(computation.has(kSameSign) && a.isNegative() != b.isNegative(),
                  APInt(1, holds(computation.predicate, a, b)));
  default:
    std::unreachable();
  }
}

} // namespace

IntegerResult computeApInts(const Computation &computation, const APInt &a, const APInt &b,
                            const APInt &c) {
  if (computation.operands[1].isVoid()) {
    return unary(computation, a);
  }
  return computation.operands[2].isVoid() ? binary(computation, a, b)
                                          : funnelShift(computation.op, a, b, c);
}

LaneResults computeExactIntegers(const Computation &computation, Bits a, Bits b, Bits c) {
  const auto operand = [&](size_t index, Bits bits) {
    return computation.operands[index].isVoid() ? APInt() : toApInt(bits, computation.width());
  };
  const IntegerResult result =
      computeApInts(computation, operand(0, a), operand(1, b), operand(2, c));
  if (result.poison != Doubt::None) {
    return {poisonLane(result.poison)};
  }
  return {exactLane(toBits(result.value)), exactLane(result.overflow)};
}

} // namespace lockstep::oracle
