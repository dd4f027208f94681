#include "generators/mutate/edits.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "backend/ir/typing.h"
#include "generators/edit/retype.h"
#include "generators/edit/walk.h"
#include "generators/mutate/uses.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <vector>

namespace lockstep::generators {
namespace {

using ir::Body;
using ir::Shape;
using oracle::Case;

/// What stands before a phi is not what it may use.
bool isPlainUse(const Use &use) { return use.body->op(use.user) != Op::Phi; }

Bits nearbyPattern(Bits bits, unsigned width, Random &random) {
  const Bits oneBit = Bits{1} << random.below(width);
  const Bits chosen =
      random.pick({bits + 1, bits - 1, ~bits, -bits, bits << 1U, bits >> 1U, bits ^ oneBit, oneBit,
                   oneBit - 1, Bits{0}, ~Bits{0}, ir::signBit(width), Bits{width - 1}});
  return chosen & ir::lowMask(width);
}

/// An argument, a result from earlier in the block, or a constant. A pointer is only ever wanted in
/// place of the operand.
Value pickStandIn(const Use &use, Type type, const Module &module, Random &random) {
  Body &body = *use.body;
  std::vector<Value> values;
  const std::vector<Param> &params = module.signature(use.function).params;
  values.reserve(params.size());
  for (uint32_t index = 0; index < params.size(); ++index) {
    values.push_back(body.argument(index, params[index].type));
  }
  for (Value before = body.previous(use.user); before; before = body.previous(before)) {
    std::ranges::copy(resultsOf(body, before), std::back_inserter(values));
  }
  std::erase_if(values, [&](Value value) { return body.type(value) != type; });
  if (!type.isPointer() && (values.empty() || random.oneIn(3))) {
    return body.constant(type, nearbyPattern(0, type.bits(), random));
  }
  return values.empty() ? use.value() : random.pick(values);
}

template <typename Filter> Op pickOp(Random &random, const Filter &isWanted) {
  std::vector<Op> ops;
  for (const ir::OpInfo &info : ir::kOpTable) {
    if (info.isInstruction() && isWanted(info.shape)) {
      ops.push_back(info.op);
    }
  }
  return random.pick(ops);
}

void changeOp(Case &subject, Random &random) {
  const auto computes = [](const Use &use) {
    return ir::info(use.body->op(use.user)).isComputation();
  };
  if (const std::optional<Use> use = pickUse(subject, random, computes)) {
    const Shape own = ir::shapeOf(use->body->op(use->user));
    const Op op = pickOp(random, [&](Shape shape) { return shape == own; });
    Details details = use->body->details(use->user);
    details.flags &= ir::info(op).allowedFlags;
    use->body->setOp(use->user, op);
    use->body->setDetails(use->user, details);
  }
}

void changeDetails(Case &subject, Random &random) {
  const std::optional<Use> use = pickUse(subject, random);
  if (!use) {
    return;
  }
  const Op op = use->body->op(use->user);
  Details details = use->body->details(use->user);
  details.flags ^= ir::info(op).allowedFlags & static_cast<Flags>(random.next());
  if (details.predicate != Predicate::None) {
    details.predicate =
        random.pick(op == Op::ICmp ? ir::integerPredicates() : ir::floatPredicates());
  }
  if (details.rmw != RmwOp::None) {
    details.rmw = random.pick(ir::rmwOps());
  }
  if (details.ordering != Ordering::None) {
    details.ordering = random.pick(ir::orderingsFor(op));
  }
  use->body->setDetails(use->user, details);
}

void changeConstant(Case &subject, Random &random) {
  const auto isNumber = [](const Use &use) {
    return use.body->isConstant(use.value()) && !use.type().isPointer();
  };
  if (const std::optional<Use> use = pickUse(subject, random, isNumber)) {
    const std::span<const Bits> old = use->body->lanes(use->value());
    std::vector<Bits> lanes(old.begin(), old.end());
    Bits &lane = lanes[random.below(lanes.size())];
    lane = nearbyPattern(lane, use->type().bits(), random);
    use->set(use->body->constant(use->type(), lanes));
  }
}

void swapOperands(Case &subject, Random &random) {
  const auto followsItsLike = [](const Use &use) {
    return use.index > 0 &&
           use.body->type(use.body->operand(use.user, use.index - 1)) == use.type();
  };
  if (const std::optional<Use> use = pickUse(subject, random, followsItsLike)) {
    const Value other = use->body->operand(use->user, use->index - 1);
    use->body->setOperand(use->user, use->index - 1, use->value());
    use->set(other);
  }
}

void replaceOperand(Case &subject, Random &random) {
  if (const std::optional<Use> use = pickUse(subject, random, isPlainUse)) {
    use->set(pickStandIn(*use, use->type(), subject.module, random));
  }
}

/// Passes an operand through a new op that keeps its type.
void insertOp(Case &subject, Random &random) {
  const auto isNumber = [](const Use &use) { return isPlainUse(use) && !use.type().isPointer(); };
  const std::optional<Use> use = pickUse(subject, random, isNumber);
  if (!use) {
    return;
  }
  constexpr std::array kOnIntegers = {Shape::IntUnary, Shape::IntBinary, Shape::IntTernary};
  constexpr std::array kOnFloats = {Shape::FloatUnary, Shape::FloatBinary, Shape::FloatTernary};
  const auto &shapes = use->type().isFloat() ? kOnFloats : kOnIntegers;
  const Op op = pickOp(random, [&](Shape shape) { return std::ranges::count(shapes, shape) != 0; });
  std::vector<Value> operands{use->value()};
  while (operands.size() < ir::operandCount(ir::shapeOf(op))) {
    operands.push_back(pickStandIn(*use, use->type(), subject.module, random));
  }
  random.shuffle(operands);
  const Value inserted = use->body->create(op, {use->type()}, operands);
  use->body->insertBefore(use->user, inserted);
  use->set(inserted);
}

/// Lets one of an instruction's operands stand for its result.
void removeOp(Case &subject, Random &random) {
  const auto canStandForIt = [](const Use &use) {
    return isPlainUse(use) && use.body->resultTypes(use.user) == ir::ResultTypes{use.type()};
  };
  if (const std::optional<Use> use = pickUse(subject, random, canStandForIt)) {
    std::vector<Value> replacements(use->body->valueCount());
    replacements[use->user.index] = use->value();
    use->body->remove(use->user);
    use->body->replaceUses(replacements);
  }
}

void changeWidth(Case &subject, Random &random) {
  const auto isInteger = [](const Use &use) {
    return use.type().isInteger() && use.type().bits() > 1;
  };
  const std::optional<Use> use = pickUse(subject, random, isInteger);
  if (!use) {
    return;
  }
  const unsigned bits =
      random.oneIn(2) ? random.between(2, kMaxIntegerBits) : random.pick({8U, 16U, 32U, 64U, 128U});
  const Retyping retyping{.fromElement = use->type().element(), .toElement = Type::integer(bits)};
  subject.module = retype(subject.module, retyping, Carry::Landmark);
  for (oracle::Call &call : subject.calls) {
    for (oracle::Datum &argument : call.arguments) {
      argument = retyping.apply(argument, Carry::Landmark);
    }
  }
}

/// The old call stays too, until the case has many.
void varyCall(Case &subject, Random &random) {
  constexpr size_t kMostCalls = 32;
  const size_t position = random.below(subject.calls.size());
  oracle::Call call = subject.calls[position];
  if (call.arguments.empty()) {
    return;
  }
  oracle::Datum &argument = call.arguments[random.below(call.arguments.size())];
  if (!argument.type.isPointer()) {
    Bits &lane = argument.lanes[random.below(argument.lanes.size())];
    lane = nearbyPattern(lane, argument.type.bits(), random);
  }
  if (subject.calls.size() < kMostCalls && call.race == 0) {
    subject.calls.push_back(std::move(call));
  } else {
    subject.calls[position] = std::move(call);
  }
}

/// Copies a donor's expression to just before a use.
class Graft {
public:
  Graft(const Body &donor, const Use &use, const Module &host, Random &random)
      : donor_(donor), use_(use), host_(host), random_(random) {}

  static bool canCopy(const Body &donor, Value value) {
    const Value definition = donor.definition(value);
    const auto isPointer = [&](Value operand) { return donor.type(operand).isPointer(); };
    return ir::info(donor.op(definition)).isComputation() && !isPointer(value) &&
           std::ranges::none_of(donor.operands(definition), isPointer);
  }

  Value copy(Value value, unsigned depth) {
    if (const auto found = copies_.find(value.index); found != copies_.end()) {
      return found->second;
    }
    const Value copied =
        depth > 0 && canCopy(donor_, value) ? copyInstruction(value, depth) : leafFor(value);
    copies_.emplace(value.index, copied);
    return copied;
  }

private:
  Value copyInstruction(Value value, unsigned depth) {
    const Value definition = donor_.definition(value);
    std::vector<Value> operands;
    for (const Value operand : donor_.operands(definition)) {
      operands.push_back(copy(operand, depth - 1));
    }
    Body &body = *use_.body;
    const Value copied = body.create(donor_.op(definition), donor_.resultTypes(definition),
                                     operands, donor_.details(definition));
    body.insertBefore(use_.user, copied);
    return value == definition ? copied : body.second(copied);
  }

  /// The first input that can be is the old operand, so that the host's own expression lives on.
  Value leafFor(Value value) {
    const Type type = donor_.type(value);
    if (donor_.isConstant(value)) {
      return use_.body->constant(type, donor_.lanes(value));
    }
    if (type == use_.type() && !std::exchange(usedOperand_, true)) {
      return use_.value();
    }
    return pickStandIn(use_, type, host_, random_);
  }

  const Body &donor_;
  const Use &use_;
  const Module &host_;
  Random &random_;
  std::map<uint32_t, Value> copies_;
  bool usedOperand_ = false;
};

constexpr auto kEdits =
    std::to_array<Edit>({changeOp, changeDetails, changeConstant, swapOperands, replaceOperand,
                         insertOp, removeOp, changeWidth, varyCall});

} // namespace

std::span<const Edit> allEdits() { return kEdits; }

void graft(Case &subject, const Module &donor, Random &random) {
  constexpr unsigned kMostDepth = 4;
  std::vector<Site> roots = instructionsOf(donor);
  std::erase_if(roots,
                [&](Site site) { return !Graft::canCopy(donor.body(site.function), site.value); });
  if (roots.empty()) {
    return;
  }
  const auto [function, root] = random.pick(roots);
  const Body &source = donor.body(function);
  const auto fits = [&](const Use &use) {
    return isPlainUse(use) && use.type() == source.type(root);
  };
  if (const std::optional<Use> use = pickUse(subject, random, fits)) {
    use->set(Graft(source, *use, subject.module, random).copy(root, random.between(1, kMostDepth)));
  }
}

} // namespace lockstep::generators
