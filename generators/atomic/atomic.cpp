#include "generators/atomic/atomic.h"

#include "backend/ir/op_table.h"
#include "generators/writer/atomics.h"
#include "generators/writer/branches.h"
#include "generators/writer/pressure.h"
#include "generators/writer/strands.h"

#include <algorithm>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr unsigned kFunctions = 4;
constexpr unsigned kStrands = 4;
/// Room for a word around every cell, as some machines update the whole word.
constexpr uint16_t kCellBytes = 16;

Type drawCellType(Random &random, const Dialect &dialect, bool wide) {
  if (wide && random.oneIn(2)) {
    return kI128;
  }
  return random.oneIn(8) ? drawFloat(random, dialect) : random.pick({kI8, kI16, kI32, kI64});
}

Value drawCell(Scribe &scribe, GlobalId cells, Type type) {
  const uint32_t size = type.storeSize();
  if (scribe.random.oneIn(3)) {
    return scribe.writer.addArgument(kPtr, Domain::pointerInto(cells, kCellBytes, size));
  }
  const Value base = scribe.builder.address(cells);
  return scribe.random.oneIn(3)
             ? base
             : scribe.builder.ptrAdd(base, scribe.operands.below(kI64, kCellBytes / size), size);
}

/// A cell that holds pointers: they are exchanged, and then followed.
void writePointerCell(Scribe &scribe, GlobalId cells, Type type) {
  Builder &builder = scribe.builder;
  Random &random = scribe.random;
  const Value first = drawCell(scribe, cells, type);
  const Value second = drawCell(scribe, cells, type);
  const Value third = drawCell(scribe, cells, type);
  const Value cell = builder.address(scribe.writer.owner().addGlobal(kI64, 1, kI64.storeSize()));
  builder.atomicStore(first, cell, random.pick(ir::orderingsFor(Op::AtomicStore)));
  const Ordering ordering = random.pick(ir::orderingsFor(Op::CmpXchg));
  const Value old = random.oneIn(2)
                        ? builder.atomicRmw(RmwOp::Xchg, cell, second, ordering)
                        : builder.cmpXchg(cell, third, second, ordering, Ordering::Monotonic).first;
  writeAtomic(scribe, random.oneIn(2) ? old : builder.atomicLoad(kPtr, cell, Ordering::Acquire),
              type);
}

void writeOperations(Scribe &scribe, GlobalId cells, Type type) {
  Random &random = scribe.random;
  Value cell = drawCell(scribe, cells, type);
  if (!random.oneIn(4)) {
    scribe.builder.store(scribe.operands.variable(type), cell, {.isVolatile = random.oneIn(2)});
  }
  for (uint32_t count = random.pick({1U, 1U, 2U, 3U}); count > 0; --count) {
    scribe.expressions.steps(random.below(3) / 2);
    writeAtomic(scribe, cell, type);
    if (random.oneIn(8)) {
      writeIf(scribe, scribe.expressions.condition(), [&] { writeAtomic(scribe, cell, type); });
    }
    if (random.oneIn(4)) {
      scribe.operands.add(scribe.builder.load(type, cell));
    }
    // A NaN that was computed has no bits to be read at another type.
    if (count > 1 && type.isInteger() && random.oneIn(3)) {
      type = random.pick({kI8, kI16, kI32, kI64});
      cell = drawCell(scribe, cells, type);
    }
  }
}

/// It has cells of its own, so that no other strand overwrites what it got wrong.
void writeStrand(Scribe &scribe, Type type) {
  Random &random = scribe.random;
  const GlobalId cells =
      scribe.writer.owner().addGlobal(type, kCellBytes / type.storeSize(), kCellBytes);
  if (random.oneIn(32)) {
    writePointerCell(scribe, cells, type);
  } else if (random.oneIn(16)) {
    writeUnderPressure(scribe, [&] { writeOperations(scribe, cells, type); });
  } else {
    writeOperations(scribe, cells, type);
  }
  scribe.expressions.steps(random.below(2));
}

void writeFunction(CaseWriter &owner, bool wide) {
  Random &random = owner.random();
  const Type type = drawCellType(random, owner.dialect(), wide);
  Swarm swarm = drawSwarm(random, owner.dialect(), {.integers = 1});
  swarm.types.insert(swarm.types.end(), swarm.types.size(), type);
  swarm.dirtyLeaves = std::max(swarm.dirtyLeaves, random.pick({0U, 64U}));
  swarm.maxArguments += 1;
  Scribe scribe(owner, std::move(swarm));
  writeStrands(scribe, kStrands, [&] { writeStrand(scribe, type); });
}

} // namespace

Candidate makeAtomicCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  // Many targets need a library for these.
  const bool wide = owner.dialect().wideIntegers && random.oneIn(4);
  for (unsigned count = 0; count < kFunctions; ++count) {
    writeFunction(owner, wide);
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
