#include "backend/tests/opt/compared.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>

namespace lockstep::samples {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The C way: both paths meet in one return.
std::string recursive(const std::string &ending, const std::string &entry = "") {
  return fmt::format(R"(
    define i64 @f(i64 %x, i64 %y) {{
    entry:
      {}
      %isBase = icmp sle i64 %x, 0
      br.if i1 %isBase, label %return, label %deeper
    deeper:
      %less = sub i64 %x, 1
      %other = xor i64 %y, %x
      {}
      br label %return
    return:
      %result = phi i64 [%y, %entry], [%r, %deeper]
      ret i64 %result
    }})",
                     entry, ending);
}

TEST(TailRecursion, BecomesALoopWithATotal) {
  const std::string call = "call i64 @f(i64 %less, i64 %other)";
  for (const std::string &ending : {"%r = " + call, "%c = " + call + "\n%r = add nsw i64 %c, %y",
                                    "%c = " + call + "\n%r = mul i64 %x, %c"}) {
    const Compared compared(recursive(ending));
    EXPECT_THAT(compared.optimized(), Not(HasSubstr("call")));
    compared.expectSameWithin(-1, 6);
  }
  for (const std::string &text :
       {recursive("%c = " + call + "\n%r = sub i64 %x, %c"),
        recursive("%c = " + call + "\n%r = add i64 %c, %c"),
        recursive("%r = call notail i64 @f(i64 %less, i64 %other)"),
        recursive("%r = " + call, "%s = slot 8\nstore volatile i64 %x, ptr %s")}) {
    EXPECT_FALSE(Compared(text).isChangedBy("tail-recursion")) << text;
  }
}

constexpr const char *kPredicateInLoop = R"(
  define i32 @precedes(i64 %a, i64 %b) {
  entry:
    %isSame = icmp eq i64 %a, %b
    br.if i1 %isSame, label %same, label %differs
  same:
    ret i32 0
  differs:
    %rest = urem i64 %a, %b
    %narrow = trunc i64 %rest to i32
    ret i32 %narrow
  }
  define i64 @f(i64 %x, i64 %y) {
  entry:
    br label %loop
  loop:
    %i = phi i64 [0, %entry], [%next, %join]
    %sum = phi i64 [0, %entry], [%total, %join]
    %answer = call i32 @precedes(i64 %i, i64 %y)
    %holds = icmp ne i32 %answer, 0
    br.if i1 %holds, label %yes, label %join
  yes:
    %part = udiv i64 %i, %y
    br label %join
  join:
    %term = phi i64 [%part, %yes], [100, %loop]
    %total = add i64 %sum, %term
    %next = add i64 %i, 1
    %more = icmp ult i64 %next, %x
    br.if i1 %more, label %loop, label %done
  done:
    ret i64 %total
  })";

TEST(Inlining, TakesABranchingCalleeIntoALoop) {
  const Compared compared(kPredicateInLoop);
  EXPECT_THAT(compared.optimized(), Not(HasSubstr("call")));
  compared.expectSameWithin(1, 7);
}

TEST(JumpThreading, PassesByTheTestOfAnInlinedResult) {
  const Compared compared(kPredicateInLoop);
  EXPECT_THAT(compared.without("jump-threading"), HasSubstr("phi i32"));
  EXPECT_THAT(compared.optimized(), Not(HasSubstr("phi i32")));
}

TEST(JumpThreading, PassesByATestAndThenASwitchOfOneCode) {
  const Compared compared(R"(
    define i64 @f(i64 %x, i64 %y) {
    entry:
      %small = icmp slt i64 %x, 2
      br.if i1 %small, label %leaves, label %inner
    leaves:
      br label %inner
    inner:
      %code = phi i32 [0, %entry], [1, %leaves]
      %goesOn = icmp eq i32 %code, 0
      br.if i1 %goesOn, label %rest, label %outer
    rest:
      br label %outer
    outer:
      %way = phi i32 [%code, %inner], [2, %rest]
      switch i32 %way, label %never [1, label %early], [2, label %late]
    never:
      unreachable
    early:
      ret i64 %x
    late:
      ret i64 %y
    })");
  EXPECT_THAT(compared.optimized(), Not(testing::ContainsRegex("phi|switch")));
  compared.expectSameWithin(0, 3);
}

TEST(BranchSplitting, GivesEachComparisonItsOwnBranch) {
  for (const char *junction : {"or i1 %a, %b", "and i1 %a, %b", "select i1 %a, i1 true, i1 %b",
                               "select i1 %a, i1 %b, i1 false"}) {
    const Compared compared(fmt::format(R"(
      define i64 @f(i64 %x, i64 %y) {{
      entry:
        %a = icmp sgt i64 %x, 0
        %b = icmp slt i64 %y, 1
        %joined = {}
        br.if i1 %joined, label %yes, label %done
      yes:
        %quotient = sdiv i64 100, %x
        br label %done
      done:
        %result = phi i64 [%quotient, %yes], [%y, %entry]
        ret i64 %result
      }})",
                                        junction));
    EXPECT_THAT(compared.optimized(), Not(HasSubstr("%joined")));
    for (const int64_t x : {-3, 3}) {
      compared.expectSame(x, -1);
      compared.expectSame(x, 2);
    }
  }
}

TEST(JumpThreading, LeavesATestWhoseAnswerIsUsedAgain) {
  const auto both = [](const char *result) {
    return Compared(fmt::format(R"(
      define i64 @f(i64 %x, i64 %y) {{
      entry:
        %first = icmp sgt i64 %x, 0
        br.if i1 %first, label %second, label %test
      second:
        %quotient = sdiv i64 %y, %x
        %odd = trunc i64 %quotient to i1
        br label %test
      test:
        %both = phi i1 [false, %entry], [%odd, %second]
        br.if i1 %both, label %yes, label %no
      yes:
        ret i64 %x
      no:
        %result = zext i1 {} to i64
        ret i64 %result
      }})",
                                result));
  };
  EXPECT_TRUE(both("%first").isChangedBy("jump-threading"));
  EXPECT_FALSE(both("%both").isChangedBy("jump-threading"));
  both("%first").expectSameWithin(-2, 4);
}

TEST(DivideByConstant, OnlyShiftsWhatIsKnownToBeAMultiple) {
  const auto dividing = [](const char *predicate, int modulus) {
    return Compared(fmt::format(R"(
      define i64 @f(i64 %x, i64 %y) {{
      entry:
        %rest = srem i64 %x, {}
        %holds = icmp {} i64 %rest, 0
        br.if i1 %holds, label %divide, label %leave
      divide:
        %quotient = sdiv i64 %x, 4
        ret i64 %quotient
      leave:
        ret i64 %y
      }})",
                                modulus, predicate));
  };
  EXPECT_THAT(dividing("eq", 4).optimized(), Not(HasSubstr("lshr")));
  for (const Compared &compared : {dividing("eq", 4), dividing("ne", 4), dividing("eq", 2)}) {
    compared.expectSameWithin(-9, 5);
  }
}

TEST(SlotsToSsa, PromotesFieldsThatDoNotOverlap) {
  const auto withFieldAt = [](int offset) {
    return Compared(fmt::format(R"(
      define i64 @f(i64 %x, i64 %y) {{
        %pair = slot 16, align 8
        %field = ptradd ptr %pair, i64 {}
        store i64 %x, ptr %pair
        store i64 %y, ptr %field, align 1
        %result = load i64, ptr %pair
        ret i64 %result
      }})",
                                offset));
  };
  EXPECT_THAT(withFieldAt(8).optimized(), Not(HasSubstr("slot")));
  EXPECT_THAT(withFieldAt(7).optimized(), HasSubstr("slot"));
  withFieldAt(7).expectSame(1, 2);
  withFieldAt(8).expectSame(1, 2);
}

} // namespace
} // namespace lockstep::samples
