#include "oracle/case/case_file.h"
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

TEST(WeakOutcomes, NeedSeqCstToForbidStoreBuffering) {
  constexpr std::string_view kAll = "{0, 0} {0, 1} {1, 0} {1, 1}";
  EXPECT_EQ(resultsOf(storeBuffering("monotonic", "")), kAll);
  EXPECT_EQ(resultsOf(storeBuffering("monotonic", "fence acq_rel")), kAll);
  // One thread has a fence, and the other has seq_cst accesses. Both have one more access.
  const auto mixed = [](std::string_view load) {
    return race("store.atomic i8 1, ptr @x monotonic  fence seq_cst "
                "%r = load.atomic i8, ptr @y monotonic  store.atomic i16 1, ptr @wide monotonic",
                fmt::format("store.atomic i8 1, ptr @y seq_cst  %r = load.atomic i8, ptr @x {} "
                            "store.atomic i16 2, ptr @wide monotonic",
                            load));
  };
  EXPECT_EQ(resultsOf(mixed("seq_cst")), "{0, 1} {1, 0} {1, 1}");
  EXPECT_EQ(resultsOf(mixed("acquire")), kAll);
}

TEST(WeakOutcomes, PassAMessageOnlyFromAReleaseToAnAcquire) {
  const auto canMiss = [](std::string_view send, std::string_view receive) {
    return resultsOf(
               race(fmt::format("store.atomic i8 1, ptr @x monotonic  {}  %r = copy i8 0", send),
                    fmt::format("{}  %data = load.atomic i8, ptr @x monotonic "
                                "%r = sub i8 %flag, %data",
                                receive)))
        .contains("{0, 1}");
  };
  constexpr std::string_view kRelease = "store.atomic i8 1, ptr @y release";
  constexpr std::string_view kAcquire = "%flag = load.atomic i8, ptr @y acquire";
  EXPECT_FALSE(canMiss(kRelease, kAcquire));
  EXPECT_FALSE(canMiss("fence release  store.atomic i8 1, ptr @y monotonic",
                       "%flag = atomicrmw or ptr @y, i8 0 release  fence acquire"));
  EXPECT_TRUE(canMiss(kRelease, "%flag = load.atomic i8, ptr @y monotonic"));
  EXPECT_TRUE(canMiss("fence acquire  store.atomic i8 1, ptr @y monotonic", kAcquire));
  // Since C++20 an update continues a release sequence, and a store does not.
  EXPECT_FALSE(canMiss(
      "store.atomic i8 0, ptr @y release  %o = atomicrmw add ptr @y, i8 1 monotonic", kAcquire));
  EXPECT_TRUE(
      canMiss("store.atomic i8 0, ptr @y release  store.atomic i8 1, ptr @y monotonic", kAcquire));
}

TEST(WeakOutcomes, BufferLoadsButTakeNothingFromThinAir) {
  const auto loadBuffering = [](std::string_view load, std::string_view value,
                                std::string_view store) {
    constexpr std::string_view kBody =
        "%r = load.atomic i8, ptr @{} {}  store.atomic i8 {}, ptr @{} {}";
    return resultsOf(race(fmt::format(kBody, "x", load, value, "y", store),
                          fmt::format(kBody, "y", load, value, "x", store)));
  };
  EXPECT_EQ(loadBuffering("monotonic", "1", "release"), "{0, 0} {0, 1} {1, 0} {1, 1}");
  EXPECT_EQ(loadBuffering("acquire", "1", "release"), "{0, 0} {0, 1} {1, 0}");
  EXPECT_EQ(loadBuffering("monotonic", "%r", "monotonic"), "{0, 0}");
  // No execution without a buffered load writes the 6.
  EXPECT_THAT(resultsOf(race("%r = atomicrmw add ptr @x, i8 1 monotonic "
                             "store.atomic i8 1, ptr @y monotonic",
                             "%r = load.atomic i8, ptr @y monotonic  %more = add i8 %r, 5 "
                             "%old = atomicrmw add ptr @x, i8 %more monotonic")),
              HasSubstr("{6, 1}"));
}

TEST(WeakOutcomes, KeepOnlyMonotonicReadsCoherent) {
  const auto twice = [](std::string_view ordering) {
    return resultsOf(race(kSend, fmt::format("%a = load.atomic i8, ptr @y {0} "
                                             "%b = load.atomic i8, ptr @y {0}  %r = sub i8 %b, %a",
                                             ordering)));
  };
  EXPECT_EQ(twice("monotonic"), "{0, 0} {0, 1}");
  EXPECT_EQ(twice("unordered"), "{0, -1} {0, 0} {0, 1}");
}

TEST(WeakOutcomes, RejectWhatOnlyAWeakExecutionMakesUndefined) {
  EXPECT_THAT(resultsOf(race(kSend, waitThenRead("monotonic"))), HasSubstr("data race on @x"));
  constexpr std::string_view kSendLoosely =
      "store.atomic i8 1, ptr @x monotonic  store.atomic i8 1, ptr @y monotonic  %r = copy i8 0";
  constexpr std::string_view kReceive = R"(%flag = load.atomic i8, ptr @y monotonic
      %data = load.atomic i8, ptr @x monotonic  %missed = icmp ugt i8 %flag, %data )";
  EXPECT_THAT(resultsOf(race(kSendLoosely, std::string(kReceive) + R"(
      %divisor = select i1 %missed, i8 0, i8 1  %r = udiv i8 1, %divisor)")),
              HasSubstr("udiv"));
  EXPECT_THAT(resultsOf(race(kSendLoosely, std::string(kReceive) + R"(br label %wait
      wait: %r = load.atomic i8, ptr @y monotonic  br.if i1 %missed, label %wait, label %done
      done:)")),
              HasSubstr("may never end"));
}

TEST(WeakOutcomes, LetAWeakExchangeFailForNoReason) {
  const auto exchange = [](std::string_view word) {
    return resultsOf(parseLlvmCase(fmt::format(R"(; run: @try() || @idle()
@x = global i8 0
define i1 @try() {{
  %pair = cmpxchg {} ptr @x, i8 0, i8 1 seq_cst seq_cst
  %done = extractvalue {{i8, i1}} %pair, 1
  ret i1 %done
}}
define void @idle() {{ ret void }})",
                                               word))
                         .value());
  };
  EXPECT_FALSE(exchange("").contains(' '));
  EXPECT_TRUE(exchange("weak").contains(' '));
}

TEST(WeakOutcomes, TakeNoClaimOnTrust) {
  const auto complaints = [](std::string_view ordering, std::string_view claim) {
    return complaintsOf(verdictOf(storeBuffering(ordering, "", claim), {}));
  };
  EXPECT_EQ(complaints("monotonic", "\n; sometimes: == {0, 0}"), "");
  EXPECT_THAT(complaints("monotonic", "\n; never: == {0, 0}"), HasSubstr("wrong-expectation"));
  EXPECT_THAT(complaints("seq_cst", "\n; sometimes: == {0, 0}"), HasSubstr("wrong-expectation"));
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
