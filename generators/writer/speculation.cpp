#include "backend/ir/op_table.h"
#include "generators/writer/expressions.h"

#include <utility>

// Poison that does no harm: on the arm that is not chosen, or in a lane that is not used. A
// compiler that lets it out, or that trusts the flags that made it, is wrong.
namespace lockstep::generators {
namespace {

constexpr unsigned kRiskAttempts = 24;
constexpr unsigned kShelterAttempts = 8;

bool canMakePoison(Op op) {
  return ir::info(op).allowedFlags != kNoFlags || op == Op::Shuffle || op == Op::InsertElement ||
         op == Op::FPToSI || op == Op::FPToUI;
}

} // namespace

/// An op that may give poison, and up to two more that pass it on. It leaves none of them in scope.
Value Expressions::writeRisk(Value x) {
  const size_t scope = operands_.inScope().size();
  reckless_ = true;
  Value risk;
  uint32_t wanted = random_.pick({1U, 1U, 2U, 3U});
  for (unsigned attempt = 0; attempt < kRiskAttempts && wanted > 0; ++attempt) {
    const Op op = random_.pick(operands_.swarm().ops);
    // A select would compare the poison, and a division by it is undefined.
    const bool fits = op != Op::Select && !ir::info(op).has(ir::kMayTrap);
    if (const Value value =
            fits && (risk || canMakePoison(op)) ? apply(op, risk ? risk : x) : Value{}) {
      risk = value;
      --wanted;
    }
  }
  reckless_ = false;
  operands_.truncate(scope);
  return risk;
}

/// A use of `risk` that is defined on the anchors, or no value. `x` is what it was made from.
Value Expressions::shelter(Value risk, Value x) {
  const Type type = writer_.typeOf(risk);
  if (type.isVector() && !random_.oneIn(3)) {
    return apply(random_.pick({Op::ExtractElement, Op::Shuffle, Op::InsertElement}), risk);
  }
  const Type flagType = writer_.typeOf(x).withElement(kI1);
  const bool canAskX = flagType == kI1 || flagType == type.withElement(kI1);
  const Value flag = canAskX && !random_.oneIn(4) ? comparison(x) : condition();
  // With a constant, this is the `and` or the `or` that does not look at its second operand.
  Value other = type.bits() == 1 ? operands_.constant(type) : operands_.any(type);
  if (random_.oneIn(2)) {
    std::swap(risk, other);
  }
  return write({Op::Select, {flag, risk, other}});
}

Value Expressions::speculate(Value x) {
  const size_t scope = operands_.inScope().size();
  const FunctionWriter::Checkpoint start = writer_.checkpoint();
  const Value risk = writer_.isCertain(x) ? writeRisk(x) : Value{};
  const FunctionWriter::Checkpoint exposed = writer_.checkpoint();
  for (unsigned attempt = 0; risk && attempt < kShelterAttempts; ++attempt) {
    if (const Value value = shelter(risk, x); value && writer_.isCertain(value)) {
      return value;
    }
    writer_.rollBack(exposed);
    operands_.truncate(scope);
  }
  writer_.rollBack(start);
  return {};
}

} // namespace lockstep::generators
