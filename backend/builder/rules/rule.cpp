#include "backend/builder/rules/rule.h"

#include <array>
#include <utility>

namespace lockstep::builder {

std::span<const Rule> allRules() {
  static const std::vector<Rule> rules = [] {
    std::vector<Rule> all;
    for (const auto topic :
         {operandOrderRules, arithmeticRules, bitwiseRules, shiftRules, overflowRules, compareRules,
          selectRules, castRules, floatRules, vectorRules, pointerRules}) {
      const std::vector<Rule> some = topic();
      all.insert(all.end(), some.begin(), some.end());
    }
    return all;
  }();
  return rules;
}

std::span<const Rule *const> rulesFor(Op op, bool hasConstantOperand) {
  struct Lists {
    std::vector<const Rule *> all;
    std::vector<const Rule *> withoutConstant;
  };
  static const auto byOp = [] {
    std::array<Lists, ir::kOpTable.size()> table;
    for (const Rule &rule : allRules()) {
      for (const Op each : rule.ops) {
        Lists &lists = table[std::to_underlying(each)];
        lists.all.push_back(&rule);
        if (rule.needs == Needs::Nothing) {
          lists.withoutConstant.push_back(&rule);
        }
      }
    }
    return table;
  }();
  const Lists &lists = byOp[std::to_underlying(op)];
  return hasConstantOperand ? lists.all : lists.withoutConstant;
}

} // namespace lockstep::builder
