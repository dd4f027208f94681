#include "backend/builder/fold/fold.h"
#include "backend/ir/bits.h"
#include "backend/opt/copier.h"
#include "backend/opt/front_loop.h"
#include "backend/opt/passes.h"

#include <algorithm>

// Both ways of unrolling copy rounds in front of the loop, and leave its header in place. So all
// that is used after the loop is still defined where it was.
namespace lockstep::opt {
namespace {

/// A loop of a few rounds becomes straight code of at most this length.
constexpr size_t kMostRounds = 8;
constexpr size_t kLongestStraightened = 128;
/// How often that may lay bare another loop around it.
constexpr unsigned kDeepestNest = 3;

/// In a longer round, the counter and the test hardly matter.
constexpr size_t kLongestRepeated = 12;
constexpr unsigned kRepeats = 4;

/// Copies whole rounds, without their tests. `carried` goes from the values of the header's phis
/// before them to those after.
void copyRounds(Unit &unit, const CountedLoop &loop, size_t rounds, Value position,
                std::span<Value> carried) {
  const ir::Body &body = unit.body;
  const ScratchVector<Value> phis = phisOf(body, loop.header);
  Copier copier(unit, body);
  for (size_t round = 0; round < rounds; ++round) {
    for (size_t index = 0; index < phis.size(); ++index) {
      copier.map(phis[index], carried[index]);
    }
    for (const Value value : loop.round) {
      copier.copy(value, body.blockOf(position), position);
    }
    for (size_t index = 0; index < phis.size(); ++index) {
      carried[index] = copier[body.incoming(phis[index], loop.latch)];
    }
  }
}

/// How often the loop goes back to its header, if that is known and little.
std::optional<size_t> countRounds(const ir::Body &body, const CountedLoop &loop) {
  const Value start = body.incoming(loop.counter, loop.before);
  if (!body.isConstant(start) || !body.isConstant(loop.bound)) {
    return std::nullopt;
  }
  const unsigned width = body.type(loop.bound).bits();
  for (size_t rounds = 0; rounds <= kMostRounds; ++rounds) {
    const Bits tested = (body.bits(start) + rounds * loop.step + loop.offset) & ir::lowMask(width);
    if (!builder::compareIntegers(loop.predicate, width, tested, body.bits(loop.bound))) {
      return rounds;
    }
  }
  return std::nullopt;
}

bool straighten(Unit &unit, const CountedLoop &loop, ir::Replacements &replacements) {
  ir::Body &body = unit.body;
  const std::optional<size_t> rounds = countRounds(body, loop);
  if (!rounds || *rounds * loop.round.size() > kLongestStraightened) {
    return false;
  }
  const ScratchVector<Value> phis = phisOf(body, loop.header);
  ScratchVector<Value> carried;
  for (const Value phi : phis) {
    carried.push_back(body.incoming(phi, loop.before));
  }
  copyRounds(unit, loop, *rounds, body.firstNonPhi(loop.header), carried);
  for (size_t index = 0; index < phis.size(); ++index) {
    replacements.replace(phis[index], carried[index]);
  }
  unit.jumpStraightTo(body.last(loop.header), loop.exit);
  return true;
}

void repeat(Unit &unit, const CountedLoop &loop, FrontLoop &frontLoop) {
  const FrontLoop::Parts front = frontLoop.build();
  ScratchVector<Value> carried = front.phis;
  copyRounds(unit, loop, kRepeats, unit.body.last(front.rounds), carried);
  for (size_t index = 0; index < carried.size(); ++index) {
    unit.body.addIncoming(front.phis[index], carried[index], front.rounds);
  }
}

} // namespace

void unrollFully(Unit &unit) {
  bool changed = std::exchange(unit.mayHaveNewCountedLoops, false);
  for (unsigned depth = 0; depth < kDeepestNest && changed && unit.hasCycles(); ++depth) {
    changed = false;
    ir::Replacements replacements(unit.body);
    for (const Block header : unit.body.layout()) {
      const auto loop = countedLoopAt(unit, header, kLongestStraightened / 2);
      changed |= loop && straighten(unit, *loop, replacements);
    }
    if (changed) {
      replacements.apply();
      unit.forgetEdges();
      unit.removeUnreachableBlocks();
      unit.mergeStraightBlocks();
      unit.mayHaveNewFields = true;
    }
  }
}

/// Only in a loop within another, which is where a function's time goes if anywhere.
void unrollPartly(Unit &unit) {
  if (!unit.hasCycles()) {
    return;
  }
  ScratchVector<Block> headers = unit.loopHeaders();
  std::ranges::sort(unit.widenedLoops);
  std::erase_if(headers, [&](Block header) {
    return unit.loops().depth(header) == 1 || std::ranges::binary_search(unit.widenedLoops, header);
  });
  bool changed = false;
  for (const Block header : headers) {
    const auto loop = countedLoopAt(unit, header, kLongestRepeated);
    const auto isCall = [&](Value value) { return unit.body.op(value) == Op::Call; };
    if (!loop || std::ranges::any_of(loop->round, isCall)) {
      continue;
    }
    if (FrontLoop front(unit, *loop, kRepeats); front.isPossible()) {
      repeat(unit, *loop, front);
      changed = true;
    }
  }
  if (changed) {
    unit.forgetEdges();
  }
}

} // namespace lockstep::opt
