#pragma once

#include "oracle/reference/values/computation.h"

#include <bit>
#include <cstdint>
#include <optional>
#include <type_traits>

// The common ops on exact lanes, in the host's arithmetic on words of 64 or 128 bits. Whatever is
// poison, undefined or a NaN gives nothing, and is left to the general code.
namespace lockstep::oracle {

namespace word {

template <typename Word> inline constexpr unsigned kBits = sizeof(Word) * kBitsPerByte;
template <typename Word> using Signed = std::make_signed_t<Word>;

template <typename Word> constexpr Word wrap(Word bits, unsigned width) {
  return bits & (~Word{0} >> (kBits<Word> - width));
}

/// At the top of the word, a number overflows exactly where the word does.
template <typename Word> constexpr Word raised(Word bits, unsigned width) {
  return bits << (kBits<Word> - width);
}

template <typename Word> constexpr Signed<Word> toSigned(Word bits, unsigned width) {
  return static_cast<Signed<Word>>(raised(bits, width)) >> (kBits<Word> - width);
}

/// Of `add`, `sub` or `mul`, as signed or unsigned as `Number` is.
template <typename Number, typename Word>
bool overflows(Operation op, Word a, Word b, unsigned width) {
  const auto left = static_cast<Number>(raised(a, width));
  Number result = 0;
  if (op == Operation::Mul) {
    const Number right = std::is_signed_v<Number> ? toSigned(b, width) : b;
    return __builtin_mul_overflow(left, right, &result);
  }
  const auto right = static_cast<Number>(raised(b, width));
  return op == Operation::Add ? __builtin_add_overflow(left, right, &result)
                              : __builtin_sub_overflow(left, right, &result);
}

template <Operation kOp, typename Word>
std::optional<Word> wrapping(const Computation &computation, Word a, Word b, Word result) {
  const unsigned width = computation.width();
  if ((computation.has(kNuw) && overflows<Word>(kOp, a, b, width)) ||
      (computation.has(kNsw) && overflows<Signed<Word>>(kOp, a, b, width))) {
    return std::nullopt;
  }
  return wrap(result, width);
}

template <typename Word>
std::optional<Word> shift(const Computation &computation, Word a, Word amount) {
  const unsigned width = computation.width();
  if (amount >= width) {
    return std::nullopt;
  }
  if (computation.op == Operation::Shl) {
    const Word result = wrap<Word>(a << amount, width);
    const bool broken =
        (computation.has(kNuw) && result >> amount != a) ||
        (computation.has(kNsw) && toSigned(result, width) >> amount != toSigned(a, width));
    return broken ? std::nullopt : std::optional(result);
  }
  if (computation.has(kExact) && (a >> amount) << amount != a) {
    return std::nullopt;
  }
  return computation.op == Operation::LShr ? a >> amount
                                           : wrap<Word>(toSigned(a, width) >> amount, width);
}

template <typename Word>
std::optional<Word> divide(const Computation &computation, Word a, Word b) {
  const unsigned width = computation.width();
  const Signed<Word> divisor = toSigned(b, width);
  if (divisor == 0 || divisor == -1) {
    return std::nullopt;
  }
  const bool isSigned = computation.op == Operation::SDiv || computation.op == Operation::SRem;
  const Word quotient = isSigned ? static_cast<Word>(toSigned(a, width) / divisor) : a / b;
  const Word remainder = wrap<Word>(a - quotient * b, width);
  if (computation.op == Operation::URem || computation.op == Operation::SRem) {
    return remainder;
  }
  return computation.has(kExact) && remainder != 0 ? std::nullopt
                                                   : std::optional(wrap(quotient, width));
}

template <typename Word>
std::optional<Word> compare(const Computation &computation, Word a, Word b) {
  const Signed<Word> left = toSigned(a, computation.width());
  const Signed<Word> right = toSigned(b, computation.width());
  if (computation.has(kSameSign) && (left < 0) != (right < 0)) {
    return std::nullopt;
  }
  switch (computation.predicate) {
  case Predicate::Eq:
    return a == b;
  case Predicate::Ne:
    return a != b;
  case Predicate::Ult:
    return a < b;
  case Predicate::Ule:
    return a <= b;
  case Predicate::Ugt:
    return a > b;
  case Predicate::Uge:
    return a >= b;
  case Predicate::Slt:
    return left < right;
  case Predicate::Sle:
    return left <= right;
  case Predicate::Sgt:
    return left > right;
  default:
    return left >= right;
  }
}

template <typename Word> std::optional<Word> truncate(const Computation &computation, Word a) {
  const unsigned width = computation.result.bits();
  const Word result = wrap(a, width);
  const bool broken =
      (computation.has(kNuw) && result != a) ||
      (computation.has(kNsw) && toSigned(result, width) != toSigned(a, computation.width()));
  return broken ? std::nullopt : std::optional(result);
}

template <typename Word> std::optional<Word> countZeros(const Computation &computation, Word a) {
  const unsigned width = computation.width();
  if (a == 0) {
    return computation.has(kNonZero) ? std::nullopt : std::optional<Word>(width);
  }
  return computation.op == Operation::Ctlz ? std::countl_zero(raised(a, width))
                                           : std::countr_zero(a);
}

template <typename Word> std::optional<Word> magnitude(Word a, unsigned width) {
  const Word result = toSigned(a, width) < 0 ? wrap<Word>(-a, width) : a;
  return toSigned(result, width) < 0 ? std::nullopt : std::optional(result);
}

template <typename Word>
std::optional<Word> saturating(const Computation &computation, Word a, Word b) {
  const unsigned width = computation.width();
  const Operation op = computation.op == Operation::SSubSat ? Operation::Sub : Operation::Add;
  const Word all = wrap(~Word{0}, width);
  const bool isSigned = computation.op != Operation::UAddSat;
  if (isSigned ? overflows<Signed<Word>>(op, a, b, width) : overflows<Word>(op, a, b, width)) {
    const Word most = all >> 1U;
    const Word nearest = toSigned(a, width) < 0 ? most + 1 : most;
    return isSigned ? nearest : all;
  }
  return (op == Operation::Add ? a + b : a - b) & all;
}

template <typename Word>
Word funnel(Operation op, Word high, Word low, Word count, unsigned width) {
  const auto amount = static_cast<unsigned>(count < width ? count : count % width);
  if (amount == 0) {
    return op == Operation::FShl ? high : low;
  }
  const unsigned left = op == Operation::FShl ? amount : width - amount;
  return wrap<Word>(high << left | low >> (width - left), width);
}

/// Of an op that gives its overflow as a second result.
template <typename Word>
std::pair<Word, bool> checked(const Computation &computation, Word a, Word b) {
  const unsigned width = computation.width();
  const auto both = [&](Operation op, bool isSigned, Word result) {
    return std::pair(wrap(result, width), isSigned ? overflows<Signed<Word>>(op, a, b, width)
                                                   : overflows<Word>(op, a, b, width));
  };
  const Operation op = computation.op;
  if (op == Operation::SAddOverflow || op == Operation::UAddOverflow) {
    return both(Operation::Add, op == Operation::SAddOverflow, a + b);
  }
  if (op == Operation::SSubOverflow || op == Operation::USubOverflow) {
    return both(Operation::Sub, op == Operation::SSubOverflow, a - b);
  }
  return both(Operation::Mul, op == Operation::SMulOverflow, a * b);
}

/// Defined with the other float ops.
std::optional<uint64_t> onFloats(const Computation &computation, uint64_t a, uint64_t b);
std::optional<uint64_t> convert(const Computation &computation, uint64_t a);

} // namespace word

/// Whether `computeWord` may be asked: its operands' lanes fit the word and pair up.
template <typename Word> constexpr bool fitsWord(const Computation &computation) {
  const ValueType first = computation.operands[0];
  return computation.result.bits() <= word::kBits<Word> && first.bits() <= word::kBits<Word> &&
         first.lanes() == computation.result.lanes() && computation.math == 0 &&
         (sizeof(Word) == sizeof(uint64_t) || !first.isFloat());
}

/// It ignores the operands that the op does not have.
template <typename Word>
[[gnu::always_inline]] inline std::optional<Word> computeWord(const Computation &computation,
                                                              Word a, Word b, Word c = 0) {
  using word::toSigned;
  const unsigned width = computation.width();
  switch (computation.op) {
  case Operation::Add:
    return word::wrapping<Operation::Add>(computation, a, b, a + b);
  case Operation::Sub:
    return word::wrapping<Operation::Sub>(computation, a, b, a - b);
  case Operation::Mul:
    return word::wrapping<Operation::Mul>(computation, a, b, a * b);
  case Operation::UDiv:
  case Operation::SDiv:
  case Operation::URem:
  case Operation::SRem:
    return word::divide(computation, a, b);
  case Operation::And:
    return a & b;
  case Operation::Or:
    return computation.has(kDisjoint) && (a & b) != 0 ? std::nullopt : std::optional(a | b);
  case Operation::Xor:
    return a ^ b;
  case Operation::Shl:
  case Operation::LShr:
  case Operation::AShr:
    return word::shift(computation, a, b);
  case Operation::SMin:
    return toSigned(a, width) < toSigned(b, width) ? a : b;
  case Operation::SMax:
    return toSigned(a, width) > toSigned(b, width) ? a : b;
  case Operation::UMin:
    return a < b ? a : b;
  case Operation::UMax:
    return a > b ? a : b;
  case Operation::USubSat:
    return a > b ? a - b : 0;
  case Operation::UAddSat:
  case Operation::SAddSat:
  case Operation::SSubSat:
    return word::saturating(computation, a, b);
  case Operation::FShl:
  case Operation::FShr:
    return word::funnel(computation.op, a, b, c, width);
  case Operation::BSwap:
    return std::byteswap(word::raised(a, width));
  case Operation::ICmp:
    return word::compare(computation, a, b);
  case Operation::Trunc:
    return word::truncate(computation, a);
  case Operation::ZExt:
    return computation.has(kNonNeg) && toSigned(a, width) < 0 ? std::nullopt : std::optional(a);
  case Operation::SExt:
    return word::wrap<Word>(toSigned(a, width), computation.result.bits());
  case Operation::CtPop:
    return std::popcount(a);
  case Operation::Ctlz:
  case Operation::Cttz:
    return word::countZeros(computation, a);
  case Operation::Abs:
    return word::magnitude(a, width);
  case Operation::Bitcast:
  case Operation::Freeze:
  case Operation::Copy:
  case Operation::Pi:
    return a;
  case Operation::FNeg:
    return a ^ Word{1} << (width - 1);
  case Operation::FAbs:
    return word::wrap(a, width - 1);
  case Operation::CopySign:
    return word::wrap(a, width - 1) | (b & Word{1} << (width - 1));
  case Operation::SIToFP:
  case Operation::UIToFP:
  case Operation::FPToSI:
  case Operation::FPToUI:
  case Operation::FPToSISat:
  case Operation::FPToUISat:
    return sizeof(Word) == sizeof(uint64_t) ? word::convert(computation, static_cast<uint64_t>(a))
                                            : std::nullopt;
  case Operation::MinNum:
  case Operation::MaxNum:
  case Operation::Minimum:
  case Operation::Maximum:
  case Operation::Floor:
  case Operation::Ceil:
  case Operation::RoundToZero:
  case Operation::FAdd:
  case Operation::FSub:
  case Operation::FMul:
  case Operation::FDiv:
  case Operation::Sqrt:
  case Operation::FCmp:
  case Operation::FPExt:
  case Operation::FPTrunc:
    return word::onFloats(computation, static_cast<uint64_t>(a), static_cast<uint64_t>(b));
  default:
    return std::nullopt;
  }
}

} // namespace lockstep::oracle
