#include "backend/codegen/legalize/lower.h"
#include "backend/ir/related_ops.h"

#include <array>

namespace lockstep::codegen::legalizer {
namespace {

Value reduceLanes(Rewriter &out, Op step, Value start, Value vector, unsigned first, unsigned end) {
  Value result = start;
  for (unsigned index = first; index < end; ++index) {
    result = out.apply(step, result, lane(out, vector, index));
  }
  return result;
}

/// Combines the registers of a composite into one.
Value reduceRegisters(Rewriter &out, Op step, Value vector, size_t count) {
  const auto at = [&](unsigned index) {
    return out.isConstant(vector) ? out.part(vector, index) : out.notedParts(vector)[index];
  };
  Value result = at(0);
  for (unsigned index = 1; index < count; ++index) {
    result = out.apply(step, result, at(index));
  }
  return result;
}

/// Folds the upper half of the live lanes onto the lower, for as long as the target has the ops.
Value reduceRegister(Rewriter &out, Op step, Value vector) {
  const Type type = out.type(vector);
  unsigned live = type.lanes();
  const bool hasStep = out.wouldKeep({step, {type}, {vector, vector}});
  for (; hasStep && live > 1; live /= 2) {
    std::array<Bits, kRegisterBytes> picks{};
    for (unsigned index = 0; index < type.lanes(); ++index) {
      picks[index] = index ^ (live / 2);
    }
    const Value mask =
        out.body().constant(type.withElement(kI8), std::span(picks).first(type.lanes()));
    const Value swapped =
        out.placeIfTargetSelects(Op::Shuffle, {type}, std::array{vector, vector, mask}, {});
    if (!swapped) {
      break;
    }
    vector = out.apply(step, vector, swapped);
  }
  return reduceLanes(out, step, lane(out, vector, 0), vector, 1, live);
}

/// "All" and "any" need not tell the lanes of a mask apart.
Value reduceMask(Rewriter &out, Op step, Value mask) {
  const Value combined = reduceRegisters(out, step, mask, out.notedParts(mask).size());
  const ValueList words = toWords(out, combined);
  const Value word = out.apply(step, words[0], words[1]);
  return step == Op::And ? out.compare(Predicate::Eq, word, ~Bits{0})
                         : out.compare(Predicate::Ne, word, 0);
}

} // namespace

Value lowerReduction(Rewriter &out, const Instruction &instruction) {
  const Op step = ir::stepOfReduction(instruction.op);
  if (ir::shapeOf(instruction.op) == ir::Shape::OrderedReduce) {
    return reduceLanes(out, step, instruction.x(), instruction.y(), 0,
                       out.type(instruction.y()).lanes());
  }
  const Value vector = instruction.x();
  const Type type = out.type(vector);
  if (isInRegisters(out, vector) && (step == Op::And || step == Op::Or)) {
    return reduceMask(out, step, vector);
  }
  if (fillsRegisters(type) && !isLegal(type)) {
    const Value combined = reduceRegisters(out, step, vector, partsOf(type).count);
    return out.emit({instruction.op, instruction.types, {combined}}).first;
  }
  if (isLegal(type)) {
    return reduceRegister(out, step, vector);
  }
  return reduceLanes(out, step, lane(out, vector, 0), vector, 1, type.lanes());
}

} // namespace lockstep::codegen::legalizer
