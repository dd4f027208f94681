#include "oracle/case/outcome_text.h"
#include "oracle/case/race.h"
#include "oracle/reference/interleavings/interleavings.h"
#include "oracle/tests/support/cases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <string>

namespace lockstep::oracle {
namespace {

using testing::HasSubstr;

/// Each body leaves its result in `%r`.
Case race(std::string_view left, std::string_view right, std::string_view claims = "") {
  return caseOf(fmt::format(R"(; run: @left() || @right(){}
@x = global i8 0, align 2
@y = global i8 0
@wide = global i16 0
define i8 @left() {{ entry: {} ret i8 %r }}
define i8 @right() {{ entry: {} ret i8 %r }})",
                            claims, left, right));
}

/// The distinct results in order, or why there are none.
std::string resultsOf(const Case &subject) {
  const auto answers = answer(subject);
  if (!answers) {
    return answers.error().rejection.message;
  }
  std::set<std::string> texts;
  for (const Expectation &outcome : answers->races.at(0).outcomes) {
    texts.insert(formatResults(subject.module, resultTypes(subject.module, subject.calls),
                               *outcome.results));
  }
  return fmt::to_string(fmt::join(texts, " "));
}

Case storeBuffering(std::string_view ordering, std::string_view between,
                    std::string_view claims = "") {
  constexpr std::string_view kBody =
      "store.atomic i8 1, ptr @{0} {2}  {3}  %r = load.atomic i8, ptr @{1} {2}";
  return race(fmt::format(kBody, "x", "y", ordering, between),
              fmt::format(kBody, "y", "x", ordering, between), claims);
}

std::string waitThenRead(std::string_view ordering) {
  return fmt::format(R"(br label %wait
    wait: %flag = load.atomic i8, ptr @y {}  %set = icmp ne i8 %flag, 0
          br.if i1 %set, label %read, label %wait
    read: %r = load i8, ptr @x)",
                     ordering);
}

constexpr std::string_view kSend =
    "store i8 7, ptr @x  store.atomic i8 1, ptr @y release  %r = copy i8 0";

TEST(Interleavings, ListEveryOutcome) {
  EXPECT_EQ(resultsOf(storeBuffering("seq_cst", "")), "{0, 1} {1, 0} {1, 1}");
  EXPECT_EQ(resultsOf(storeBuffering("monotonic", "fence seq_cst")), "{0, 1} {1, 0} {1, 1}");
  const std::string_view add = "%r = atomicrmw add ptr @x, i8 1 monotonic";
  EXPECT_EQ(resultsOf(race(add, add)), "{0, 1} {1, 0}");
  EXPECT_EQ(resultsOf(race(kSend, waitThenRead("acquire"))), "{0, 7}");
}

TEST(Interleavings, DoNotJudgeWhatWeakOrderingsLeaveOpen) {
  const std::string_view twice =
      "%a = load.atomic i8, ptr @y unordered  %r = load.atomic i8, ptr @y unordered";
  for (const Case &subject :
       {storeBuffering("monotonic", ""), storeBuffering("monotonic", "fence acq_rel"),
        race(kSend, waitThenRead("monotonic")), race(kSend, twice)}) {
    EXPECT_THAT(resultsOf(subject), HasSubstr("weak orderings"));
  }
  const Case claimed = storeBuffering("monotonic", "", "\n; sometimes: == {0, 0}");
  EXPECT_FALSE(answer(claimed).value().races.at(0).onlyRightOnes);
}

TEST(Interleavings, RejectWhatIsUndefined) {
  EXPECT_THAT(resultsOf(race(kSend, "%r = load i8, ptr @x")), HasSubstr("data race on @x"));
  EXPECT_THAT(resultsOf(race("%r = copy i8 0", waitThenRead("acquire"))), HasSubstr("never end"));
  EXPECT_THAT(resultsOf(race("%r = atomicrmw add ptr @wide, i8 1 seq_cst",
                             "store.atomic i16 1, ptr @wide seq_cst  %r = copy i8 0")),
              HasSubstr("overlap only in part"));
  EXPECT_THAT(resultsOf(race(kSend, "%d = load.atomic i8, ptr @y acquire  %r = udiv i8 1, %d")),
              HasSubstr("udiv"));
  EXPECT_THAT(resultsOf(race(kSend, "memset ptr @x, i8 0, i64 1  %r = copy i8 0")),
              HasSubstr("cannot use this memset"));
}

TEST(Interleavings, CheckClaims) {
  EXPECT_EQ(complaintsOf(verdictOf(storeBuffering("seq_cst", "", "\n; never: == {1, 1}"), {})),
            "wrong-expectation: expected never {1, 1}, got {1, 1}, @x = 1, @y = 1\n");
  EXPECT_THAT(complaintsOf(verdictOf(storeBuffering("seq_cst", "", " == {0, 1}"), {})),
              HasSubstr("wrong-expectation: expected {0, 1}"));
  EXPECT_EQ(complaintsOf(verdictOf(storeBuffering("seq_cst", "", ", @x = 1"), {})), "");
}

TEST(Interleavings, ARejectedRaceIsDroppedWhole) {
  Case subject =
      race(kSend, "%r = load i8, ptr @x", "\n; run: @left()\n; run: @right() || @right()");
  const Answers answers = answerDefinedCalls(subject);
  EXPECT_EQ(subject.calls.size(), 3U);
  EXPECT_EQ(answers.expectations.size(), 3U);
  EXPECT_EQ(answers.races.at(0).firstCall, 1U);
}

} // namespace
} // namespace lockstep::oracle
