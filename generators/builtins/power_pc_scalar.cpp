#include "generators/builtins/builtin.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace lockstep::generators::builtins {
namespace {

constexpr unsigned kQuadwordBytes = 16;
constexpr Type kMemory = Type::vector(kI8, kQuadwordBytes);
constexpr unsigned kDataClassMasks = 128;

/// (source, into, mask), with the immediate as the count.
Value lowerRotateAndInsert(const Use &use) {
  const Value rotated = use.b.bitAnd(use.b.rotl(use[0], use.integer(use.immediate)), use[2]);
  return use.b.bitOr(rotated, use.b.bitAnd(use[1], use.b.bitNot(use[2])));
}
Meaning rotateAndInsert(const Inputs &in) {
  const Bits rotated = shiftPairLeft(in.bits(0), in.bits(0), in.immediate, in.width());
  return in.bits(1) ^ ((rotated ^ in.bits(1)) & in.bits(2));
}

/// (source, count, mask)
Value lowerRotateAndMask(const Use &use) {
  return use.b.bitAnd(use.b.rotl(use[0], use[1]), use[2]);
}
Meaning rotateAndMask(const Inputs &in) {
  return shiftPairLeft(in.bits(0), in.bits(0), in.bits(1), in.width()) & in.bits(2);
}

Value lowerParity(const Use &use) {
  return use.b.resize(use.b.bitAnd(use.b.ctpop(use[0]), use.integer(1)), kI32, Extension::Zero);
}
Meaning parity(const Inputs &in) { return std::popcount(in.bits(0)) % 2; }

Value lowerCompareBytes(const Use &use) {
  const Type bytes = Type::vector(kI8, kI64.storeSize());
  const Value left = use.b.bitcast(use[0], bytes);
  const Value equal = use.b.icmp(Predicate::Eq, left, use.b.bitcast(use[1], bytes));
  return use.b.bitcast(use.b.sext(equal, bytes), kI64);
}
Meaning compareBytes(const Inputs &in) {
  Bits result = 0;
  for (unsigned shift = 0; shift < in.width(); shift += kBitsPerByte) {
    const Bits byte = ir::lowMask(kBitsPerByte) << shift;
    result |= (in.bits(0) & byte) == (in.bits(1) & byte) ? byte : 0;
  }
  return result;
}

Bits bigEndian(const Inputs &in, unsigned size) {
  Bits result = 0;
  for (unsigned index = 0; index < size; ++index) {
    result = result << kBitsPerByte | in.bits(0, index);
  }
  return result;
}

Value lowerLoadReversed(const Use &use) { return use.b.bswap(use.b.load(kI16, use.inMemory(0))); }
Meaning loadReversed(const Inputs &in) { return bigEndian(in, 2); }

// The next two move one byte more than the immediate says.
Value unusedBits(const Use &use) {
  return use.b.integer(kI128, (kQuadwordBytes - 1 - use.immediate) * kBitsPerByte);
}
Type movedType(const Use &use) { return Type::integer((use.immediate + 1) * kBitsPerByte); }

Value lowerLoadBytes(const Use &use) {
  const Value loaded = use.b.load(movedType(use), use.inMemory(0), {.alignment = 1});
  const Value swapped = use.b.bswap(use.b.resize(loaded, kI128, Extension::Zero));
  return use.b.lshr(swapped, unusedBits(use));
}
Meaning loadBytes(const Inputs &in) { return bigEndian(in, in.immediate + 1); }

/// (memory, value). The result is the memory afterwards.
Value lowerStoreBytes(const Use &use) {
  const Value memory = use.inMemory(0);
  const Value swapped = use.b.bswap(use.b.shl(use[1], unusedBits(use)));
  use.b.store(use.b.resize(swapped, movedType(use), Extension::Zero), memory, {.alignment = 1});
  return use.b.load(kMemory, memory);
}
Meaning storeBytes(const Inputs &in) {
  return in.lane > in.immediate ? in.bits(0)
                                : in.bits(1) >> ((in.immediate - in.lane) * kBitsPerByte);
}

/// From bit 0 of the immediate up: -subnormal, +subnormal, -0, +0, -infinity, +infinity, NaN.
Value lowerTestDataClass(const Use &use) {
  Builder &b = use.b;
  const Type word = Type::integer(use.type().bits());
  const Value bits = b.bitcast(use[0], word);
  const Value magnitude = b.bitAnd(bits, b.constant(word, ir::lowMask(word.bits() - 1)));
  const Value infinity = b.constant(word, ir::infinityBits(use.type()));
  const Value belowOne = b.add(magnitude, b.integer(word, -1));
  const std::array kinds{
      b.icmp(Predicate::Ult, belowOne, b.constant(word, ir::lowMask(ir::mantissaBits(use.type())))),
      b.icmp(Predicate::Eq, magnitude, b.integer(word, 0)),
      b.icmp(Predicate::Eq, magnitude, infinity)};
  const std::array signs{b.icmp(Predicate::Slt, bits, b.integer(word, 0)),
                         b.icmp(Predicate::Sge, bits, b.integer(word, 0))};
  Value matches = b.boolean(false);
  unsigned wanted = use.immediate;
  for (const Value kind : kinds) {
    for (const Value sign : signs) {
      matches = wanted % 2 != 0 ? b.bitOr(matches, b.bitAnd(kind, sign)) : matches;
      wanted /= 2;
    }
  }
  return b.zext(
      wanted != 0 ? b.bitOr(matches, b.icmp(Predicate::Ugt, magnitude, infinity)) : matches, kI32);
}
Meaning testDataClass(const Inputs &in) {
  const double x = in.real(0);
  const int found = in.type() == kF32 ? std::fpclassify(static_cast<float>(x)) : std::fpclassify(x);
  const std::array classes{FP_SUBNORMAL, FP_ZERO, FP_INFINITE, FP_NAN, FP_NORMAL};
  const auto position = static_cast<unsigned>(std::ranges::find(classes, found) - classes.begin());
  const bool positive = found != FP_NAN && !std::signbit(x);
  return in.immediate >> (2 * position + (positive ? 1 : 0)) & 1U;
}

Value lowerDivide(const Use &use) { return use.b.fdiv(use[0], use[1]); }
Meaning divide(const Inputs &in) { return in.pattern(in.real(0) / in.real(1)); }

/// A later operand replaces the best so far only if it compares beyond it, which no NaN does.
template <bool Greatest> Value lowerChain(const Use &use) {
  Value best = use[0];
  for (const Value next : use.operands.subspan(1)) {
    best = use.b.select(use.b.fcmp(Greatest ? Predicate::FOgt : Predicate::FOlt, next, best), next,
                        best);
  }
  return best;
}
template <bool Greatest> Meaning chain(const Inputs &in) {
  size_t best = 0;
  for (size_t next = 1; next < in.operands.size(); ++next) {
    if (Greatest ? in.real(next) > in.real(best) : in.real(next) < in.real(best)) {
      best = next;
    }
  }
  return in.bits(best);
}

} // namespace

std::vector<Builtin> powerPcScalarBuiltins() {
  return {
      {"ppc.rlwimi", sameTypes({kI32}, 3), lowerRotateAndInsert, rotateAndInsert, kI32.bits()},
      {"ppc.rldimi", sameTypes({kI64}, 3), lowerRotateAndInsert, rotateAndInsert, kI64.bits()},
      {"ppc.rlwnm", sameTypes({kI32}, 3), lowerRotateAndMask, rotateAndMask},
      {"ppc.rdlam", sameTypes({kI64}, 3), lowerRotateAndMask, rotateAndMask},
      {"ppc.poppar4", {{kI32, {kI32}}}, lowerParity, parity},
      {"ppc.poppar8", {{kI32, {kI64}}}, lowerParity, parity},
      {"ppc.cmpb", sameTypes({kI64}, 2), lowerCompareBytes, compareBytes},
      {"ppc.load2r", {{kI16, {Type::vector(kI8, 2)}}}, lowerLoadReversed, loadReversed},
      {"ppc.ldrmb", {{kI128, {kMemory}}}, lowerLoadBytes, loadBytes, kQuadwordBytes},
      {"ppc.strmb", {{kMemory, {kMemory, kI128}}}, lowerStoreBytes, storeBytes, kQuadwordBytes},
      {"ppc.test_data_class",
       {{kI32, {kF32}}, {kI32, {kF64}}},
       lowerTestDataClass,
       testDataClass,
       kDataClassMasks},
      {"ppc.swdivs", sameTypes({kF32}, 2), lowerDivide, divide},
      {"ppc.swdiv", sameTypes({kF64}, 2), lowerDivide, divide},
      {"ppc.maxfs", sameTypes({kF32}, 3), lowerChain<true>, chain<true>},
      {"ppc.maxfl", sameTypes({kF64}, 3), lowerChain<true>, chain<true>},
      {"ppc.minfs", sameTypes({kF32}, 3), lowerChain<false>, chain<false>},
      {"ppc.minfl", sameTypes({kF64}, 3), lowerChain<false>, chain<false>},
  };
}

} // namespace lockstep::generators::builtins
