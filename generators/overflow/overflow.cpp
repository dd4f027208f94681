#include "generators/overflow/overflow.h"

#include "backend/ir/op_table.h"
#include "generators/writer/branches.h"
#include "generators/writer/strands.h"

#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr unsigned kFunctions = 4;
constexpr unsigned kStrands = 4;

Op drawCheckedOp(Random &random) {
  std::vector<Op> ops;
  for (const ir::OpInfo &info : ir::kOpTable) {
    if (info.shape == ir::Shape::Overflow && info.isInstruction()) {
      ops.push_back(info.op);
    }
  }
  return random.pick(ops);
}

/// Feeds the flag into the next limb, as multi-word arithmetic does, and merges both flags.
void writeCarry(Scribe &scribe, Op op, ValuePair low) {
  const Type type = scribe.writer.typeOf(low.first);
  const Value high = scribe.expressions.apply(op, scribe.operands.variable(type));
  if (!high) {
    return;
  }
  const Value carry = scribe.operands.convert(low.second, type);
  if (const Value sum = scribe.expressions.write({op, {high, carry}})) {
    const ir::Body &body = scribe.writer.body();
    const Op merge = scribe.random.pick({Op::Or, Op::Or, Op::Xor, Op::And});
    scribe.expressions.write({merge, {body.second(high), body.second(sum)}});
  }
}

/// Picks a limit when the flag is set, as saturation does.
void writeFallback(Scribe &scribe, ValuePair checked) {
  Value onOverflow = scribe.operands.any(scribe.writer.typeOf(checked.first));
  Value otherwise = checked.first;
  if (scribe.random.oneIn(4)) {
    std::swap(onOverflow, otherwise);
  }
  scribe.expressions.write({Op::Select, {checked.second, onOverflow, otherwise}});
}

void consume(Scribe &scribe, Op op, ValuePair checked) {
  Random &random = scribe.random;
  const auto arm = [&] { scribe.expressions.steps(random.below(3)); };
  const bool isScalar = scribe.writer.typeOf(checked.second) == kI1;
  if (random.oneIn(4)) {
    checked.second = scribe.writer.emit(
        Op::Xor, checked.second, scribe.builder.integer(scribe.writer.typeOf(checked.second), 1));
    scribe.operands.add(checked.second);
  }
  // The machine's flags may or may not last from the op to its use.
  if (random.oneIn(2)) {
    scribe.expressions.steps(random.between(1, 2));
  } else if (random.oneIn(8)) {
    writeIf(scribe, scribe.expressions.comparison(scribe.operands.variable(kI32)), arm);
  }
  if (isScalar && random.oneIn(3)) {
    writeIf(scribe, checked.second, arm);
  } else if (random.oneIn(3)) {
    writeFallback(scribe, checked);
  } else if (random.oneIn(3)) {
    writeCarry(scribe, op, checked);
  }
}

void writeStrand(Scribe &scribe) {
  Random &random = scribe.random;
  scribe.expressions.steps(random.below(2));
  for (uint32_t count = random.pick({1U, 1U, 1U, 2U, 3U}); count > 0; --count) {
    const Op op = drawCheckedOp(random);
    const Value x = scribe.operands.variable(scribe.operands.anyType());
    if (const Value result = scribe.expressions.apply(op, x)) {
      consume(scribe, op, scribe.builder.results(result));
    }
  }
  scribe.expressions.steps(random.below(2));
}

void writeFunction(CaseWriter &owner, bool vectors) {
  Random &random = owner.random();
  Swarm swarm = drawSwarm(random, owner.dialect(),
                          {.integers = 1, .overflow = 2, .vectors = vectors ? 1U : 0U});
  if (random.oneIn(8)) {
    foldConstants(random, swarm);
  }
  Scribe scribe(owner, std::move(swarm));
  writeStrands(scribe, kStrands, [&] { writeStrand(scribe); });
}

} // namespace

Candidate makeOverflowCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  const bool vectors = random.oneIn(4) && owner.dialect().vectors;
  for (unsigned count = 0; count < kFunctions; ++count) {
    writeFunction(owner, vectors);
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
