#include "generators/kernel/indexes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr std::array kTrueFlagChances = {0U, 50U, 100U, 100U};

std::pair<int64_t, int64_t> boundsOf(Op op, const Index &x, const Index &y) {
  if (op == Op::Add) {
    return {x.low + y.low, x.high + y.high};
  }
  if (op == Op::Sub) {
    return {x.low - y.high, x.high - y.low};
  }
  return std::minmax({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high});
}

} // namespace

Indexes::Indexes(Scribe &scribe)
    : scribe_(scribe), builder_(scribe.builder), random_(scribe.random),
      flagChance_(random_.pick(kTrueFlagChances)) {}

Flags Indexes::promise(Flags truths) { return random_.percent(flagChance_) ? truths : kNoFlags; }

Index Indexes::constant(Type type, int64_t number) {
  return {builder_.integer(type, number), number, number};
}

Index Indexes::argument(Type type, int64_t low, int64_t high) {
  for (const Index &earlier : arguments_) {
    const bool isAlike =
        builder_.typeOf(earlier.value) == type && earlier.low == low && earlier.high == high;
    if (isAlike && !random_.oneIn(4)) {
      return earlier;
    }
  }
  const Value value = scribe_.writer.addArgument(type, Domain::countBetween(low, high));
  return arguments_.emplace_back(value, low, high);
}

Index Indexes::invariant(Type type, int64_t low, int64_t high) {
  return random_.oneIn(2) ? argument(type, low, high)
                          : constant(type, low + random_.below(high - low + 1));
}

Index Indexes::resize(const Index &index, Type type) {
  const unsigned bits = builder_.typeOf(index.value).bits();
  if (index.isConstant()) {
    return constant(type, index.low);
  }
  Value value = index.value;
  if (bits > type.bits()) {
    value = builder_.trunc(value, type, promise(index.low >= 0 ? ir::kWrapFlags : kNsw));
  } else if (bits < type.bits()) {
    value = index.low >= 0 && random_.oneIn(2) ? builder_.zext(value, type, promise(kNonNeg))
                                               : builder_.sext(value, type);
  }
  return {value, index.low, index.high};
}

Index Indexes::compute(Op op, Index x, Index y) {
  const Type type = Type::integer(
      std::max({builder_.typeOf(x.value).bits(), builder_.typeOf(y.value).bits(), kI32.bits()}));
  const auto [low, high] = boundsOf(op, x, y);
  if (low == high) {
    return constant(type, low);
  }
  x = resize(x, type);
  y = resize(y, type);
  const Flags flags = promise(std::min({x.low, y.low, low}) >= 0 ? ir::kWrapFlags : kNsw);
  const auto factor = static_cast<uint64_t>(y.low);
  if (op == Op::Mul && y.isConstant() && std::has_single_bit(factor) && random_.oneIn(2)) {
    const Value count = builder_.integer(type, std::countr_zero(factor));
    return {builder_.shl(x.value, count, flags), low, high};
  }
  return {builder_.emit(op, {x.value, y.value}, {.flags = flags}), low, high};
}

Index Indexes::compute(Op op, const Index &x, int64_t number) {
  const bool changesNothing = number == (op == Op::Mul ? 1 : 0);
  return changesNothing ? x : compute(op, x, constant(kI32, number));
}

Index Indexes::confine(Value value, uint32_t bound) {
  if (builder_.typeOf(value) != kI64) {
    value = scribe_.operands.convert(value, kI32);
  }
  return {scribe_.operands.keepBelow(value, bound), 0, bound - 1};
}

} // namespace lockstep::generators
