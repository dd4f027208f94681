#include "generators/values/inverses.h"

#include "backend/ir/bits.h"
#include "backend/ir/related_ops.h"

#include <algorithm>

namespace lockstep::generators {
namespace {

using ir::asSigned;
using ir::lowMask;
using ir::signBit;

Bits rotatedLeft(Bits bits, unsigned count, unsigned width) {
  return count == 0 ? bits : bits << count | bits >> (width - count);
}

Bits reversed(Bits bits, unsigned width, unsigned unit) {
  Bits result = 0;
  for (unsigned done = 0; done < width; done += unit) {
    result = result << unit | (bits >> done & lowMask(unit));
  }
  return result;
}

Bits undoProduct(Bits product, Bits factor) {
  if (factor == 0) {
    return product;
  }
  while ((factor & 1U) == 0) {
    factor >>= 1U;
    product >>= 1U;
  }
  // Each of Newton's steps doubles the correct low bits of the inverse.
  Bits inverse = factor;
  for (unsigned correct = 3; correct < kMaxIntegerBits; correct *= 2) {
    inverse *= 2 - factor * inverse;
  }
  return product * inverse;
}

} // namespace

Bits undoArithmetic(Op op, const Unknown &x, Bits wanted, unsigned resultWidth) {
  const auto count = static_cast<unsigned>(x.other % x.width);
  switch (ir::arithmeticOf(op).plain) {
  case Op::Add:
    return wanted - x.other;
  case Op::Sub:
    return x.side == 0 ? wanted + x.other : x.other - wanted;
  case Op::Mul:
    return undoProduct(wanted, x.other);
  case Op::Xor:
    return wanted ^ x.other;
  case Op::And:
    return (x.current & ~x.other) | (wanted & x.other);
  case Op::Or:
    return (x.current & x.other) | (wanted & ~x.other);
  case Op::Shl:
    return (x.current & ~lowMask(x.width - count)) | wanted >> count;
  case Op::LShr:
  case Op::AShr:
    return wanted << count | (x.current & lowMask(count));
  case Op::FShl:
    return rotatedLeft(wanted, (x.width - count) % x.width, x.width);
  case Op::FShr:
    return rotatedLeft(wanted, count, x.width);
  case Op::UDiv:
  case Op::SDiv:
    return wanted * x.other;
  case Op::URem:
  case Op::SRem:
    return x.current - x.current % std::max(x.other, Bits{1}) + wanted;
  case Op::Trunc:
    return (x.current & ~lowMask(resultWidth)) | wanted;
  case Op::BSwap:
    return reversed(wanted, x.width, kBitsPerByte);
  case Op::BitReverse:
    return reversed(wanted, x.width, 1);
  case Op::CtPop:
    return lowMask(static_cast<unsigned>(wanted % (x.width + 1)));
  case Op::Ctlz:
    return wanted < x.width ? (x.current | signBit(x.width)) >> wanted : 0;
  case Op::Cttz:
    return wanted < x.width ? (x.current | 1U) << wanted : 0;
  case Op::FNeg:
    return wanted ^ signBit(x.width);
  default:
    return wanted;
  }
}

Bits edgeOfBinary(Random &random, Op op, const Unknown &x) {
  const Bits limit = signBit(x.width) - random.below(2);
  const ir::SignedBits factor = asSigned(x.other, x.width);
  const Bits divisor = std::max(x.other, Bits{1});
  switch (op) {
  case Op::Add:
  case Op::UAddOverflow:
  case Op::UAddSat:
    return ~x.other;
  case Op::SAddOverflow:
  case Op::SAddSat:
    return limit - x.other;
  case Op::SSubOverflow:
  case Op::SSubSat:
    return x.side == 0 ? limit + x.other : x.other - limit;
  case Op::UMulOverflow:
    return lowMask(x.width) / divisor;
  case Op::Mul:
  case Op::SMulOverflow:
    return factor == 0 || factor == -1 ? limit
                                       : static_cast<Bits>(asSigned(limit, x.width) / factor);
  case Op::UDiv:
  case Op::SDiv:
  case Op::URem:
  case Op::SRem:
    return x.side == 0 ? random.pick({limit, lowMask(x.width), x.current}) / divisor * divisor
                       : x.other;
  default:
    return x.other;
  }
}

} // namespace lockstep::generators
