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

std::span<const Rule *const> rulesFor(Op op) {
  static const auto byOp = [] {
    std::array<std::vector<const Rule *>, ir::kOpTable.size()> lists;
    for (const Rule &rule : allRules()) {
      for (const Op each : rule.ops) {
        lists[std::to_underlying(each)].push_back(&rule);
      }
    }
    return lists;
  }();
  return byOp[std::to_underlying(op)];
}

} // namespace lockstep::builder
