#include "generators/mutate/near_edits.h"

#include "backend/ir/bits.h"
#include "generators/edit/parameters.h"
#include "generators/edit/retype.h"
#include "generators/idiom/mutations.h"
#include "generators/mutate/recast.h"
#include "generators/mutate/uses.h"
#include "generators/values/patterns.h"
#include "generators/values/value_pool.h"

#include <algorithm>
#include <array>
#include <set>

namespace lockstep::generators {
namespace {

using ir::Body;
using oracle::Case;

bool isComputed(const Use &use) { return ir::info(use.body->op(use.user)).isComputation(); }

bool isComputedNumber(const Use &use) { return isComputed(use) && !use.type().isPointer(); }

bool isComputedConstant(const Use &use) {
  return isComputedNumber(use) && use.body->isConstant(use.value());
}

/// A wider value may not fit where the narrow one was stored, so it is returned instead.
void returnLastStore(Case &subject) {
  Module &module = subject.module;
  const FunctionId function = subject.calls.front().function;
  Body &body = module.body(function);
  Signature signature = module.signature(function);
  const Value end = body.terminator(body.entry());
  const Value store = body.previous(end);
  if (body.op(end) != Op::Ret || !signature.results.empty() || !store ||
      body.op(store) != Op::Store) {
    return;
  }
  const Value stored = body.operand(store, 0);
  signature.results = {body.type(stored)};
  module.function(function).signature = module.addSignature(signature);
  body.remove(store);
  body.setOperands(end, std::array{stored});
}

void applyRetyping(Case &subject, const Retyping &retyping, Carry carry) {
  returnLastStore(subject);
  subject.module = retype(subject.module, retyping, carry);
  for (oracle::Call &call : subject.calls) {
    for (oracle::Datum &argument : call.arguments) {
      argument = retyping.apply(argument, carry);
    }
  }
}

Carry pickCarry(Random &random) {
  return random.oneIn(3) ? random.pick({Carry::LowBits, Carry::HighBits, Carry::Unsigned})
                         : Carry::Landmark;
}

unsigned pickWidthNear(unsigned bits, Random &random) {
  const unsigned narrow = random.between(1, kI16.bits());
  const unsigned any = random.between(1, kMaxIntegerBits);
  const unsigned usual = random.pick({8U, 16U, 32U, 64U, 128U});
  return std::clamp(random.pick({narrow, narrow, any, usual, usual, bits - 1, bits + 1}), 1U,
                    unsigned{kMaxIntegerBits});
}

void changeElement(Case &subject, Random &random) {
  const auto isWide = [](const Use &use) { return isComputedNumber(use) && use.type().bits() > 1; };
  if (const std::optional<Use> use = pickUse(subject, random, isWide)) {
    const Type from = use->type().element();
    const Type to = from.isFloat() ? random.pick({kF16, kF32, kF64})
                                   : Type::integer(pickWidthNear(from.bits(), random));
    applyRetyping(subject, {.fromElement = from, .toElement = to}, pickCarry(random));
  }
}

/// Keeps the ratios of the widths, on which rewrites of extensions depend. `least` says what
/// becomes of the narrowest.
void scaleWidthsBy(Case &subject, Random &random, llvm::function_ref<unsigned(unsigned)> least) {
  std::set<unsigned> distinct;
  pickUse(subject, random, [&](const Use &use) {
    if (isComputed(use) && use.type().isInteger() && use.type().bits() > 1) {
      distinct.insert(use.type().bits());
    }
    return false;
  });
  if (distinct.empty()) {
    return;
  }
  std::vector<unsigned> widths(distinct.begin(), distinct.end());
  const unsigned from = widths.front();
  const unsigned to = least(from);
  // In this order no width becomes one that is yet to change.
  if (to > from) {
    std::ranges::reverse(widths);
  }
  for (const unsigned bits : widths) {
    const unsigned scaled = std::min(bits * to / from, unsigned{kMaxIntegerBits});
    applyRetyping(subject, {Type::integer(bits), Type::integer(scaled)}, Carry::Landmark);
  }
}

void scaleWidths(Case &subject, Random &random) {
  scaleWidthsBy(subject, random, [&](unsigned from) { return pickWidthNear(from, random); });
}

void changeLanes(Case &subject, Random &random) {
  if (const std::optional<Use> use = pickUse(subject, random, isComputedNumber)) {
    const unsigned from = use->type().isVector() ? use->type().lanes() : 0;
    const unsigned any = random.between(0, 8);
    const unsigned to = random.pick({any, 2U, 4U, 8U, 16U, 2 * from, from / 2});
    applyRetyping(subject, {.fromLanes = from, .toLanes = to}, Carry::LowBits);
  }
}

Bits drawRelative(const Use &use, Bits old, Random &random) {
  if (random.oneIn(3)) {
    return relatedPattern(random, use.type(), old);
  }
  ValuePool pool;
  for (uint32_t index = 0; index < use.body->valueCount(); ++index) {
    if (const Value value{index}; use.body->isConstant(value)) {
      pool.remember(use.body->type(value), use.body->lanes(value));
    }
  }
  return random.oneIn(2) ? pool.draw(random, use.type()) : specialPattern(random, use.type());
}

/// In one lane or all, and in one use or all, as a rewrite may want them equal or miss that they
/// are not.
void relateConstant(Case &subject, Random &random) {
  const std::optional<Use> use = pickUse(subject, random, isComputedConstant);
  if (!use) {
    return;
  }
  Body &body = *use->body;
  const Value old = use->value();
  std::vector<Bits> lanes(body.lanes(old).begin(), body.lanes(old).end());
  Bits &lane = lanes[random.below(lanes.size())];
  lane = drawRelative(*use, lane, random);
  if (random.oneIn(2)) {
    lanes.assign(lanes.size(), Bits{lane});
  }
  const Value changed = body.constant(use->type(), lanes);
  if (random.oneIn(2) || changed == old) {
    use->set(changed);
    return;
  }
  std::vector<Value> replacements(body.valueCount());
  replacements[old.index] = changed;
  body.replaceUses(replacements);
}

void toggleFlags(Case &subject, Random &random) {
  const auto takesFlags = [](const Use &use) {
    return isComputed(use) && ir::info(use.body->op(use.user)).allowedFlags != 0;
  };
  if (const std::optional<Use> use = pickUse(subject, random, takesFlags)) {
    Details details = use->body->details(use->user);
    const Flags allowed = ir::info(use->body->op(use->user)).allowedFlags;
    const Flags drawn = allowed & static_cast<Flags>(random.next());
    details.flags ^= drawn != 0 ? drawn : allowed;
    use->body->setDetails(use->user, details);
  }
}

idiom::Meaning meaningOf(const Body &body, Value instruction) {
  return {.op = body.op(instruction), .predicate = body.details(instruction).predicate};
}

void setMeaning(Body &body, Value instruction, const idiom::Meaning &meaning) {
  Details details = body.details(instruction);
  details.flags &= ir::info(meaning.op).allowedFlags;
  details.predicate = meaning.predicate;
  body.setOp(instruction, meaning.op);
  body.setDetails(instruction, details);
}

void missNearly(Case &subject, Random &random) {
  if (const std::optional<Use> use = pickUse(subject, random, isComputed)) {
    setMeaning(*use->body, use->user, idiom::nearMiss(random, meaningOf(*use->body, use->user)));
  }
}

/// Most rewrites have a twin for the other signedness or direction.
void twistAll(Case &subject, Random &random) {
  using enum idiom::Twist;
  const idiom::Twist twist = random.pick({Signedness, Direction, Duality});
  for (const auto &[function, instruction] : instructionsOf(subject.module)) {
    Body &body = subject.module.body(function);
    setMeaning(body, instruction, idiom::twisted(meaningOf(body, instruction), twist));
  }
}

/// A rewrite must leave alone what has another use.
void addUse(Case &subject, Random &random) {
  const auto isResult = [](const Use &use) {
    return isComputedNumber(use) && use.body->blockOf(use.body->definition(use.value()));
  };
  const GlobalId spare = subject.module.findGlobal(kSpareGlobal);
  if (const std::optional<Use> use = pickUse(subject, random, isResult); use && spare) {
    Body &body = *use->body;
    const std::array operands{use->value(), body.leaf(Op::GlobalAddress, kPtr, spare.index)};
    body.insertBefore(use->user, body.create(Op::Store, {}, operands, {.alignment = 1}));
  }
}

/// A rule for constants often has a twin for any value, and what was known of an operand is lost.
void makeOperandUnknown(Case &subject, Random &random) {
  const std::optional<Use> use = pickUse(subject, random, isComputedNumber);
  if (!use || !findChangeableFunctions(subject.module)[use->function.index]) {
    return;
  }
  oracle::Datum datum{use->type(), std::vector<Bits>(use->type().lanes(), 1)};
  if (use->body->isConstant(use->value())) {
    std::ranges::copy(use->body->lanes(use->value()), datum.lanes.begin());
  }
  use->set(addParameters(subject, use->function, {&datum, 1}).front());
}

/// A rewrite may take two of its parts to be different values, or forget to ask that they are one.
void shareOperand(Case &subject, Random &random) {
  const auto isVariable = [](const Use &use) {
    return isComputedNumber(use) && !use.body->isConstant(use.value());
  };
  const std::optional<Use> use = pickUse(subject, random, isVariable);
  const auto isOther = [&](const Use &other) {
    return other.function == use->function && other.type() == use->type() &&
           other.value() != use->value() && isVariable(other);
  };
  if (const std::optional<Use> other = use ? pickUse(subject, random, isOther) : std::nullopt) {
    use->set(other->value());
  }
}

/// An edit that is listed twice is twice as likely.
constexpr auto kNearEdits = std::to_array<Edit>(
    {changeElement, changeElement, scaleWidths, changeLanes, changeLanes, relateConstant,
     relateConstant, relateConstant, relateConstant, toggleFlags, toggleFlags, missNearly, twistAll,
     addUse, makeOperandUnknown, shareOperand, recast, recast});

} // namespace

void narrowToFewBits(Case &subject, Random &random) {
  constexpr std::array kWidths = {2U, 3U, 3U, 4U, 4U, 5U};
  scaleWidthsBy(subject, random, [&](unsigned) { return random.pick(kWidths); });
}

Edit pickNearEdit(Random &random) { return random.pick(kNearEdits); }

} // namespace lockstep::generators
