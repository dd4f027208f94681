#include "fuzz/guided/inputs.h"
#include "fuzz/tests/support/program_test_base.h"
#include "generators/values/random.h"
#include "oracle/tests/support/cases.h"
#include "oracle/tests/support/faulty_engines.h"

#include <gmock/gmock.h>

namespace lockstep::fuzz {
namespace {

Comparison comparisonOf(std::string_view specs) {
  return Comparison::create(oracle::faultyRegistry(), specs).value();
}

TEST(Guided, AnyInputBecomesACaseThatFits) {
  const Comparison comparison = comparisonOf("native native:O0");
  std::string input = "\xff not a case";
  EXPECT_EQ(comparison.judge(input).status, Comparison::Status::NoCase);
  for (uint64_t seed = 0; seed < 40; ++seed) {
    input = mutateInput(input, seed, 8000);
    EXPECT_LE(input.size(), 8000U);
    const Comparison::Judgement judgement = comparison.judge(input);
    ASSERT_EQ(judgement.status, Comparison::Status::Agreed) << judgement.report << input;
    ASSERT_EQ(checkParsing(input), std::nullopt);
  }
}

TEST(Guided, MutationReachesABugThatTheSeedLacks) {
  const Comparison comparison = comparisonOf("faulty:smin");
  const std::string seedCase = caseWith("mul");
  ASSERT_EQ(comparison.judge(seedCase).status, Comparison::Status::Agreed);
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const std::string mutant = mutateInput(seedCase, seed, 2 * seedCase.size());
    if (const auto judgement = comparison.judge(mutant);
        judgement.status == Comparison::Status::Disagreed) {
      EXPECT_THAT(judgement.report, testing::StartsWith("wrong-code in faulty:smin: @"));
      return;
    }
  }
  FAIL() << "no mutant showed the bug";
}

TEST(Guided, DamagedTextIsRefusedOrReadBackExactly) {
  generators::Random random(5);
  const std::string whole = mutateInput("", 5, 3000);
  for (int round = 0; round < 500; ++round) {
    std::string damaged = whole;
    const char letter = random.pick(whole);
    damaged[random.below(damaged.size())] = letter;
    ASSERT_EQ(checkParsing(damaged), std::nullopt) << damaged;
  }
}

TEST(Guided, CrossoverGraftsTheDonorsExpression) {
  const std::string donor = R"(; run: @g(1)
    define i32 @g(i32 %x) {
    entry:
      %swapped = bswap i32 %x
      %r = mul i32 %swapped, 0x1234567
      ret i32 %r
    })";
  const Comparison comparison = comparisonOf("native");
  int grafted = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const std::string child = crossInputs(caseWith("sub"), donor, seed, 8000);
    ASSERT_EQ(comparison.judge(child).status, Comparison::Status::Agreed) << child;
    grafted += child.contains("bswap") && child.contains("1234567") ? 1 : 0;
  }
  EXPECT_GE(grafted, 3);
  EXPECT_EQ(crossInputs(caseWith("sub"), "no case", 1, 8000), "");
}

using Corpus = ProgramTest;

TEST_F(Corpus, ACompilersOwnTestsBecomeSeeds) {
  folder.write("tests/shift.ll", R"(; RUN: opt < %s -passes=instcombine -S | FileCheck %s
    define i32 @shift(ptr %p, i32 %x) {
    ; CHECK-LABEL: @shift(
      %v = load i32, ptr %p
      %s = lshr i32 %v, 3
      %r = add i32 %s, %x
      ret i32 %r
    })");
  const auto run = [&](const std::string &engine, const std::string &programs, Arguments more) {
    more.insert(more.begin(), {"fuzz", "-g", "kaleidoscope", "--seed", "1", "--json", "-e", engine,
                               "--programs", programs});
    return lockstep(more);
  };
  const Ended clean = run("native", "30", {"--corpus", "tests"});
  EXPECT_EQ(clean.status, 0) << clean.err;
  EXPECT_EQ(clean.number("programs"), 31);
  EXPECT_EQ(clean.number("discarded"), 0);

  // Neither the generator nor the seed has an `ashr`, so only a mutant can show this fault.
  EXPECT_EQ(run("faulty:ashr", "600", {}).status, 0);
  EXPECT_EQ(run("faulty:ashr", "600", {"--corpus", "tests"}).status, 1);
  EXPECT_EQ(filesUnder("tests").size(), 1U);
}

} // namespace
} // namespace lockstep::fuzz
