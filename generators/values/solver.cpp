#include "generators/values/solver.h"

#include "backend/ir/bits.h"
#include "generators/values/inverses.h"
#include "generators/values/patterns.h"

#include <algorithm>

namespace lockstep::generators {
namespace {

using ir::lowMask;
using ir::Shape;

constexpr unsigned kMaxPathLength = 24;
constexpr unsigned kStoreSearchLength = 16;
/// How much likelier a goal is for deciding something.
constexpr unsigned kDecisionWeight = 6;

bool decides(Op op) {
  const Shape shape = ir::shapeOf(op);
  return shape == Shape::IntCompare || shape == Shape::FloatCompare || shape == Shape::Overflow ||
         shape == Shape::Switch || shape == Shape::CmpXchg;
}

/// The bits of a pointer are its place in its object, or its address if it has none.
Bits undoStep(const Unknown &x, Bits wanted, uint32_t scale) {
  if (x.side == 0) {
    return wanted - x.other * scale;
  }
  const auto distance = static_cast<int64_t>(wanted - x.other);
  return static_cast<Bits>(distance / std::max<int64_t>(scale, 1));
}

} // namespace

Solver::Solver(const ir::Body &body) : body_(body), dependsOnArgument_(body.valueCount()) {
  for (uint32_t index = 0; index < body.valueCount(); ++index) {
    const Value value{index};
    const Value stored = storedValue(value);
    const bool depends = std::ranges::any_of(
        body.operands(value), [&](Value operand) { return dependsOnArgument_[operand.index]; });
    dependsOnArgument_[index] = depends || (stored && dependsOnArgument_[stored.index]) ||
                                (body.op(value) == Op::Argument && !body.type(value).isPointer());
    if (!depends || !body.blockOf(value)) {
      continue;
    }
    if (decides(body.op(value))) {
      goals_.insert(goals_.end(), kDecisionWeight, value);
    } else if (ir::info(body.op(value)).isComputation() || body.op(value) == Op::AtomicRmw) {
      goals_.push_back(value);
    }
  }
}

Value Solver::storedValue(Value load) const {
  if (body_.op(load) != Op::Load || !body_.blockOf(load)) {
    return {};
  }
  Value earlier = body_.previous(load);
  for (unsigned left = kStoreSearchLength; earlier && left > 0; --left) {
    if (body_.op(earlier) == Op::Store && body_.operand(earlier, 1) == body_.operand(load, 0)) {
      const Value stored = body_.operand(earlier, 0);
      return body_.type(stored) == body_.type(load) ? stored : Value{};
    }
    earlier = body_.previous(earlier);
  }
  return {};
}

std::optional<unsigned> Solver::pickOperand(Random &random, Value instruction) const {
  const std::span<const Value> operands = body_.operands(instruction);
  const uint32_t start = operands.size() > 1 ? random.below(operands.size()) : 0;
  for (unsigned step = 0; step < operands.size(); ++step) {
    const auto side = static_cast<unsigned>((start + step) % operands.size());
    const bool isAccessed = body_.type(operands[side]).isPointer() &&
                            ir::info(body_.op(instruction)).has(ir::kReads | ir::kEffect);
    if (dependsOnArgument_[operands[side].index] && !isAccessed) {
      return side;
    }
  }
  return std::nullopt;
}

std::optional<Bits> Solver::laneOf(const Trace &trace, Value value, unsigned lane) const {
  if (lane >= body_.type(value).lanes()) {
    return std::nullopt;
  }
  if (body_.isConstant(value)) {
    return body_.lanes(value)[lane];
  }
  const oracle::Known &known = trace[value.index];
  return known.lanes.empty() ? std::nullopt : std::optional(known.lanes[lane].bits);
}

Bits Solver::edge(Random &random, const Trace &trace, Value goal, unsigned side,
                  unsigned lane) const {
  const std::span<const Value> operands = body_.operands(goal);
  const Type type = body_.type(operands[side]);
  const Op op = body_.op(goal);
  std::optional<Bits> found;
  if (op == Op::Switch) {
    found = laneOf(trace, random.pick(operands), 0);
  } else if (op == Op::CmpXchg || op == Op::AtomicRmw) {
    found = laneOf(trace, goal, 0);
  } else if (operands.size() == 2 && body_.type(operands[1 - side]) == type &&
             (decides(op) || random.oneIn(2))) {
    const Unknown x{side, type.bits(), laneOf(trace, operands[side], lane).value_or(0),
                    laneOf(trace, operands[1 - side], lane).value_or(0)};
    found = edgeOfBinary(random, op, x);
  }
  if (!found) {
    return specialPattern(random, type);
  }
  if (type.isFloat()) {
    return random.oneIn(2) ? *found : relatedPattern(random, type, *found);
  }
  return (*found + static_cast<Bits>(random.pick({0, 0, 1, -1}))) & lowMask(type.bits());
}

/// For the ops that only choose among values or lanes.
std::optional<Solver::Wish> Solver::undoMove(const Trace &trace, const Wish &wish) const {
  const std::span<const Value> operands = body_.operands(wish.value);
  const auto from = [&](Value value, Bits lane) {
    const bool exists = value && lane < body_.type(value).lanes();
    return exists ? std::optional(Wish{value, static_cast<unsigned>(lane), wish.bits})
                  : std::nullopt;
  };
  switch (body_.op(wish.value)) {
  case Op::Load:
    return from(storedValue(wish.value), wish.lane);
  case Op::Splat:
    return from(operands[0], 0);
  case Op::ExtractElement:
    return from(operands[0], laneOf(trace, operands[1], 0).value_or(0));
  case Op::InsertElement:
    return laneOf(trace, operands[2], 0) == wish.lane ? from(operands[1], 0)
                                                      : from(operands[0], wish.lane);
  case Op::Shuffle: {
    const Bits source = body_.lanes(operands[2])[wish.lane];
    const unsigned lanes = body_.type(operands[0]).lanes();
    return source < lanes ? from(operands[0], source) : from(operands[1], source - lanes);
  }
  case Op::Select: {
    const unsigned lane = body_.type(operands[0]).isVector() ? wish.lane : 0;
    return from(operands[laneOf(trace, operands[0], lane) == 0 ? 2 : 1], wish.lane);
  }
  default:
    return std::nullopt;
  }
}

std::optional<Solver::Wish> Solver::undo(Random &random, const Trace &trace,
                                         const Wish &wish) const {
  if (const std::optional<Wish> moved = undoMove(trace, wish)) {
    return moved;
  }
  const std::optional<unsigned> side = pickOperand(random, wish.value);
  if (!side || body_.op(wish.value) == Op::Second) {
    return std::nullopt;
  }
  const std::span<const Value> operands = body_.operands(wish.value);
  const Value operand = operands[*side];
  const Type type = body_.type(operand);
  const unsigned lane = std::min(wish.lane, type.lanes() - 1);
  const Value other = operands.size() == 2 ? operands[1 - *side] : operands.back();
  const Unknown x{*side, type.bits(), laneOf(trace, operand, lane).value_or(0),
                  laneOf(trace, other, lane).value_or(0)};
  const Bits bits =
      body_.op(wish.value) == Op::PtrAdd
          ? undoStep(x, wish.bits, body_.immediate(wish.value))
          : undoArithmetic(body_.op(wish.value), x, wish.bits, body_.type(wish.value).bits());
  return Wish{operand, lane, bits & lowMask(type.bits())};
}

bool Solver::aim(Random &random, const Trace &trace, std::span<oracle::Datum> arguments) const {
  if (goals_.empty()) {
    return false;
  }
  const Value goal = random.pick(goals_);
  const std::optional<unsigned> side = pickOperand(random, goal);
  if (!side) {
    return false;
  }
  const Value operand = body_.operand(goal, *side);
  bool changed = false;
  for (unsigned lane = 0; lane < body_.type(operand).lanes(); ++lane) {
    std::optional<Wish> wish = Wish{operand, lane, edge(random, trace, goal, *side, lane)};
    for (unsigned left = kMaxPathLength; wish && left > 0; --left) {
      if (body_.op(wish->value) == Op::Argument) {
        arguments[body_.immediate(wish->value)].lanes[wish->lane] = wish->bits;
        changed = true;
        break;
      }
      wish = undo(random, trace, *wish);
    }
  }
  return changed;
}

} // namespace lockstep::generators
