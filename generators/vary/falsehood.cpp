#include "generators/vary/falsehood.h"

#include "backend/ir/bits.h"
#include "backend/ir/cfg.h"
#include "generators/edit/parameters.h"
#include "generators/values/patterns.h"

#include <array>
#include <set>

namespace lockstep::generators {

Value Falsehood::create(ir::Body &body) const {
  const std::array operands = {body.argument(parameter, type), body.constant(type, bound)};
  return body.create(Op::ICmp, {kI1}, operands, {.predicate = predicate});
}

std::optional<Falsehood> drawFalsehood(const oracle::Case &subject, FunctionId function,
                                       Random &random) {
  const std::vector<Param> &params = subject.module.signature(function).params;
  const bool onlyRunLinesCall = findChangeableFunctions(subject.module)[function.index] &&
                                callSitesOf(subject.module, function).empty();
  if (params.empty() || !onlyRunLinesCall) {
    return std::nullopt;
  }
  const uint32_t parameter = random.below(params.size());
  const Type type = params[parameter].type;
  std::set<Bits> given;
  for (const oracle::Call &call : subject.calls) {
    if (call.function == function) {
      given.insert(call.arguments[parameter].lanes[0]);
    }
  }
  if (!type.isInteger() || type.isVector() || given.empty()) {
    return std::nullopt;
  }
  if (*given.rbegin() < ir::lowMask(type.bits()) && random.oneIn(2)) {
    return Falsehood{parameter, type, Predicate::Ugt, *given.rbegin()};
  }
  const Bits other = random.oneIn(2) ? smallPattern(random, type) : uniformPattern(random, type);
  return given.contains(other) ? std::nullopt
                               : std::optional(Falsehood{parameter, type, Predicate::Eq, other});
}

bool canSplitBefore(const ir::Body &body, Value instruction) {
  for (Value later = instruction; later; later = body.next(later)) {
    if (body.op(later) == Op::Slot || body.op(later) == Op::Phi) {
      return false;
    }
  }
  // Dead blocks must define their values in the order of the layout, and a new block goes last.
  if (!ir::Cfg(body).isReachable(body.blockOf(instruction))) {
    return false;
  }
  const Value previous = body.previous(instruction);
  return !previous || body.details(previous).tail != TailKind::Must;
}

} // namespace lockstep::generators
