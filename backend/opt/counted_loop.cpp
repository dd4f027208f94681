#include "backend/opt/counted_loop.h"

#include "backend/opt/copier.h"

namespace lockstep::opt {
namespace {

/// Fills in the blocks. Returns which target of the header's branch stays in the loop.
std::optional<size_t> findBlocks(Unit &unit, CountedLoop &loop) {
  const ir::Body &body = unit.body;
  const Value phi = body.first(loop.header);
  const Value branch = body.last(loop.header);
  if (body.op(phi) != Op::Phi || body.targets(phi).size() != 2 || body.op(branch) != Op::CondBr) {
    return std::nullopt;
  }
  for (const size_t side : {0, 1}) {
    loop.latch = body.targets(branch)[side];
    loop.exit = body.targets(branch)[1 - side];
    const Value end = body.last(loop.latch);
    const bool leadsBack = loop.latch == loop.header ||
                           (body.op(end) == Op::Br && body.targets(end).front() == loop.header &&
                            body.op(body.first(loop.latch)) != Op::Phi &&
                            unit.cfg().predecessors(loop.latch).size() == 1);
    if (leadsBack && loop.exit != loop.latch) {
      loop.before = body.targets(phi)[body.targets(phi)[0] == loop.latch ? 1 : 0];
      return side;
    }
  }
  return std::nullopt;
}

bool findCounter(const ir::Body &body, CountedLoop &loop, size_t side) {
  const Value test = body.operand(body.last(loop.header), 0);
  if (body.op(test) != Op::ICmp) {
    return false;
  }
  const Predicate predicate = body.details(test).predicate;
  loop.predicate = side == 0 ? predicate : ir::inverted(predicate);
  loop.bound = body.operand(test, 1);
  Value tested = body.operand(test, 0);
  tested = body.op(tested) == Op::Trunc ? body.operand(tested, 0) : tested;
  loop.counter = body.op(tested) == Op::Add ? body.operand(tested, 0) : tested;

  if (body.op(loop.counter) != Op::Phi || body.blockOf(loop.counter) != loop.header ||
      loop.defines(body, loop.bound)) {
    return false;
  }
  const auto offset = tested == loop.counter ? 0 : constantAddedTo(body, tested, loop.counter);
  const auto step = constantAddedTo(body, body.incoming(loop.counter, loop.latch), loop.counter);
  loop.offset = offset.value_or(0);
  loop.step = step.value_or(0);
  return offset && step;
}

bool addToRound(const ir::Body &body, Block block, size_t longest, CountedLoop &loop) {
  for (Value value = body.firstNonPhi(block); value != body.last(block); value = body.next(value)) {
    if (loop.round.size() == longest || !isCopyable(body, value)) {
      return false;
    }
    loop.round.push_back(value);
  }
  return true;
}

} // namespace

std::optional<Bits> constantAddedTo(const ir::Body &body, Value sum, Value base) {
  const bool matches = body.op(sum) == Op::Add && body.operand(sum, 0) == base &&
                       body.isConstant(body.operand(sum, 1));
  return matches ? std::optional(body.bits(body.operand(sum, 1))) : std::nullopt;
}

ScratchVector<Value> phisOf(const ir::Body &body, Block block) {
  ScratchVector<Value> phis;
  for (Value phi = body.first(block); body.op(phi) == Op::Phi; phi = body.next(phi)) {
    phis.push_back(phi);
  }
  return phis;
}

std::optional<CountedLoop> countedLoopAt(Unit &unit, Block header, size_t longestRound) {
  CountedLoop loop{.header = header};
  const std::optional<size_t> side = findBlocks(unit, loop);
  if (!side || !findCounter(unit.body, loop, *side)) {
    return std::nullopt;
  }
  loop.round.reserve(longestRound);
  if (!addToRound(unit.body, header, longestRound, loop) ||
      (loop.latch != header && !addToRound(unit.body, loop.latch, longestRound, loop))) {
    return std::nullopt;
  }
  return loop;
}

} // namespace lockstep::opt
