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

std::span<const RulesOfOp> rulesByOp() {
  static const auto byOp = [] {
    std::array<RulesOfOp, ir::kOpTable.size()> table;
    for (const Rule &rule : allRules()) {
      for (const Op op : rule.ops) {
        table[std::to_underlying(op)].rules.push_back(&rule);
        table[std::to_underlying(op)].needs |= rule.needs;
      }
    }
    return table;
  }();
  return byOp;
}

bool Term::isUniform() const {
  return std::ranges::all_of(lanes(), [&](Bits lane) { return lane == lanes().front(); });
}

} // namespace lockstep::builder
