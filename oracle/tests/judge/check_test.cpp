#include "oracle/judge/check.h"
#include "oracle/tests/support/cases.h"
#include "oracle/tests/support/faulty_engines.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

namespace lockstep::oracle {
namespace {

using testing::ElementsAre;

/// A function of -2 and 3 whose body leaves its result in `%r`.
Case computing(std::string_view body, std::string_view type = "i8") {
  return caseOf(fmt::format(R"(; run: @f(-2, 3)
@cell = global i8 6
define {1} @f(i8 %x, i8 %y) {{
entry:
  {0}
  ret {1} %r
}})",
                            body, type));
}

TEST(Check, CatchesEachWrongCodeFaultAndOnlyThatOne) {
  struct Example {
    std::string_view fault;
    Case subject;
    std::string_view complaint;
  };
  const std::array examples{
      Example{"fold", computing("%r = add i8 1, 2"), "3, got 4"},
      Example{"overflow", computing("%s, %r = sadd.overflow i8 %x, %y", "i1"), "0, got 1"},
      Example{"nand", computing("%r = atomicrmw nand ptr @cell, i8 %y seq_cst"),
              "@cell = -3, got @cell = 2"},
      Example{"sub-swap", computing("%r = sub i8 %x, %y"), "-5, got 5"},
      Example{"ashr", computing("%r = ashr i8 %x, %y"), "-1, got 31"},
      Example{"smin", computing("%r = smin i8 %x, %y"), "-2, got 3"},
      Example{"xor-const", computing("%r = xor i8 %y, 1"), "2, got 3"},
      Example{"icmp-slt", computing("%r = icmp slt i8 %y, 3", "i1"), "0, got 1"},
      Example{"icmp-ugt", computing("%r = icmp ugt i8 %x, %y", "i1"), "1, got 0"},
      Example{"clobber", computing("%r = mul i8 %x, %y"),
              "the calling convention kept, got r15 was not preserved"},
  };
  for (const Example &example : examples) {
    for (const Example &other : examples) {
      EXPECT_EQ(complaintsOf(verdictOf(example.subject, {fmt::format("faulty:{}", other.fault)})),
                &other == &example ? fmt::format("wrong-code: expected {}\n", example.complaint)
                                   : "")
          << example.fault << " under " << other.fault;
    }
  }
}

TEST(Check, DoesNotPassWhatIsUnsupported) {
  EXPECT_EQ(complaintsOf(verdictOf(computing("%r = mul i8 %x, %y"), {"faulty:unsupported"})),
            "unsupported: cannot do mul\n");
}

constexpr std::string_view kBatch = R"(
; run: @a(0)
; run: @a(1)
; run: @a(2)
; run: @b(1) == 7
; run: @b(2) == 7
define i8 @a(i8 %x) { entry: %r = sub i8 0, %x  ret i8 %r }
define i8 @b(i8 %x) { entry: %r = sub i8 9, %x  ret i8 %r }
)";

TEST(Check, ReportsTheFirstWrongCallOfEachFunction) {
  const Verdict verdict = verdictOf(caseOf(kBatch), {"faulty:sub-swap"});
  const auto ofCall = [](uint32_t call) { return testing::Field(&Disagreement::call, call); };
  EXPECT_THAT(verdict.engines[0].disagreements, ElementsAre(ofCall(1), ofCall(3)));
}

TEST(Check, ReportsARunLineThatTheReferenceDoesNotGet) {
  EXPECT_EQ(complaintsOf(verdictOf(caseOf(kBatch), {"native"})),
            "wrong-expectation: expected 7, got 8\n");
}

TEST(Check, SuspectsTheReferenceOnlyWhenTwoFamiliesAgree) {
  const Case subject = computing("%d = sub i8 %x, %y  %r = smin i8 %d, %y");
  const auto suspects = [&](std::string_view second) {
    return verdictOf(subject, {"faulty:sub-swap,family=a+b", second}).reference.size();
  };
  EXPECT_EQ(suspects("faulty:sub-swap,family=c"), 1U);
  EXPECT_EQ(suspects("faulty:sub-swap,family=b"), 0U);
  EXPECT_EQ(suspects("native"), 0U);
}

TEST(Check, AnnouncesEachPhaseBeforeItBegins) {
  const Case subject = caseOf(kBatch);
  const auto engine = faultyRegistry().create("native").value();
  std::string phases;
  check(subject, answer(subject).value(), std::array{engine.get(), engine.get()}, {},
        [&](size_t index, Phase phase, uint32_t call) {
          phases += phase == Phase::Compiling ? fmt::format("[{}]", index) : std::to_string(call);
        });
  EXPECT_EQ(phases, "[0]01234[1]01234");
}

TEST(Check, LimitsAndListsOptionalSteps) {
  const Case subject = computing("%d = sub i8 %x, %y  %r = add i8 %d, 0");
  std::vector<std::string> steps;
  const auto failsWithin = [&](uint32_t limit) {
    steps.clear();
    const CompileRequest request{limit, [&](std::string_view step) { steps.emplace_back(step); }};
    return !complaintsOf(verdictOf(subject, {"faulty:fold,sub-swap,base=[native]"}, request))
                .empty();
  };
  EXPECT_FALSE(failsWithin(1));
  EXPECT_THAT(steps, ElementsAre("fold"));
  EXPECT_TRUE(failsWithin(3));
  EXPECT_THAT(steps, ElementsAre("fold", "sub-swap", testing::_));
}

TEST(Answer, RejectsOrDropsAnUndefinedCall) {
  Case subject = caseOf(R"(
; run: @f(1)
; run: @f(0)
; run: @f(2)
define i8 @f(i8 %x) { entry: %r = udiv i8 8, %x  ret i8 %r }
)");
  EXPECT_EQ(answer(subject).error().call, 1U);
  const Answers answers = answerDefinedCalls(subject);
  ASSERT_EQ(subject.calls.size(), 2U);
  EXPECT_EQ(answers.expectations.at(1).results->bytes[0], 4);
}

TEST(FindingKind, NamesRoundTrip) {
  EXPECT_EQ(findingKindNamed(nameOf(FindingKind::RunHang)), FindingKind::RunHang);
  EXPECT_EQ(nameOf(FindingKind::NotAtomic), "not-atomic");
  EXPECT_FALSE(findingKindNamed("wrong"));
}

} // namespace
} // namespace lockstep::oracle
