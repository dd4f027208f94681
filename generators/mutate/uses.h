#pragma once

#include "backend/ir/body.h"
#include "generators/edit/walk.h"
#include "generators/values/random.h"
#include "oracle/case/case.h"

#include <optional>
#include <vector>

namespace lockstep::generators {

/// An instruction, and one of its operands that may be any value of its type.
struct Use {
  FunctionId function;
  ir::Body *body = nullptr;
  Value user;
  size_t index = 0;

  Value value() const { return body->operand(user, index); }
  Type type() const { return body->type(value()); }
  void set(Value value) const { body->setOperand(user, index, value); }
};

template <typename Filter>
std::optional<Use> pickUse(oracle::Case &subject, Random &random, const Filter &isWanted) {
  std::vector<Use> uses;
  for (const auto &[function, value] : instructionsOf(subject.module)) {
    ir::Body &body = subject.module.body(function);
    for (size_t index = 0; index < body.operands(value).size(); ++index) {
      const Use use{function, &body, value, index};
      if (!mustBeConstant(body, value, index) && isWanted(use)) {
        uses.push_back(use);
      }
    }
  }
  return uses.empty() ? std::nullopt : std::optional(random.pick(uses));
}

inline std::optional<Use> pickUse(oracle::Case &subject, Random &random) {
  return pickUse(subject, random, [](const Use &) { return true; });
}

} // namespace lockstep::generators
