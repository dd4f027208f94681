#include "generators/single/single.h"

#include "backend/ir/op_table.h"
#include "generators/writer/strands.h"

#include <utility>
#include <vector>

// A code generator has a way of its own for each op at each kind of type, and the rare ones are
// tested least. Other generators favour common ops and types. This one favours none.
namespace lockstep::generators {
namespace {

constexpr unsigned kFunctions = 6;
constexpr unsigned kStrands = 12;
/// A compiler takes an odd vector apart, so one op on it is as much work as many.
constexpr unsigned kVectorStrands = 6;
constexpr unsigned kArguments = 4;

Type drawType(Random &random, const Dialect &dialect) {
  const bool isVector = dialect.vectors && random.oneIn(2);
  const Dialect spoken = isVector ? dialect.forVectors() : dialect;
  Type element = random.oneIn(3) ? drawFloat(random, spoken) : drawInteger(random, spoken);
  if (random.oneIn(isVector ? 8 : 16)) {
    element = kI1;
  }
  return isVector ? drawVector(random, spoken, element) : element;
}

std::vector<Op> opsFor(Type type, const Dialect &dialect) {
  std::vector<Op> ops;
  for (const ir::OpInfo &info : ir::kOpTable) {
    const bool makesVector = info.op == Op::Splat || info.op == Op::InsertElement;
    if (info.isInstruction() && takesAsChiefOperand(info.op, type) &&
        (dialect.vectors || !makesVector)) {
      ops.push_back(info.op);
    }
  }
  return ops;
}

/// Each brings out bits that the result's own type hides, or flags that the op has set.
void writeUse(Scribe &scribe, Value result) {
  const Type type = scribe.writer.typeOf(result);
  const Op op = type.isFloat() ? scribe.random.pick({Op::FPExt, Op::FCmp})
                               : scribe.random.pick({Op::ZExt, Op::SExt, Op::ICmp, Op::Select});
  scribe.expressions.apply(op, result);
}

void writeStrand(Scribe &scribe, Type type, Op op) {
  // A mask that was computed is held otherwise than one that was passed.
  const Value x = type.bits() == 1 && scribe.random.oneIn(2) ? scribe.expressions.condition(type)
                                                             : scribe.operands.variable(type);
  if (scribe.expressions.apply(op, x) && scribe.random.oneIn(4)) {
    writeUse(scribe, scribe.operands.inScope().back());
  }
}

void writeFunction(CaseWriter &owner) {
  Random &random = owner.random();
  const Type type = drawType(random, owner.dialect());
  Swarm swarm = drawSwarm(random, owner.dialect(),
                          {.overflow = 1, .floats = 1, .vectors = type.isVector() ? 1U : 0U});
  swarm.types.insert(swarm.types.end(), swarm.types.size(), type);
  swarm.maxArguments = kArguments;
  swarm.extraExports = 0;
  Scribe scribe(owner, std::move(swarm));
  std::vector<Op> ops = opsFor(type, owner.dialect());
  random.shuffle(ops);
  size_t next = 0;
  writeStrands(scribe, type.isVector() ? kVectorStrands : kStrands,
               [&] { writeStrand(scribe, type, ops[next++ % ops.size()]); });
}

} // namespace

Candidate makeSingleCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  for (unsigned count = 0; count < kFunctions; ++count) {
    writeFunction(owner);
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
