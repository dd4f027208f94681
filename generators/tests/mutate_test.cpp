#include "generators/generator.h"
#include "generators/mutate/edits.h"
#include "generators/mutate/mutate.h"
#include "oracle/case/case_file.h"

#include <gtest/gtest.h>

namespace lockstep::generators {
namespace {

constexpr std::string_view kParent = R"(; run: @f(5, 3) == 24
define i32 @f(i32 %x, i32 %y) {
entry:
  %sum = add nsw i32 %x, %y
  %less = icmp slt i32 %sum, 100
  %scaled = mul i32 %sum, 3
  %chosen = select i1 %less, i32 %scaled, %x
  ret i32 %chosen
}
)";

TEST(Mutate, EachEditOftenMakesAnotherValidCase) {
  const oracle::Case parent = oracle::parseCase(kParent).value();
  for (size_t index = 0; index < allEdits().size(); ++index) {
    Random random(index);
    int useful = 0;
    for (int round = 0; round < 40; ++round) {
      oracle::Case edited = parent;
      allEdits()[index](edited, random);
      useful += verify(edited.module) && oracle::formatCase(edited) != oracle::formatCase(parent);
    }
    EXPECT_GE(useful, 8) << "edit " << index;
  }
}

TEST(Mutate, DropsWhatTheParentStated) {
  Random random(1);
  const oracle::Case mutant = mutate(oracle::parseCase(kParent).value(), random).value();
  for (const oracle::Call &call : mutant.calls) {
    EXPECT_FALSE(call.stated);
  }
}

TEST(Mutate, KeepsGeneratedCasesValidAndDefinedOverGenerations) {
  for (const Generator &generator : allGenerators()) {
    Random random(3);
    oracle::Case subject = generate(generator, 3, 0).subject;
    subject.calls.resize(std::min<size_t>(subject.calls.size(), 4));
    int mutants = 0;
    for (int round = 0; round < 10; ++round) {
      if (std::optional<oracle::Case> mutant = mutate(subject, random)) {
        ASSERT_TRUE(verify(mutant->module)) << generator.name;
        ASSERT_TRUE(oracle::answer(*mutant)) << generator.name;
        ASSERT_TRUE(oracle::formatCase(*mutant) != oracle::formatCase(subject)) << generator.name;
        subject = std::move(*mutant);
        ++mutants;
      }
    }
    EXPECT_GE(mutants, 8) << generator.name;
  }
}

} // namespace
} // namespace lockstep::generators
