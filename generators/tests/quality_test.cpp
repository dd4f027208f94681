#include "backend/builder/replay.h"
#include "backend/builder/rules/rule.h"
#include "backend/ir/op_table.h"
#include "generators/generator.h"
#include "generators/tests/support/survey.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr uint64_t kSeed = 1;
constexpr uint64_t kCases = 150;

/// Every form that the op table allows, spelt as `Survey` spells it.
std::vector<std::string> allForms() {
  std::vector<std::string> forms;
  const auto addEach = [&](Op op, const auto &variants, std::string_view prefix = "") {
    for (const auto variant : variants) {
      forms.push_back(fmt::format("{} {}{}", ir::nameOf(op), prefix, ir::nameOf(variant)));
    }
  };
  for (const ir::OpInfo &info : ir::kOpTable) {
    if (!info.isInstruction()) {
      continue;
    }
    forms.emplace_back(info.name);
    for (const Flags flag : ir::singleFlags()) {
      if ((info.allowedFlags & flag) != 0) {
        forms.push_back(fmt::format("{} {}", info.name, ir::nameOfFlag(flag)));
      }
    }
  }
  for (const Op op : {Op::AtomicLoad, Op::AtomicStore, Op::AtomicRmw, Op::CmpXchg, Op::Fence}) {
    addEach(op, ir::orderingsFor(op));
  }
  addEach(Op::CmpXchg, ir::failureOrderings(), "else ");
  addEach(Op::AtomicRmw, ir::rmwOps());
  addEach(Op::ICmp, ir::integerPredicates());
  addEach(Op::FCmp, ir::floatPredicates());
  return forms;
}

void expectGoodCases(std::string_view name, const Survey &found) {
  // The table in docs/generators.md is this output.
  fmt::print("| `{}` | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.1f} of {} |\n", name,
             found.valid.percent(), found.wellFedFunctions.percent(), found.wellFedCases.percent(),
             found.varying.percent(), found.bare.percent(), found.bare.whole);
  SCOPED_TRACE(name);
  EXPECT_GE(found.valid.percent(), 95);
  EXPECT_GT(found.wellFedCases.percent(), 50);
  EXPECT_GE(found.varying.percent(), 50);
  // Polly's divisions need a positive divisor, so `affine` clamps each. The total still counts
  // them.
  if (name != "affine") {
    EXPECT_GE(2 * found.bare.part, found.bare.whole);
  }
}

// One test, as both halves need the same costly survey.
TEST(Quality, CasesAreDefinedVariedAndBareAndCoverTheOpTable) {
  std::set<std::string> written;
  std::set<std::string> executed;
  Share bare;
  for (const Generator &generator : allGenerators()) {
    // A race has no anchors, and few calls.
    if (generator.races) {
      continue;
    }
    Survey found = survey(generator, kSeed, kCases);
    expectGoodCases(generator.name, found);
    written.merge(found.written);
    executed.merge(found.executed);
    bare = {bare.part + found.bare.part, bare.whole + found.bare.whole};
  }
  fmt::print("Bare in all: {:.1f}\n", bare.percent());
  EXPECT_GE(bare.percent(), 50);
  for (const std::string &form : allForms()) {
    // A call that executed this one would be undefined.
    const bool mustRun = form != ir::nameOf(Op::Unreachable);
    EXPECT_TRUE((mustRun ? executed : written).contains(form)) << form;
  }
}

TEST(Quality, TheDefaultMixMakesEveryFoldRuleFire) {
  constexpr uint64_t kMostCases = 3000;
  std::set<std::string, std::less<>> idle;
  for (const builder::Rule &rule : builder::allRules()) {
    idle.emplace(rule.name);
  }
  const auto record = [&](std::string_view step) {
    idle.erase(std::string(step));
    return true;
  };
  std::vector<const Generator *> choices;
  for (const Generator &generator : allGenerators()) {
    choices.push_back(&generator);
  }
  uint64_t index = 0;
  for (; index < kMostCases && !idle.empty(); ++index) {
    const Generated generated = generate(pickGenerator(choices, kSeed, index), kSeed, index, {});
    ASSERT_TRUE(builder::replay(generated.subject.module, {.gate = record}));
  }
  fmt::print("{} rules in {} cases\n", builder::allRules().size() - idle.size(), index);
  EXPECT_TRUE(idle.empty()) << testing::PrintToString(idle);
}

} // namespace
} // namespace lockstep::generators
