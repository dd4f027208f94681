#pragma once

#include "backend/builder/fold/expression.h"
#include "backend/builder/rules/rule.h"
#include "backend/ir/body.h"

#include <lockstep/builder.h>

#include <optional>
#include <span>

namespace lockstep::builder {

/// Constant folding and the algebraic rules. It creates constants, but never an instruction.
class Simplifier {
public:
  /// Both must outlive it.
  Simplifier(ir::Body &body, const BuilderOptions &options) : body_(body), options_(options) {}

  /// The values that a well-typed expression equals, if some exist already. Otherwise it leaves
  /// the expression in its simplest form, with the same result types.
  std::optional<ValuePair> simplify(Expression &expression, ir::ResultTypes types) {
    const Signs signs = signsOf(expression);
    const Signs wanted = rules_[std::to_underlying(expression.op)].needs | kConstantFirst;
    return (signs & wanted) != 0 ? rewrite(expression, types, signs) : std::nullopt;
  }

private:
  Signs signsOf(const Expression &expression) const {
    const auto &[x, y, z] = expression.operands;
    const Op first = body_.op(x);
    return kAlways | operandIs(first) | (first == expression.op ? kNested : 0) |
           (x == y ? kEqualOperands : 0) | (first == Op::Constant ? kConstantFirst : 0) |
           (y ? signsOfSecond(y) : 0) | (z ? operandIs(body_.op(z)) : 0);
  }
  Signs signsOfSecond(Value y) const {
    const bool isTrivial =
        body_.isConstant(y) && ((body_.bits(y) + 1) & ir::lowMask(body_.type(y).bits())) <= 2;
    return operandIs(body_.op(y)) | (isTrivial ? kTrivialSecond : 0);
  }
  std::optional<ValuePair> rewrite(Expression &expression, ir::ResultTypes types, Signs signs);
  Rewrite firstRewrite(const Site &site, Signs signs) const;
  std::optional<ValuePair> fold(const Expression &expression, ir::ResultTypes types);

  ir::Body &body_;
  const BuilderOptions &options_;
  std::span<const RulesOfOp> rules_ = rulesByOp();
};

} // namespace lockstep::builder
