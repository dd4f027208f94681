#include "backend/builder/fold/fold.h"
#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"

#include <cmath>
#include <cstdint>
#include <utility>

// Narrower floats are computed as doubles and then rounded. For the basic operations that gives the
// once-rounded result, as a double has more than twice their precision.
namespace lockstep::builder {
namespace {

using ir::fromDouble;
using ir::toDouble;

double fusedMultiplyAdd(Type type, double x, double y, double addend) {
  // Twice a float's precision is not enough here, though four times a half's is.
  if (type == kF32) {
    return std::fma(static_cast<float>(x), static_cast<float>(y), static_cast<float>(addend));
  }
  return std::fma(x, y, addend);
}

/// -0 is less than +0. A NaN wins, or else is passed over.
Bits chooseExtreme(Op op, Type type, Bits x, Bits y) {
  const bool xIsNan = ir::isNanBits(type, x);
  const bool yIsNan = ir::isNanBits(type, y);
  const bool nanWins = op == Op::Minimum || op == Op::Maximum;
  if (nanWins ? xIsNan || yIsNan : xIsNan && yIsNan) {
    return ir::quietNanBits(type);
  }
  if (xIsNan || yIsNan) {
    return xIsNan ? y : x;
  }
  const double left = toDouble(type, x);
  const double right = toDouble(type, y);
  const bool leftIsLess = left == right ? std::signbit(left) : left < right;
  const bool wantsLess = op == Op::MinNum || op == Op::Minimum;
  return leftIsLess == wantsLess ? x : y;
}

double compute(Op op, Type type, const LaneOperands &operands) {
  const double x = toDouble(type, operands[0]);
  const double y = toDouble(type, operands[1]);
  switch (op) {
    // clang-format off
  case Op::FAdd:        return x + y;
  case Op::FSub:        return x - y;
  case Op::FMul:        return x * y;
  case Op::FDiv:        return x / y;
  case Op::FRem:        return std::fmod(x, y);
  case Op::Sqrt:        return std::sqrt(x);
  case Op::Fma:         return fusedMultiplyAdd(type, x, y, toDouble(type, operands[2]));
  case Op::Ldexp:       return std::ldexp(x, static_cast<int32_t>(operands[1]));
  case Op::Floor:       return std::floor(x);
  case Op::Ceil:        return std::ceil(x);
  case Op::RoundToZero: return std::trunc(x);
  case Op::Round:       return std::round(x);
  case Op::RoundEven:
  case Op::Rint:
  case Op::NearbyInt:   return std::nearbyint(x);
  default:              std::unreachable();
    // clang-format on
  }
}

} // namespace

LaneResults foldFloat(Op op, Type type, const LaneOperands &operands) {
  const Bits x = operands[0];
  const Bits sign = ir::signBit(type.bits());
  switch (op) {
  case Op::FNeg:
    return {x ^ sign};
  case Op::FAbs:
    return {x & ~sign};
  case Op::CopySign:
    return {(x & ~sign) | (operands[1] & sign)};
  case Op::MinNum:
  case Op::MaxNum:
  case Op::Minimum:
  case Op::Maximum:
    return {chooseExtreme(op, type, x, operands[1])};
  case Op::Frexp: {
    int exponent = 0;
    const double fraction = std::frexp(toDouble(type, x), &exponent);
    return {fromDouble(type, fraction), static_cast<Bits>(exponent)};
  }
  default:
    return {fromDouble(type, compute(op, type, operands))};
  }
}

bool compareFloats(Predicate predicate, Type type, Bits x, Bits y) {
  const double left = toDouble(type, x);
  const double right = toDouble(type, y);
  switch (predicate) {
    // clang-format off
  case Predicate::FFalse: return false;
  case Predicate::FOeq:   return left == right;
  case Predicate::FOgt:   return left > right;
  case Predicate::FOge:   return left >= right;
  case Predicate::FOlt:   return left < right;
  case Predicate::FOle:   return left <= right;
  case Predicate::FOne:   return std::islessgreater(left, right);
  case Predicate::FOrd:   return !std::isunordered(left, right);
  default:                return !compareFloats(ir::inverted(predicate), type, x, y);
    // clang-format on
  }
}

} // namespace lockstep::builder
