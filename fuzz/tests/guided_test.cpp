#include "fuzz/guided/inputs.h"
#include "fuzz/tests/support/program_test_base.h"
#include "generators/random.h"
#include "oracle/tests/support/faulty_engines.h"

#include <gmock/gmock.h>

namespace lockstep::fuzz {
namespace {

using Status = Comparison::Status;

Comparison comparisonOf(std::string_view specs) {
  return Comparison::create(oracle::faultyRegistry(), specs).value();
}

TEST(Guided, AnyInputBecomesACaseThatFits) {
  const Comparison comparison = comparisonOf("native native:O0");
  std::string input = "\xff not a case";
  EXPECT_EQ(comparison.judge(input).status, Status::NoCase);
  for (uint64_t seed = 0; seed < 40; ++seed) {
    input = mutateInput(input, seed, 8000);
    EXPECT_LE(input.size(), 8000U);
    const Comparison::Judgement judgement = comparison.judge(input);
    ASSERT_EQ(judgement.status, Status::Agreed) << judgement.report << input;
    ASSERT_EQ(checkParsing(input), std::nullopt);
  }
}

TEST(Guided, MutationReachesABugThatTheSeedLacks) {
  const Comparison comparison = comparisonOf("faulty:smin");
  const std::string seedCase = caseWith("mul");
  ASSERT_EQ(comparison.judge(seedCase).status, Status::Agreed);
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const std::string mutant = mutateInput(seedCase, seed, 2 * seedCase.size());
    if (const auto judgement = comparison.judge(mutant); judgement.status == Status::Disagreed) {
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

} // namespace
} // namespace lockstep::fuzz
