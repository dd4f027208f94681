#pragma once

#include "oracle/reference/computation.h"

#include <cstdint>
#include <optional>

// The common ops on exact scalars of up to 64 bits, in host arithmetic. Whatever is poison,
// undefined or a NaN gives nothing, and is left to the general code.
namespace lockstep::oracle {

namespace small {

inline constexpr unsigned kWordBits = 64;

constexpr uint64_t wrap(uint64_t bits, unsigned width) {
  return bits & (~uint64_t{0} >> (kWordBits - width));
}

constexpr int64_t toSigned(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (kWordBits - width)) >> (kWordBits - width);
}

/// `apply` works in 128 bits, where nothing overflows.
template <typename Apply>
std::optional<uint64_t> wrapping(const Computation &computation, uint64_t a, uint64_t b,
                                 Apply apply) {
  const unsigned width = computation.width();
  const uint64_t result = wrap(apply(a, b), width);
  if (computation.has(kNuw) && apply(Bits{a}, Bits{b}) != result) {
    return std::nullopt;
  }
  if (computation.has(kNsw) && apply(__int128{toSigned(a, width)}, __int128{toSigned(b, width)}) !=
                                   toSigned(result, width)) {
    return std::nullopt;
  }
  return result;
}

inline std::optional<uint64_t> shift(const Computation &computation, uint64_t a, uint64_t amount) {
  const unsigned width = computation.width();
  if (amount >= width) {
    return std::nullopt;
  }
  if (computation.op == Op::Shl) {
    const uint64_t result = wrap(a << amount, width);
    const bool broken =
        (computation.has(kNuw) && result >> amount != a) ||
        (computation.has(kNsw) && toSigned(result, width) >> amount != toSigned(a, width));
    return broken ? std::nullopt : std::optional(result);
  }
  if (computation.has(kExact) && (a >> amount) << amount != a) {
    return std::nullopt;
  }
  return computation.op == Op::LShr ? a >> amount : wrap(toSigned(a, width) >> amount, width);
}

inline std::optional<uint64_t> divide(const Computation &computation, uint64_t a, uint64_t b) {
  const unsigned width = computation.width();
  const int64_t divisor = toSigned(b, width);
  if (divisor == 0 || divisor == -1 || computation.has(kExact)) {
    return std::nullopt;
  }
  switch (computation.op) {
  case Op::UDiv:
    return a / b;
  case Op::URem:
    return a % b;
  case Op::SDiv:
    return wrap(toSigned(a, width) / divisor, width);
  default:
    return wrap(toSigned(a, width) % divisor, width);
  }
}

inline std::optional<uint64_t> compare(const Computation &computation, uint64_t a, uint64_t b) {
  const int64_t left = toSigned(a, computation.width());
  const int64_t right = toSigned(b, computation.width());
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

inline std::optional<uint64_t> truncate(const Computation &computation, uint64_t a) {
  const unsigned width = computation.result.bits();
  const uint64_t result = wrap(a, width);
  const bool broken =
      (computation.has(kNuw) && result != a) ||
      (computation.has(kNsw) && toSigned(result, width) != toSigned(a, computation.width()));
  return broken ? std::nullopt : std::optional(result);
}

/// Defined with the other float ops.
std::optional<uint64_t> onFloats(const Computation &computation, uint64_t a, uint64_t b);

} // namespace small

/// Whether `computeSmall` may be asked: scalars of up to 64 bits, and at most two of them.
constexpr bool isSmall(const Computation &computation) {
  const auto fits = [](Type type) { return type.isScalar() && type.bits() <= small::kWordBits; };
  return fits(computation.result) && fits(computation.operands[0]) &&
         computation.operands[2].isVoid();
}

/// An op with one operand ignores `b`.
[[gnu::always_inline]] inline std::optional<uint64_t> computeSmall(const Computation &computation,
                                                                   uint64_t a, uint64_t b) {
  using small::toSigned;
  const unsigned width = computation.width();
  switch (computation.op) {
  case Op::Add:
    return small::wrapping(computation, a, b, [](auto x, auto y) { return x + y; });
  case Op::Sub:
    return small::wrapping(computation, a, b, [](auto x, auto y) { return x - y; });
  case Op::Mul:
    return small::wrapping(computation, a, b, [](auto x, auto y) { return x * y; });
  case Op::UDiv:
  case Op::SDiv:
  case Op::URem:
  case Op::SRem:
    return small::divide(computation, a, b);
  case Op::And:
    return a & b;
  case Op::Or:
    return computation.has(kDisjoint) && (a & b) != 0 ? std::nullopt : std::optional(a | b);
  case Op::Xor:
    return a ^ b;
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return small::shift(computation, a, b);
  case Op::SMin:
    return toSigned(a, width) < toSigned(b, width) ? a : b;
  case Op::SMax:
    return toSigned(a, width) > toSigned(b, width) ? a : b;
  case Op::UMin:
    return a < b ? a : b;
  case Op::UMax:
    return a > b ? a : b;
  case Op::ICmp:
    return small::compare(computation, a, b);
  case Op::Trunc:
    return small::truncate(computation, a);
  case Op::ZExt:
    return computation.has(kNonNeg) && toSigned(a, width) < 0 ? std::nullopt : std::optional(a);
  case Op::SExt:
    return small::wrap(toSigned(a, width), computation.result.bits());
  case Op::FAdd:
  case Op::FSub:
  case Op::FMul:
  case Op::FDiv:
  case Op::FCmp:
    return small::onFloats(computation, a, b);
  default:
    return std::nullopt;
  }
}

} // namespace lockstep::oracle
