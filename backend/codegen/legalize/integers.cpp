#include "backend/codegen/legalize/lower.h"
#include "backend/ir/bits.h"

namespace lockstep::codegen::legalizer {
namespace {

/// Ones in the low `run` bits of every `2 * run`: 0x55.., 0x33.., 0x0f...
constexpr Bits alternating(unsigned run) { return ~Bits{0} / ((Bits{1} << run) + 1); }
constexpr Bits kOneInEveryByte = ~Bits{0} / ir::lowMask(kBitsPerByte);

Value pick(Rewriter &out, Predicate predicate, Value x, Value y) {
  return out.select(out.compare(predicate, x, y), x, y);
}

Value isNegative(Rewriter &out, Value x) { return out.compare(Predicate::Slt, x, 0); }

/// Whether the sign of `x` differs from both of the others.
Value signStandsAlone(Rewriter &out, Value x, Value one, Value other) {
  const Value fromOne = out.apply(Op::Xor, x, one);
  return isNegative(out, out.apply(Op::And, fromOne, out.apply(Op::Xor, x, other)));
}

Value saturateUnsigned(Rewriter &out, Op checked, Value x, Value y, Bits limit) {
  const auto [wrapped, overflows] = out.overflow(checked, x, y);
  return out.select(overflows, out.constant(out.type(x), limit), wrapped);
}

/// A result that has wrapped has the sign opposite to the true one.
Value saturateSigned(Rewriter &out, Op checked, Value x, Value y) {
  const Type type = out.type(x);
  const Bits minimum = ir::signBit(type.bits());
  const auto [wrapped, overflows] = out.overflow(checked, x, y);
  const Value limit = out.select(isNegative(out, wrapped), out.constant(type, minimum - 1),
                                 out.constant(type, minimum));
  return out.select(overflows, limit, wrapped);
}

Value lowRuns(Rewriter &out, Value x, unsigned run) {
  return out.apply(Op::And, x, alternating(run));
}

Value highRuns(Rewriter &out, Value x, unsigned run) {
  return lowRuns(out, out.apply(Op::LShr, x, run), run);
}

} // namespace

bool isExpandedAtEveryWidth(Op op) {
  return op == Op::SAddSat || op == Op::UAddSat || op == Op::SSubSat || op == Op::USubSat;
}

Results expandInteger(Rewriter &out, const Instruction &instruction) {
  const Value x = instruction.x();
  const Value y = instruction.y();
  switch (instruction.op) {
  case Op::SMin:
    return pick(out, Predicate::Slt, x, y);
  case Op::SMax:
    return pick(out, Predicate::Sgt, x, y);
  case Op::UMin:
    return pick(out, Predicate::Ult, x, y);
  case Op::UMax:
    return pick(out, Predicate::Ugt, x, y);
  case Op::Abs: {
    const Value negated = out.apply(Op::Sub, out.constant(out.type(x), 0), x);
    return out.select(isNegative(out, x), negated, x);
  }
  case Op::UAddOverflow: {
    const Value sum = out.apply(Op::Add, x, y);
    return {sum, out.compare(Predicate::Ult, sum, x)};
  }
  case Op::USubOverflow:
    return {out.apply(Op::Sub, x, y), out.compare(Predicate::Ult, x, y)};
  case Op::SAddOverflow: {
    const Value sum = out.apply(Op::Add, x, y);
    return {sum, signStandsAlone(out, sum, x, y)};
  }
  case Op::SSubOverflow: {
    const Value difference = out.apply(Op::Sub, x, y);
    return {difference, signStandsAlone(out, x, y, difference)};
  }
  case Op::UAddSat:
    return saturateUnsigned(out, Op::UAddOverflow, x, y, ~Bits{0});
  case Op::USubSat:
    return saturateUnsigned(out, Op::USubOverflow, x, y, 0);
  case Op::SAddSat:
    return saturateSigned(out, Op::SAddOverflow, x, y);
  case Op::SSubSat:
    return saturateSigned(out, Op::SSubOverflow, x, y);
  default:
    return {};
  }
}

/// Sums the bits of each pair, nibble and byte, then the bytes by one multiplication.
Value expandBitCount(Rewriter &out, Value x) {
  const Value pairs = out.apply(Op::Sub, x, highRuns(out, x, 1));
  const Value lowPairs = lowRuns(out, pairs, 2);
  const Value nibbles = out.apply(Op::Add, lowPairs, highRuns(out, pairs, 2));
  const Value bytes = lowRuns(out, out.apply(Op::Add, nibbles, out.apply(Op::LShr, nibbles, 4)), 4);
  const Value sums = out.apply(Op::Mul, bytes, kOneInEveryByte);
  return out.apply(Op::LShr, sums, out.type(x).bits() - kBitsPerByte);
}

Value expandBitReverse(Rewriter &out, Value x) {
  Value reversed = out.type(x) == kI8 ? x : out.apply(Op::BSwap, x);
  for (const unsigned run : {4U, 2U, 1U}) {
    const Value raised = out.apply(Op::Shl, lowRuns(out, reversed, run), run);
    reversed = out.apply(Op::Or, raised, highRuns(out, reversed, run));
  }
  return reversed;
}

} // namespace lockstep::codegen::legalizer
