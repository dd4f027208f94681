#include "backend/builder/fold/fold.h"
#include "backend/ir/bits.h"
#include "backend/ir/op_table.h"
#include "backend/ir/related_ops.h"

#include <algorithm>
#include <bit>

namespace lockstep::builder {
namespace {

using ir::asSigned;
using ir::lowMask;
using ir::signBit;
using ir::SignedBits;

/// The wrapped result, and whether the exact one does not fit in `width` bits.
template <typename Number> LaneResults checked(Op op, unsigned width, Number x, Number y) {
  Number exact = 0;
  bool overflow = false;
  if (op == Op::Add) {
    overflow = __builtin_add_overflow(x, y, &exact);
  } else if (op == Op::Sub) {
    overflow = __builtin_sub_overflow(x, y, &exact);
  } else {
    overflow = __builtin_mul_overflow(x, y, &exact);
  }
  const Bits wrapped = static_cast<Bits>(exact) & lowMask(width);
  if constexpr (std::is_same_v<Number, SignedBits>) {
    return {wrapped, overflow || asSigned(wrapped, width) != exact};
  } else {
    return {wrapped, overflow || wrapped != exact};
  }
}

LaneResults checkedSigned(Op op, unsigned width, Bits x, Bits y) {
  return checked(op, width, asSigned(x, width), asSigned(y, width));
}

Bits saturateSigned(Op op, unsigned width, Bits x, Bits y) {
  const LaneResults result = checkedSigned(op, width, x, y);
  // A sum or difference overflows only on the side of its first operand.
  const Bits limit = asSigned(x, width) < 0 ? signBit(width) : signBit(width) - 1;
  return result.second != 0 ? limit : result.first;
}

/// Reverses the order of groups of `step` bits.
Bits reverse(Bits x, unsigned width, unsigned step) {
  Bits reversed = 0;
  for (unsigned done = 0; done < width; done += step) {
    reversed = reversed << step | (x >> done & lowMask(step));
  }
  return reversed;
}

/// `count` is from 0 to the width, at which the result is `low`.
Bits funnelLeft(Bits high, Bits low, unsigned count, unsigned width) {
  if (count == 0) {
    return high;
  }
  return count == width ? low : high << count | low >> (width - count);
}

bool isUndefined(Op op, unsigned width, Bits x, Bits y) {
  switch (op) {
  case Op::UDiv:
  case Op::URem:
    return y == 0;
  case Op::SDiv:
  case Op::SRem:
    return y == 0 || (x == signBit(width) && y == lowMask(width));
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return y >= width;
  default:
    return false;
  }
}

std::optional<Bits> foldArithmetic(Op op, unsigned width, Bits x, Bits y) {
  const SignedBits signedX = asSigned(x, width);
  const SignedBits signedY = asSigned(y, width);
  switch (op) {
    // clang-format off
  case Op::Add:     return x + y;
  case Op::Sub:     return x - y;
  case Op::Mul:     return x * y;
  case Op::UDiv:    return x / y;
  case Op::URem:    return x % y;
  case Op::SDiv:    return signedX / signedY;
  case Op::SRem:    return signedX % signedY;
  case Op::Abs:     return signedX < 0 ? -x : x;
  case Op::SMin:    return std::min(signedX, signedY);
  case Op::SMax:    return std::max(signedX, signedY);
  case Op::UMin:    return std::min(x, y);
  case Op::UMax:    return std::max(x, y);
  case Op::SAddSat: return saturateSigned(Op::Add, width, x, y);
  case Op::SSubSat: return saturateSigned(Op::Sub, width, x, y);
  case Op::UAddSat: return x + std::min(y, lowMask(width) - x);
  case Op::USubSat: return x - std::min(x, y);
  default:          return std::nullopt;
    // clang-format on
  }
}

std::optional<Bits> foldBitwise(Op op, unsigned width, const LaneOperands &operands) {
  const auto [x, y, count] = operands;
  switch (op) {
    // clang-format off
  case Op::And:        return x & y;
  case Op::Or:         return x | y;
  case Op::Xor:        return x ^ y;
  case Op::Shl:        return x << y;
  case Op::LShr:       return x >> y;
  case Op::AShr:       return asSigned(x, width) >> y;
  case Op::FShl:       return funnelLeft(x, y, static_cast<unsigned>(count % width), width);
  case Op::FShr:       return funnelLeft(x, y, width - static_cast<unsigned>(count % width), width);
  case Op::BSwap:      return reverse(x, width, kBitsPerByte);
  case Op::BitReverse: return reverse(x, width, 1);
  case Op::CtPop:      return std::popcount(x);
  case Op::Ctlz:       return width - std::bit_width(x);
  case Op::Cttz:       return std::min<unsigned>(std::countr_zero(x), width);
  default:             return std::nullopt;
    // clang-format on
  }
}

} // namespace

std::optional<LaneResults> foldInteger(Op op, unsigned width, const LaneOperands &operands) {
  const Bits x = operands[0];
  const Bits y = operands[1];
  if (ir::shapeOf(op) == ir::Shape::Overflow) {
    const auto [plain, isSigned] = ir::arithmeticOf(op);
    return isSigned ? checkedSigned(plain, width, x, y) : checked(plain, width, x, y);
  }
  if (isUndefined(op, width, x, y)) {
    return std::nullopt;
  }
  const std::optional<Bits> arithmetic = foldArithmetic(op, width, x, y);
  const std::optional<Bits> result = arithmetic ? arithmetic : foldBitwise(op, width, operands);
  return result ? std::optional(LaneResults{*result}) : std::nullopt;
}

bool compareIntegers(Predicate predicate, unsigned width, Bits x, Bits y) {
  switch (predicate) {
    // clang-format off
  case Predicate::Eq:  return x == y;
  case Predicate::Ne:  return x != y;
  case Predicate::Ult: return x < y;
  case Predicate::Ule: return x <= y;
  case Predicate::Slt: return asSigned(x, width) < asSigned(y, width);
  case Predicate::Sle: return asSigned(x, width) <= asSigned(y, width);
  default:             return compareIntegers(ir::swapped(predicate), width, y, x);
    // clang-format on
  }
}

} // namespace lockstep::builder
