#include "backend/builder/simplifier.h"

#include "backend/builder/fold/fold.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lockstep::builder {
namespace {

/// Rules are meant to make progress. This bounds the work should two ever undo each other.
constexpr unsigned kMaxRewrites = 16;

} // namespace

Rewrite Simplifier::firstRewrite(const Site &site, Signs signs) const {
  for (const Rule *rule : rules_[std::to_underlying(site.op)].rules) {
    if ((rule->needs & signs) == 0) {
      continue;
    }
    const Rewrite rewrite = rule->apply(site);
    if (rewrite && (!options_.gate || options_.gate(rule->name))) {
      return rewrite;
    }
  }
  return {};
}

std::optional<ValuePair> Simplifier::fold(const Expression &expression, ir::ResultTypes types) {
  const std::optional<ValuePair> folded = foldConstants(body_, expression, types);
  if (folded && options_.gate &&
      !options_.gate(fmt::format("fold-{}", ir::nameOf(expression.op)))) {
    return std::nullopt;
  }
  return folded;
}

std::optional<ValuePair> Simplifier::rewrite(Expression &expression, ir::ResultTypes types,
                                             Signs signs) {
  const auto isConstant = [&](Value operand) { return body_.isConstant(operand); };
  for (unsigned round = 0; round < kMaxRewrites; ++round) {
    if (options_.foldConstants && std::ranges::all_of(expression.inputs(), isConstant)) {
      if (const std::optional<ValuePair> folded = fold(expression, types)) {
        return folded;
      }
    }
    if (!options_.applyRules) {
      break;
    }
    const Rewrite rewrite = firstRewrite(Site(body_, expression, types.first), signs);
    if (!rewrite) {
      break;
    }
    if (const Value value = rewrite.values.first) {
      // A call through a pointer may state any signature, but a direct call may not.
      return body_.op(value) == Op::FunctionAddress ? std::nullopt : std::optional(rewrite.values);
    }
    expression = rewrite.expression;
    expression.isRewritten = true;
    signs = signsOf(expression);
  }
  return std::nullopt;
}

} // namespace lockstep::builder
