// Fast-math flags. Two of them make poison, and one lets a zero's sign change. The rest allow
// rewrites, so their results are known only where every form of the arithmetic is exact.

#include "backend/ir/bits.h"
#include "oracle/reference/values/computation.h"
#include "oracle/reference/values/float_format.h"
#include "oracle/reference/values/lane.h"

#include <cmath>

namespace lockstep::oracle {
namespace {

llvm::FPClassTest forbiddenClasses(MathFlags math) {
  return ((math & kNoNans) != 0 ? llvm::fcNan : llvm::fcNone) |
         ((math & kNoInfinities) != 0 ? llvm::fcInf : llvm::fcNone);
}

bool mayBeIn(llvm::FPClassTest classes, const Lane &lane, ValueType type) {
  return classes != llvm::fcNone && type.isFloat() && !lane.poison &&
         (possibleClasses(lane, type) & classes) != llvm::fcNone;
}

void openSignOfZero(Lane &lane, ValueType type) {
  if (mayBeIn(llvm::fcZero, lane, type)) {
    lane.unspecified |= ir::signBit(type.bits());
    lane.doubt = std::max(lane.doubt, Doubt::ZeroSign);
    lane.tag = 0;
  }
}

/// The magnitude, if that is known.
std::optional<llvm::APFloat> magnitudeOf(const Lane &lane, ValueType type) {
  const Bits sign = ir::signBit(type.bits());
  if (lane.poison || (lane.unspecified & ~sign) != 0) {
    return std::nullopt;
  }
  return toApFloat(lane.bits & ~sign, type);
}

/// Sums and products of a few such numbers are exact, however they are grouped.
bool isSmallInteger(const Lane &lane, ValueType type) {
  const std::optional<llvm::APFloat> value = magnitudeOf(lane, type);
  const int digits = static_cast<int>(mantissaBits(type) / 2) - 1;
  return value && value->isInteger() && (value->isZero() || ilogb(*value) < digits);
}

/// Whether the op neither rounds nor overflows.
bool isExactArithmetic(const Computation &computation, const LaneInputs &inputs) {
  const ValueType type = computation.operands[0];
  const bool takesTwo = computation.operands[1] == type;
  if (!takesTwo && computation.op != Operation::FPTrunc) {
    return false;
  }
  const bool isKnown = std::ranges::all_of(inputs, [&](const Lane &lane) {
    return lane.isExact() || magnitudeOf(lane, type).has_value();
  });
  const bool signsMatter = inputs[0].unspecified != 0 && !toApFloat(inputs[0].bits, type).isZero();
  if (!isKnown || signsMatter) {
    return false;
  }
  llvm::APFloat value = toApFloat(inputs[0].bits, type);
  const llvm::APFloat other = toApFloat(takesTwo ? inputs[1].bits : 0, type);
  bool lost = false;
  switch (computation.op) {
  case Operation::FAdd:
    return value.add(other, kNearest) == llvm::APFloat::opOK;
  case Operation::FSub:
    return value.subtract(other, kNearest) == llvm::APFloat::opOK;
  case Operation::FMul:
  case Operation::Fma:
  case Operation::MulAdd:
    return value.multiply(other, kNearest) == llvm::APFloat::opOK;
  case Operation::FDiv:
    return value.divide(other, kNearest) == llvm::APFloat::opOK;
  case Operation::FPTrunc:
    return value.convert(semanticsOf(computation.result), kNearest, &lost) == llvm::APFloat::opOK;
  default:
    return false;
  }
}

bool isExactInEveryOrder(const Computation &computation, const LaneInputs &inputs,
                         const Lane &result) {
  for (size_t index = 0; index < inputs.size(); ++index) {
    const ValueType type = computation.operands[index];
    if (type.isFloat() && !isSmallInteger(inputs[index], type)) {
      return false;
    }
  }
  if (!isSmallInteger(result, computation.result)) {
    return false;
  }
  switch (computation.op) {
  case Operation::FAdd:
  case Operation::FSub:
  case Operation::Fma:
  case Operation::MulAdd:
    return true;
  case Operation::FMul:
    // A zero would hide factors that overflow when they are multiplied first.
    return !magnitudeOf(result, computation.result)->isZero();
  case Operation::FDiv:
    return magnitudeOf(inputs[1], computation.result)->getExactLog2Abs() >= 0;
  default:
    return false;
  }
}

/// Whether the op can round, so that a rewrite can change its result.
bool mayRound(Operation op) {
  switch (op) {
  case Operation::FAdd:
  case Operation::FSub:
  case Operation::FMul:
  case Operation::FDiv:
  case Operation::Sqrt:
  case Operation::Fma:
  case Operation::MulAdd:
  case Operation::Ldexp:
  case Operation::FPTrunc:
  case Operation::Maths:
  case Operation::Copy: // Of a call's result.
    return true;
  default:
    return false;
  }
}

bool mayBeRewritten(const Computation &computation, const LaneInputs &inputs, const Lane &result) {
  const MathFlags math = computation.math;
  const Operation op = computation.op;
  if (!mayRound(op)) {
    return false;
  }
  const bool isEstimable = op == Operation::FDiv || op == Operation::Sqrt ||
                           op == Operation::Maths || op == Operation::Copy;
  if ((isEstimable && (math & kApproximate) != 0) ||
      (op == Operation::FDiv && (math & kReciprocal) != 0)) {
    return true;
  }
  if ((math & kReassociate) != 0) {
    return !isExactInEveryOrder(computation, inputs, result);
  }
  return (math & kContract) != 0 && op != Operation::Copy &&
         !isExactArithmetic(computation, inputs);
}

} // namespace

LaneResults computeFastMath(const Computation &computation, LaneInputs inputs) {
  const MathFlags math = computation.math;
  const llvm::FPClassTest flushed = (math & kMayFlush) != 0 ? llvm::fcSubnormal : llvm::fcNone;
  const Lane broken = poisonLane(Doubt::BrokenFastMath);
  // A rewritten result may even break nnan or ninf.
  const Lane rewritten = poisonLane(Doubt::Rewritten);
  for (size_t index = 0; index < inputs.size(); ++index) {
    const ValueType type = computation.operands[index];
    if (mayBeIn(forbiddenClasses(math), inputs[index], type)) {
      return {broken, broken};
    }
    if (mayBeIn(flushed, inputs[index], type)) {
      return {rewritten, rewritten};
    }
    if ((math & kNoSignedZeros) != 0) {
      openSignOfZero(inputs[index], type);
    }
  }
  LaneResults results = computation.op == Operation::Copy ? LaneResults{inputs[0]}
                                                          : computeFloats(computation, inputs);
  const ValueType type = computation.result;
  if (mayBeIn(forbiddenClasses(math), results.first, type)) {
    return {broken, broken};
  }
  if (mayBeIn(flushed, results.first, type) || mayBeRewritten(computation, inputs, results.first)) {
    return {rewritten, rewritten};
  }
  if ((math & kNoSignedZeros) != 0 || ((math & kReassociate) != 0 && mayRound(computation.op))) {
    openSignOfZero(results.first, type);
  }
  if (results.first.unspecified != 0 && results.first.doubt == Doubt::None) {
    results.first.doubt = Doubt::ZeroSign;
  }
  return results;
}

} // namespace lockstep::oracle
