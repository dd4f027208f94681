#include "backend/builder/simplifier.h"

#include "backend/builder/fold/fold.h"
#include "backend/builder/rules/rule.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::builder {
namespace {

/// Rules are meant to make progress. This bounds the work should two ever undo each other.
constexpr unsigned kMaxRewrites = 16;

} // namespace

std::optional<ValuePair> Simplifier::fold(const Expression &expression, ir::ResultTypes types) {
  const auto isConstant = [&](Value operand) { return body_.isConstant(operand); };
  if (!options_.foldConstants || !std::ranges::all_of(expression.inputs(), isConstant)) {
    return std::nullopt;
  }
  const std::optional<ValuePair> folded = foldConstants(body_, expression, types);
  if (folded && options_.gate && !allows(fmt::format("fold-{}", ir::nameOf(expression.op)))) {
    return std::nullopt;
  }
  return folded;
}

std::optional<ValuePair> Simplifier::simplify(Expression &expression, ir::ResultTypes types) {
  for (unsigned round = 0; round < kMaxRewrites; ++round) {
    if (const std::optional<ValuePair> folded = fold(expression, types)) {
      return folded;
    }
    if (!options_.applyRules) {
      break;
    }
    const Site site(body_, expression, types.first);
    Rewrite rewrite;
    const auto fires = [&](const Rule *rule) {
      rewrite = rule->apply(site);
      return rewrite && allows(rule->name);
    };
    if (std::ranges::none_of(rulesFor(expression.op), fires)) {
      break;
    }
    if (const Value value = rewrite.values.first) {
      // A call through a pointer may state any signature, but a direct call may not.
      return body_.op(value) == Op::FunctionAddress ? std::nullopt : std::optional(rewrite.values);
    }
    expression = rewrite.expression;
  }
  return std::nullopt;
}

} // namespace lockstep::builder
