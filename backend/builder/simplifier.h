#pragma once

#include "backend/builder/expression.h"
#include "backend/ir/body.h"

#include <lockstep/builder.h>

#include <optional>

namespace lockstep::builder {

/// Constant folding and the algebraic rules. It creates constants, but never an instruction.
class Simplifier {
public:
  /// Both must outlive it.
  Simplifier(ir::Body &body, const BuilderOptions &options) : body_(body), options_(options) {}

  /// The values that a well-typed expression equals, if some exist already. Otherwise it leaves
  /// the expression in its simplest form, with the same result types.
  std::optional<ValuePair> simplify(Expression &expression, ir::ResultTypes types);

private:
  std::optional<ValuePair> fold(const Expression &expression, ir::ResultTypes types);

  ir::Body &body_;
  const BuilderOptions &options_;
};

} // namespace lockstep::builder
