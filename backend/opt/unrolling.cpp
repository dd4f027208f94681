#include "backend/builder/fold/fold.h"
#include "backend/ir/bits.h"
#include "backend/opt/copier.h"
#include "backend/opt/counted_loop.h"
#include "backend/opt/passes.h"

#include <algorithm>
#include <array>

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

ScratchVector<Value> phisOf(const ir::Body &body, Block block) {
  ScratchVector<Value> phis;
  for (Value phi = body.first(block); body.op(phi) == Op::Phi; phi = body.next(phi)) {
    phis.push_back(phi);
  }
  return phis;
}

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

/// Puts a loop in front that does several rounds for each test, while that many are left.
class Repeater {
public:
  Repeater(Unit &unit, const CountedLoop &loop)
      : unit_(unit), body_(unit.body), loop_(loop), type_(body_.type(loop.bound)),
        step_(ir::asSigned(loop.step, type_.bits())),
        reach_(ir::asSigned(loop.offset, type_.bits()) + (kRepeats - 1) * step_) {}

  bool isPossible() const {
    constexpr ir::SignedBits kFarthest = 1 << 20;
    const bool goesOneWay = loop_.offset == 0 || loop_.offset == loop_.step;
    return (type_ == kI32 || type_ == kI64) && goesOneWay && reach_ > -kFarthest &&
           reach_ < kFarthest && step_ != 0 && approachesBound() &&
           body_.op(body_.last(loop_.before)) != Op::IndirectBr;
  }

  void run() {
    const Block test = body_.createBlock();
    const Block rounds = body_.createBlock();
    const Value entering = body_.last(loop_.before);
    for (size_t index = 0; index < body_.targets(entering).size(); ++index) {
      if (body_.targets(entering)[index] == loop_.header) {
        body_.setTarget(entering, index, test);
      }
    }
    Value counter;
    ScratchVector<Value> phis;
    for (const Value original : phisOf(body_, loop_.header)) {
      const size_t way = body_.targets(original)[0] == loop_.before ? 0 : 1;
      const Value phi = phis.emplace_back(unit_.addPhi(test, body_.type(original)));
      body_.addIncoming(phi, body_.operand(original, way), loop_.before);
      body_.setOperand(original, way, phi);
      body_.setTarget(original, way, test);
      counter = original == loop_.counter ? phi : counter;
    }
    unit_.addJump(test, rounds);
    const Value branch = body_.last(test);
    if (body_.type(counter) != type_) {
      counter = unit_.addBefore(branch, Op::Trunc, type_, {counter});
    }
    const Value goesOn = unit_.addBefore(branch, Op::ICmp, kI1, {counter, limitBefore(entering)},
                                         {.predicate = strictOrder()});
    unit_.turnInto(branch, Op::CondBr, {goesOn});
    body_.setTargets(branch, std::array{rounds, loop_.header});

    unit_.addJump(rounds, test);
    ScratchVector<Value> carried = phis;
    copyRounds(unit_, loop_, kRepeats, body_.last(rounds), carried);
    for (size_t index = 0; index < phis.size(); ++index) {
      body_.addIncoming(phis[index], carried[index], rounds);
    }
  }

private:
  bool isSigned() const { return ir::isSigned(loop_.predicate); }

  /// In which the counter has not yet reached the bound.
  Predicate strictOrder() const {
    const Predicate less = isSigned() ? Predicate::Slt : Predicate::Ult;
    return step_ > 0 ? less : ir::swapped(less);
  }

  /// Whether that order implies the loop's own test.
  bool approachesBound() const {
    return loop_.predicate == Predicate::Ne || loop_.predicate == strictOrder() ||
           loop_.predicate == ir::inverted(ir::swapped(strictOrder()));
  }

  /// `bound - reach`, but never beyond the end of the type, which no counter precedes.
  Value limitBefore(Value position) {
    const Bits least = isSigned() ? ir::signBit(type_.bits()) : 0;
    const Bits end = step_ > 0 ? least : least - 1;
    const Op atLeast = isSigned() ? Op::SMax : Op::UMax;
    const Op atMost = isSigned() ? Op::SMin : Op::UMin;
    const Value clamped = unit_.addBefore(position, step_ > 0 ? atLeast : atMost, type_,
                                          {loop_.bound, body_.constant(type_, end + reach_)});
    return unit_.addBefore(position, Op::Add, type_, {clamped, body_.constant(type_, -reach_)});
  }

  Unit &unit_;
  ir::Body &body_;
  const CountedLoop &loop_;
  Type type_;
  ir::SignedBits step_;
  /// From the counter to what the last of the repeated rounds would test.
  ir::SignedBits reach_;
};

} // namespace

void unrollFully(Unit &unit) {
  bool changed = true;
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
  ScratchVector<Block> headers;
  for (const Block block : unit.body.layout()) {
    if (unit.loops().loopOf(block) == block && unit.loops().depth(block) > 1) {
      headers.push_back(block);
    }
  }
  bool changed = false;
  for (const Block header : headers) {
    const auto loop = countedLoopAt(unit, header, kLongestRepeated);
    const auto isCall = [&](Value value) { return unit.body.op(value) == Op::Call; };
    if (!loop || std::ranges::any_of(loop->round, isCall)) {
      continue;
    }
    if (Repeater repeater(unit, *loop); repeater.isPossible()) {
      repeater.run();
      changed = true;
    }
  }
  if (changed) {
    unit.forgetEdges();
  }
}

} // namespace lockstep::opt
