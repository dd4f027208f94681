#include "generators/writer/atomics.h"

#include "backend/ir/bits.h"
#include "backend/ir/op_table.h"

#include <array>

namespace lockstep::generators {
namespace {

struct Cell {
  Value pointer;
  Type type;
};

Details drawDetails(Random &random, Op op, Type type) {
  return {.flags = random.oneIn(16) ? kVolatile : kNoFlags,
          .ordering = random.pick(ir::orderingsFor(op)),
          .failureOrdering =
              op == Op::CmpXchg ? random.pick(ir::failureOrderings()) : Ordering::None,
          .alignment = ir::naturalAlignment(type)};
}

Value load(Scribe &scribe, Cell cell) {
  const Details details = drawDetails(scribe.random, Op::AtomicLoad, cell.type);
  return scribe.builder.emit(Op::AtomicLoad, {cell.pointer}, details, cell.type);
}

Value compareExchange(Scribe &scribe, Cell cell, Value expected, Value replacement) {
  const Details details = drawDetails(scribe.random, Op::CmpXchg, cell.type);
  return scribe.builder.emit(Op::CmpXchg, {cell.pointer, expected, replacement}, details);
}

/// The op that computes the new value from the old, where a single one does.
Op plainOp(RmwOp rmw) {
  switch (rmw) {
  case RmwOp::Sub:
    return Op::Sub;
  case RmwOp::And:
  case RmwOp::Nand:
    return Op::And;
  case RmwOp::Or:
    return Op::Or;
  case RmwOp::Xor:
    return Op::Xor;
  default:
    return Op::Add;
  }
}

/// Machines have special forms for single bits.
Value drawOperand(Scribe &scribe, Type type) {
  if (type.isFloat() || !scribe.random.oneIn(8)) {
    return scribe.operands.any(type);
  }
  const Value position = scribe.operands.below(type, type.bits());
  return scribe.writer.emit(Op::Shl, scribe.builder.integer(type, 1), position);
}

void writeRmw(Scribe &scribe, Cell cell) {
  Random &random = scribe.random;
  Details details = drawDetails(random, Op::AtomicRmw, cell.type);
  do {
    details.rmw = random.pick(ir::rmwOps());
  } while (details.rmw != RmwOp::Xchg && ir::isFloatRmw(details.rmw) != cell.type.isFloat());
  const Value x = drawOperand(scribe, cell.type);
  const bool clears = details.rmw == RmwOp::And && random.oneIn(2);
  const Value operand = clears ? scribe.builder.bitNot(x) : x;
  const Value old = scribe.builder.emit(Op::AtomicRmw, {cell.pointer, operand}, details);
  if (random.oneIn(4)) {
    return;
  }
  scribe.operands.add(old);
  if (cell.type.isInteger() && random.oneIn(3)) {
    // The new value or the old bit, which the machine's own flags may stand in for.
    const Op op = random.oneIn(3) ? Op::And : plainOp(details.rmw);
    const Value derived = scribe.expressions.write({op, {old, x}});
    if (derived && !random.oneIn(4)) {
      scribe.expressions.comparison(derived);
    }
  }
}

void writeCompareExchange(Scribe &scribe, Cell cell) {
  Random &random = scribe.random;
  const Value expected = random.oneIn(4) ? load(scribe, cell) : scribe.operands.any(cell.type);
  if (random.oneIn(4)) {
    scribe.builder.store(scribe.operands.variable(cell.type), cell.pointer, {.isVolatile = true});
  }
  const Value old = compareExchange(scribe, cell, expected, scribe.operands.any(cell.type));
  if (random.oneIn(4)) {
    scribe.operands.add(scribe.writer.compare(Predicate::Eq, old, expected));
  } else if (!random.oneIn(8)) {
    scribe.operands.add(old);
  }
}

/// It starts from a guess, so it goes round once or twice.
void writeRetryLoop(Scribe &scribe, Cell cell) {
  Builder &builder = scribe.builder;
  const Value guess = scribe.random.oneIn(2) ? load(scribe, cell) : scribe.operands.any(cell.type);
  const Value operand = scribe.operands.any(cell.type);
  const Block before = builder.currentBlock();
  const Block retry = builder.createBlock();
  const Block done = builder.createBlock();
  builder.br(retry);
  builder.setBlock(retry);
  const Value expected = builder.phi(cell.type);
  const Op op = scribe.random.pick({Op::Add, Op::Mul, Op::Xor, Op::SMax, Op::USubSat});
  const Value replacement = builder.emit(op, {expected, operand});
  const ValuePair exchange = builder.results(compareExchange(scribe, cell, expected, replacement));
  builder.condBr(exchange.second, done, retry);
  scribe.writer.addIncoming(expected, guess, before);
  builder.addIncoming(expected, exchange.first, retry);
  builder.setBlock(done);
  scribe.observe(scribe.random.pick({expected, replacement, exchange.first}));
}

void writeLoad(Scribe &scribe, Cell cell) { scribe.operands.add(load(scribe, cell)); }

void writeStore(Scribe &scribe, Cell cell) {
  const Value x = scribe.operands.any(cell.type);
  scribe.builder.emit(Op::AtomicStore, {x, cell.pointer},
                      drawDetails(scribe.random, Op::AtomicStore, cell.type));
}

/// Compilers turn this into one instruction on memory.
void writeLoadThenStore(Scribe &scribe, Cell cell) {
  const Op op = cell.type.isFloat() ? Op::FAdd : plainOp(scribe.random.pick(ir::rmwOps()));
  if (const Value x = scribe.expressions.apply(op, load(scribe, cell))) {
    scribe.builder.emit(Op::AtomicStore, {x, cell.pointer},
                        drawDetails(scribe.random, Op::AtomicStore, cell.type));
  }
}

void writeFencedRmw(Scribe &scribe, Cell cell) {
  scribe.builder.fence(scribe.random.pick(ir::orderingsFor(Op::Fence)));
  writeRmw(scribe, cell);
}

constexpr std::array kForAnyType = {writeRmw,   writeRmw,       writeRmw,
                                    writeRmw,   writeRmw,       writeLoad,
                                    writeStore, writeFencedRmw, writeLoadThenStore};

} // namespace

void writeAtomic(Scribe &scribe, Value pointer, Type type) {
  Random &random = scribe.random;
  if (type.isInteger() && random.oneIn(4)) {
    (random.oneIn(4) ? writeRetryLoop : writeCompareExchange)(scribe, {pointer, type});
  } else {
    random.pick(kForAnyType)(scribe, {pointer, type});
  }
}

} // namespace lockstep::generators
