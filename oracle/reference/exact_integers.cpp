#include "oracle/reference/ap_int.h"
#include "oracle/reference/computation.h"
#include "oracle/reference/lane.h"

#include <llvm/ADT/APInt.h>

#include <utility>

namespace lockstep::oracle {
namespace {

using llvm::APInt;
using Overflowing = APInt (APInt::*)(const APInt &, bool &) const;

LaneResults number(const APInt &value) { return {exactLane(toBits(value))}; }

LaneResults unless(bool broken, const APInt &value) {
  return broken ? LaneResults{poisonLane(Doubt::BrokenFlag)} : number(value);
}

LaneResults withOverflow(Overflowing apply, const APInt &a, const APInt &b) {
  bool overflow = false;
  const APInt value = (a.*apply)(b, overflow);
  return {exactLane(toBits(value)), exactLane(overflow)};
}

LaneResults wrapping(const Computation &computation, const APInt &value, Overflowing asUnsigned,
                     Overflowing asSigned, const APInt &a, const APInt &b) {
  return unless((computation.has(kNuw) && withOverflow(asUnsigned, a, b).second.bits != 0) ||
                    (computation.has(kNsw) && withOverflow(asSigned, a, b).second.bits != 0),
                value);
}

LaneResults shift(const Computation &computation, const APInt &a, const APInt &amount) {
  if (amount.uge(a.getBitWidth())) {
    return {poisonLane(Doubt::ShiftAmount)};
  }
  if (computation.op == Op::Shl) {
    const APInt result = a.shl(amount);
    return unless((computation.has(kNuw) && result.lshr(amount) != a) ||
                      (computation.has(kNsw) && result.ashr(amount) != a),
                  result);
  }
  const APInt result = computation.op == Op::LShr ? a.lshr(amount) : a.ashr(amount);
  return unless(computation.has(kExact) && result.shl(amount) != a, result);
}

LaneResults funnelShift(Op op, const APInt &high, const APInt &low, const APInt &count) {
  const unsigned width = high.getBitWidth();
  const auto amount = static_cast<unsigned>(count.urem(width));
  const unsigned left = op == Op::FShl ? amount : width - amount;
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

LaneResults unary(const Computation &computation, const APInt &a) {
  const unsigned width = computation.result.bits();
  switch (computation.op) {
  case Op::BSwap:
    return number(a.byteSwap());
  case Op::BitReverse:
    return number(a.reverseBits());
  case Op::CtPop:
    return {exactLane(a.popcount())};
  case Op::Ctlz:
    return unless(computation.has(kNonZero) && a.isZero(), APInt(width, a.countl_zero()));
  case Op::Cttz:
    return unless(computation.has(kNonZero) && a.isZero(), APInt(width, a.countr_zero()));
  case Op::Abs:
    return unless(computation.has(kNsw) && a.isMinSignedValue(), a.abs());
  case Op::Trunc:
    return unless((computation.has(kNuw) && !a.isIntN(width)) ||
                      (computation.has(kNsw) && !a.isSignedIntN(width)),
                  a.trunc(width));
  case Op::ZExt:
    return unless(computation.has(kNonNeg) && a.isNegative(), a.zext(width));
  case Op::SExt:
    return number(a.sext(width));
  case Op::PtrToInt:
  case Op::IntToPtr:
    return number(a.zextOrTrunc(width));
  default:
    std::unreachable();
  }
}

LaneResults binary(const Computation &computation, const APInt &a, const APInt &b) {
  const unsigned width = a.getBitWidth();
  switch (computation.op) {
  case Op::Add:
    return wrapping(computation, a + b, &APInt::uadd_ov, &APInt::sadd_ov, a, b);
  case Op::Sub:
    return wrapping(computation, a - b, &APInt::usub_ov, &APInt::ssub_ov, a, b);
  case Op::Mul:
    return wrapping(computation, a * b, &APInt::umul_ov, &APInt::smul_ov, a, b);
  case Op::UDiv:
    return unless(computation.has(kExact) && !a.urem(b).isZero(), a.udiv(b));
  case Op::SDiv:
    return unless(computation.has(kExact) && !a.srem(b).isZero(), a.sdiv(b));
  case Op::URem:
    return number(a.urem(b));
  case Op::SRem:
    return number(a.srem(b));
  case Op::And:
    return number(a & b);
  case Op::Or:
    return unless(computation.has(kDisjoint) && a.intersects(b), a | b);
  case Op::Xor:
    return number(a ^ b);
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return shift(computation, a, b);
  case Op::SMin:
    return number(a.slt(b) ? a : b);
  case Op::SMax:
    return number(a.sgt(b) ? a : b);
  case Op::UMin:
    return number(a.ult(b) ? a : b);
  case Op::UMax:
    return number(a.ugt(b) ? a : b);
  case Op::SAddOverflow:
    return withOverflow(&APInt::sadd_ov, a, b);
  case Op::UAddOverflow:
    return withOverflow(&APInt::uadd_ov, a, b);
  case Op::SSubOverflow:
    return withOverflow(&APInt::ssub_ov, a, b);
  case Op::USubOverflow:
    return withOverflow(&APInt::usub_ov, a, b);
  case Op::SMulOverflow:
    return withOverflow(&APInt::smul_ov, a, b);
  case Op::UMulOverflow:
    return withOverflow(&APInt::umul_ov, a, b);
  case Op::SAddSat:
    return number(a.sadd_sat(b));
  case Op::UAddSat:
    return number(a.uadd_sat(b));
  case Op::SSubSat:
    return number(a.ssub_sat(b));
  case Op::USubSat:
    return number(a.usub_sat(b));
  case Op::UMulHigh:
    return number((a.zext(2 * width) * b.zext(2 * width)).extractBits(width, width));
  case Op::SMulHigh:
    return number((a.sext(2 * width) * b.sext(2 * width)).extractBits(width, width));
  case Op::ICmp:
    return unless(computation.has(kSameSign) && a.isNegative() != b.isNegative(),
                  APInt(1, holds(computation.predicate, a, b)));
  default:
    std::unreachable();
  }
}

} // namespace

LaneResults computeExactIntegers(const Computation &computation, Bits a, Bits b, Bits c) {
  const unsigned width = computation.width();
  if (computation.operands[1].isVoid()) {
    return unary(computation, toApInt(a, width));
  }
  if (computation.operands[2].isVoid()) {
    return binary(computation, toApInt(a, width), toApInt(b, width));
  }
  return funnelShift(computation.op, toApInt(a, width), toApInt(b, width), toApInt(c, width));
}

} // namespace lockstep::oracle
