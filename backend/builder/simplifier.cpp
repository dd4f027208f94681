#include "backend/builder/simplifier.h"

#include "backend/builder/fold/fold.h"
#include "backend/builder/rules/rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace lockstep::builder {
namespace {

/// Rules are meant to make progress. This bounds the work should two ever undo each other.
constexpr unsigned kMaxRewrites = 16;

Rewrite firstRewrite(const Site &site, std::span<const Rule *const> rules, const StepGate &gate) {
  for (const Rule *rule : rules) {
    if (const Rewrite rewrite = rule->apply(site); rewrite && (!gate || gate(rule->name))) {
      return rewrite;
    }
  }
  return {};
}

} // namespace

std::optional<ValuePair> Simplifier::fold(const Expression &expression, ir::ResultTypes types) {
  const std::optional<ValuePair> folded = foldConstants(body_, expression, types);
  if (folded && options_.gate &&
      !options_.gate(fmt::format("fold-{}", ir::nameOf(expression.op)))) {
    return std::nullopt;
  }
  return folded;
}

std::optional<ValuePair> Simplifier::simplify(Expression &expression, ir::ResultTypes types) {
  const auto isConstant = [&](Value operand) { return body_.isConstant(operand); };
  for (unsigned round = 0; round < kMaxRewrites; ++round) {
    const auto constants = std::ranges::count_if(expression.inputs(), isConstant);
    if (options_.foldConstants && constants == expression.count) {
      if (const std::optional<ValuePair> folded = fold(expression, types)) {
        return folded;
      }
    }
    if (!options_.applyRules) {
      break;
    }
    const Site site(body_, expression, types.first);
    const Rewrite rewrite =
        firstRewrite(site, rulesFor(expression.op, constants != 0), options_.gate);
    if (!rewrite) {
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
