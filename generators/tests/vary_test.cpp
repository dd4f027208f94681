#include "backend/ir/body.h"
#include "generators/generator.h"
#include "generators/vary/vary.h"
#include "oracle/tests/support/cases.h"

#include <gtest/gtest.h>

namespace lockstep::generators {
namespace {

/// Applies a change to each function of some cases, and gives how often it took.
template <typename Change> unsigned countHarmlessChanges(Change change) {
  unsigned changes = 0;
  for (const char *name : {"fold", "vector", "runtime", "memory", "lanes"}) {
    for (uint64_t index = 0; index < 6; ++index) {
      Generated generated = generate(*findGenerator(name), 1, index);
      oracle::Case &subject = generated.subject;
      Random random(index);
      for (const FunctionId function : ir::functionsOf(subject.module)) {
        changes += subject.module.isDefined(function) && change(subject, function, random);
      }
      const Result<void> verified = verify(subject.module);
      EXPECT_TRUE(verified) << name << index << ": " << verified.error().message;
      const auto answers = oracle::answer(subject);
      EXPECT_TRUE(answers && answers->expectations == generated.answers.expectations)
          << name << index;
    }
  }
  return changes;
}

TEST(Vary, OutliningChangesNoOutcome) {
  EXPECT_GT(countHarmlessChanges([](oracle::Case &subject, FunctionId function, Random &random) {
              return outlineInstructions(subject.module, function, random);
            }),
            30);
}

TEST(Vary, AnUntakenPathChangesNoOutcome) { EXPECT_GT(countHarmlessChanges(addUntakenPath), 10); }

TEST(Vary, TwinsChangeNoOutcome) { EXPECT_GT(countHarmlessChanges(addTwins), 10); }

TEST(Vary, FreezingKeepsEveryResultThatWasDefined) {
  unsigned frozen = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    oracle::Case subject = oracle::caseOf(R"(; run: @f(3) == 12
define i8 @f(i8 %x) {
entry:
  %a = add nsw i8 %x, 1
  %b = mul i8 %a, %x
  ret i8 %b
})");
    const auto before = oracle::answer(subject)->expectations;
    Random random(seed);
    frozen += freezeOperands(subject.module, FunctionId{0}, random);
    ASSERT_TRUE(verify(subject.module));
    EXPECT_TRUE(oracle::answer(subject)->expectations == before);
  }
  EXPECT_GT(frozen, 0);
}

TEST(Vary, ADeadBlockStaysValid) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    oracle::Case subject = oracle::caseOf(R"(; run: @f(1)
define i32 @f(i32 %x) {
entry:
  ret i32 %x
dead:
  %a = add i32 %x, 1
  %b = mul i32 %a, %a
  ret i32 %b
})");
    Random random(seed);
    for (unsigned round = 0; round < 4; ++round) {
      addTwins(subject, FunctionId{0}, random);
      addUntakenPath(subject, FunctionId{0}, random);
    }
    ASSERT_TRUE(verify(subject.module)) << seed;
  }
}

TEST(Vary, NoPathIsUntakenIfEveryInputIsTried) {
  oracle::Case subject = oracle::caseOf(R"(; run: @f(0)
; run: @f(1)
define i1 @f(i1 %x) {
entry:
  ret i1 %x
})");
  Random random(1);
  for (unsigned attempt = 0; attempt < 20; ++attempt) {
    EXPECT_FALSE(addUntakenPath(subject, FunctionId{0}, random));
  }
}

} // namespace
} // namespace lockstep::generators
