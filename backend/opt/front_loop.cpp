#include "backend/opt/front_loop.h"

#include <array>

namespace lockstep::opt {

FrontLoop::FrontLoop(Unit &unit, const CountedLoop &loop, unsigned rounds)
    : unit_(unit), body_(unit.body), loop_(loop), type_(body_.type(loop.bound)),
      step_(ir::asSigned(loop.step, type_.bits())),
      reach_(ir::asSigned(loop.offset + (rounds - 1) * loop.step, type_.bits())) {}

bool FrontLoop::isPossible() const {
  // So that the reach cannot wrap.
  constexpr ir::SignedBits kLongestStep = 1 << 18;
  const bool goesOneWay = loop_.offset == 0 || loop_.offset == loop_.step;
  return (type_ == kI32 || type_ == kI64) && goesOneWay && step_ > -kLongestStep &&
         step_ < kLongestStep && step_ != 0 && approachesBound() &&
         body_.op(body_.last(loop_.before)) != Op::IndirectBr;
}

FrontLoop::Parts FrontLoop::build(Value isAllowed) {
  Parts parts{body_.createBlock(), body_.createBlock()};
  const Value entering = body_.last(loop_.before);
  unit_.retarget(entering, loop_.header, parts.test);
  Value counter;
  for (const Value original : phisOf(body_, loop_.header)) {
    const size_t way = body_.targets(original)[0] == loop_.before ? 0 : 1;
    const Value phi = parts.phis.emplace_back(unit_.addPhi(parts.test, body_.type(original)));
    body_.addIncoming(phi, body_.operand(original, way), loop_.before);
    body_.setOperand(original, way, phi);
    body_.setTarget(original, way, parts.test);
    counter = original == loop_.counter ? phi : counter;
  }
  unit_.addJump(parts.test, parts.rounds);
  const Value branch = body_.last(parts.test);
  if (body_.type(counter) != type_) {
    counter = unit_.addBefore(branch, Op::Trunc, type_, {counter});
  }
  const Value goesOn =
      unit_.addBefore(branch, Op::ICmp, kI1, {counter, limitBefore(entering, isAllowed)},
                      {.predicate = strictOrder()});
  unit_.turnInto(branch, Op::CondBr, {goesOn});
  body_.setTargets(branch, std::array{parts.rounds, loop_.header});
  unit_.addJump(parts.rounds, parts.test);
  unit_.widenedLoops.insert(unit_.widenedLoops.end(), {parts.test, loop_.header});
  return parts;
}

/// In which the counter has not yet reached the bound.
Predicate FrontLoop::strictOrder() const {
  const Predicate less = isSigned() ? Predicate::Slt : Predicate::Ult;
  return step_ > 0 ? less : ir::swapped(less);
}

/// Whether that order implies the loop's own test.
bool FrontLoop::approachesBound() const {
  return loop_.predicate == Predicate::Ne || loop_.predicate == strictOrder() ||
         loop_.predicate == ir::inverted(ir::swapped(strictOrder()));
}

/// `bound - reach`, but never beyond the end of the type, which no counter precedes.
Value FrontLoop::limitBefore(Value position, Value isAllowed) {
  const Bits least = isSigned() ? ir::signBit(type_.bits()) : 0;
  const Bits end = step_ > 0 ? least : least - 1;
  const Op atLeast = isSigned() ? Op::SMax : Op::UMax;
  const Op atMost = isSigned() ? Op::SMin : Op::UMin;
  const Value clamped = unit_.computeBefore(position, step_ > 0 ? atLeast : atMost, type_,
                                            {loop_.bound, body_.constant(type_, end + reach_)});
  const Value limit =
      unit_.computeBefore(position, Op::Add, type_, {clamped, body_.constant(type_, -reach_)});
  return isAllowed ? unit_.addBefore(position, Op::Select, type_,
                                     {isAllowed, limit, body_.constant(type_, end)})
                   : limit;
}

} // namespace lockstep::opt
