#include "generators/inputs/chosen_inputs.h"
#include "oracle/case/case_file.h"
#include "oracle/case/layout.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

namespace lockstep::generators {
namespace {

using oracle::Call;
using testing::HasSubstr;
using testing::IsSupersetOf;

/// For the function `@f`.
ChosenInputs inputsFor(std::string_view text) {
  const oracle::Case subject = oracle::parseLlvmCase(text, oracle::Calls::Optional).value();
  Random random(1);
  return chooseInputs(subject, std::array<std::string, 1>{"f"}, kThoroughEffort, random).value();
}

/// Of a function that returns a byte.
std::set<int> bytesReturned(const ChosenInputs &chosen) {
  std::set<int> results;
  for (const oracle::Expectation &each : chosen.answers.expectations) {
    if (each.results->compared.front() != 0) {
      results.insert(each.results->bytes.front());
    }
  }
  return results;
}

bool hasCall(const ChosenInputs &chosen, const std::function<bool(const Call &)> &holds) {
  return std::ranges::any_of(chosen.subject.calls, holds);
}

TEST(ChosenInputs, AreAllThatThereAreWhereThoseAreFew) {
  const ChosenInputs chosen = inputsFor(R"(
    define i3 @f(i3 %x, i2 noundef %y) {
      %wide = zext i2 %y to i3
      %q = udiv i3 %x, %wide
      ret i3 %q
    })");
  EXPECT_TRUE(chosen.isExhaustive);
  // Eight numbers and poison, by three divisors.
  EXPECT_EQ(chosen.subject.calls.size(), 27);
}

TEST(ChosenInputs, OfManyMutantsShareOneLimitOnMemory) {
  std::string text = "@large = global [1000000 x i8] zeroinitializer\n";
  std::vector<std::string> names;
  while (names.size() < 40) {
    names.push_back("f" + std::to_string(names.size()));
    text += "define void @" + names.back() + "(i8 %x) {\nstore i8 %x, ptr @large\nret void\n}\n";
  }
  const oracle::Case subject = oracle::parseLlvmCase(text, oracle::Calls::Optional).value();
  Random random(1);
  const ChosenInputs chosen = chooseInputs(subject, names, kQuickEffort, random).value();
  EXPECT_THAT(chosen.subject.calls.size(), testing::AllOf(testing::Gt(0), testing::Le(24)));
  EXPECT_THAT(chosen.skipped.back().reason, HasSubstr("all the room"));
}

TEST(ChosenInputs, PassAssumptionsAndComparisonsInARow) {
  const ChosenInputs chosen = inputsFor(R"(
    define i8 @f(i64 %x, i32 %y) {
      %m = mul i64 %x, 1000003
      %a = add i64 %m, 987654321
      %first = icmp eq i64 %a, 123456789012
      call void @llvm.assume(i1 %first)
      %s = xor i32 %y, 1515870810
      %second = icmp eq i32 %s, 777777
      %r = zext i1 %second to i8
      ret i8 %r
    })");
  EXPECT_FALSE(chosen.isExhaustive);
  EXPECT_THAT(bytesReturned(chosen), IsSupersetOf({0, 1}));
}

TEST(ChosenInputs, KeepWithinAttributesAndMakeOtherLanesPoison) {
  const ChosenInputs chosen = inputsFor(R"(
    define void @f(i32 noundef range(i32 1000, 1010) %x, <2 x i32> %v, ptr nonnull align 16 %p) {
      ret void
    })");
  EXPECT_EQ(chosen.subject.calls.size(), kThoroughEffort.calls);
  for (const Call &call : chosen.subject.calls) {
    const auto &arguments = call.arguments;
    EXPECT_TRUE(arguments[0].poison == 0 && arguments[0].lanes[0] - 1000 < 10);
    EXPECT_TRUE(arguments[2].poison != 0 || (arguments[2].base && arguments[2].lanes[0] % 16 == 0));
  }
  EXPECT_TRUE(hasCall(chosen, [](const Call &call) { return call.arguments[1].poison == 2; }));
}

TEST(ChosenInputs, PointersAreNullSharedOverlappingAndApart) {
  const ChosenInputs chosen = inputsFor(R"(
    define void @f(ptr %p, ptr %q, ptr noalias %r) {
      %none = icmp eq ptr %p, null
      br i1 %none, label %done, label %copy
    copy:
      %v = load i32, ptr %p, align 1
      store i32 %v, ptr %q, align 1
      store i32 %v, ptr %r
      br label %done
    done:
      ret void
    })");
  std::set<int64_t> distances;
  for (const Call &call : chosen.subject.calls) {
    const auto &arguments = call.arguments;
    if (arguments[0].base && arguments[0].base == arguments[1].base) {
      distances.insert(static_cast<int64_t>(arguments[1].lanes[0] - arguments[0].lanes[0]));
    }
    EXPECT_TRUE(!arguments[2].base || arguments[2].base != arguments[0].base);
  }
  EXPECT_TRUE(distances.contains(0));
  EXPECT_TRUE(std::ranges::any_of(distances, [](int64_t each) { return each % 4 != 0; }));
  EXPECT_TRUE(hasCall(chosen, [](const Call &call) {
    return !call.arguments[0].base && call.arguments[0].poison == 0;
  }));
  EXPECT_TRUE(hasCall(chosen, [](const Call &call) {
    return call.arguments[0].base && call.arguments[0].base != call.arguments[1].base;
  }));
}

TEST(ChosenInputs, BuffersGrowToWhatALoopTouches) {
  const ChosenInputs chosen = inputsFor(R"(
    define void @f(ptr %a) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [ 0, %entry ], [ %n, %loop ]
      %p = getelementptr inbounds i64, ptr %a, i64 %i
      store i64 %i, ptr %p
      %n = add nuw nsw i64 %i, 1
      %d = icmp eq i64 %n, 2048
      br i1 %d, label %exit, label %loop
    exit:
      ret void
    })");
  EXPECT_FALSE(chosen.subject.calls.empty());
  EXPECT_GE(oracle::memorySize(chosen.subject.module), 8 * 2048);
}

TEST(ChosenInputs, MemoryHoldsPointersRangesAndCallbacks) {
  const ChosenInputs chosen = inputsFor(R"(
    define i8 @f(ptr %object) {
      %table = load ptr, ptr %object
      %slot = getelementptr inbounds i8, ptr %table, i64 24
      %method = load ptr, ptr %slot
      call void %method(i32 1)
      %at.begin = getelementptr inbounds i8, ptr %object, i64 8
      %at.end = getelementptr inbounds i8, ptr %object, i64 16
      %begin = load ptr, ptr %at.begin
      %end = load ptr, ptr %at.end
      %from = ptrtoint ptr %begin to i64
      %to = ptrtoint ptr %end to i64
      %size = sub i64 %to, %from
      %r = trunc i64 %size to i8
      ret i8 %r
    })");
  EXPECT_GE(bytesReturned(chosen).size(), 2);
}

TEST(ChosenInputs, AnArgumentThatIsCalledIsAStub) {
  const ChosenInputs chosen = inputsFor(R"(
    define i8 @f(ptr %callee, i8 %x) {
      %r = call i8 %callee(i8 %x)
      ret i8 %r
    })");
  EXPECT_GE(bytesReturned(chosen).size(), 2);
  const std::string text = oracle::formatCase(chosen.subject);
  EXPECT_THAT(text, HasSubstr("; run: @f(@callback, "));
  EXPECT_EQ(oracle::parseCase(text).value().calls.front().arguments,
            chosen.subject.calls.front().arguments);
}

TEST(ChosenInputs, AFunctionWithNoDefinedCallIsSkippedWithTheReason) {
  const ChosenInputs chosen = inputsFor(R"(
    define i32 @f(i32 %x) {
      %q = udiv i32 %x, 0
      ret i32 %q
    })");
  EXPECT_TRUE(chosen.subject.calls.empty());
  ASSERT_EQ(chosen.skipped.size(), 1);
  EXPECT_THAT(chosen.skipped.front().reason, HasSubstr("division by zero"));
}

} // namespace
} // namespace lockstep::generators
