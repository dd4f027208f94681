#include "backend/opt/passes.h"

#include <lockstep/module.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace lockstep {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// The body of `@f` after that pass alone, or else the error.
std::string after(std::string_view pass, const std::string &body, const std::string &others = "") {
  Result<Module> module = parseModule("@g = global [4 x i32] zeroinitializer\n@h = global i32 0\n"
                                      "define i32 @f(i32 %x, i1 %c, ptr %p) {\n" +
                                      body + "\n}\n" + others);
  if (!module) {
    return module.error().message;
  }
  const Result<void> done = opt::optimize(
      *module, FunctionId{0}, [&](std::string_view step) { return step == pass; }, true);
  const std::string text = toString(*module);
  const size_t start = text.find("{\n") + 2;
  return done ? text.substr(start, text.find("}\n", start) + 2 - start) : done.error().message;
}

TEST(Inlining, CopiesAShortCalleeWithItsEffectsAndBothResults) {
  EXPECT_EQ(after("inlining", R"(e: %a, %b = call {i32, i1} @next(ptr %p, i32 %x)
   %r = select i1 %b, i32 0, %a
   ret i32 %r)",
                  R"(define {i32, i1} @next(ptr %to, i32 %v) {
   %s, %o = uadd.overflow i32 %v, 1
   store i32 %s, ptr %to
   ret i32 %s, i1 %o
})"),
            "e:\n  %0, %1 = uadd.overflow i32 %x, 1\n  store i32 %0, ptr %p, align 4\n"
            "  %r = select i1 %1, i32 0, %0\n  ret i32 %r\n}\n");
}

TEST(Inlining, LeavesWhatNeedsAFrameOfItsOwn) {
  const auto isInlined = [](const std::string &attribute, const std::string &line,
                            const std::string &passing = "") {
    const std::string text =
        after("inlining", "%r = call i32 @callee(ptr " + passing + " %p)\nret i32 %r",
              "define i32 @callee(ptr " + passing + " %q) " + attribute + " {\n%v = " + line +
                  "\nret i32 1\n}");
    EXPECT_THAT(text, HasSubstr("ret i32"));
    return !text.contains("call i32 @callee");
  };
  EXPECT_TRUE(isInlined("", "load i32, ptr %q"));
  EXPECT_FALSE(isInlined("noinline", "load i32, ptr %q"));
  EXPECT_FALSE(isInlined("", "load i32, ptr %q", "byval(4, 4)"));
  EXPECT_FALSE(isInlined("", "slot 4"));
  EXPECT_FALSE(isInlined("", "alloca i64 4"));
  EXPECT_FALSE(isInlined("", "copy i1 false\nguard i1 %v, ptr %q, exit 1"));
}

TEST(DeadCode, RemovesUnusedCyclesAndKeepsEffects) {
  EXPECT_EQ(after("dead-code", R"(e: br label %l
l: %i = phi i8 [0, %e], [%n, %l]
   %n = add i8 %i, 1
   %v = load volatile i8, ptr %p
   %s, %o = uadd.overflow i32 %x, 1
   br.if i1 %o, label %l, label %d
d: ret i32 0)"),
            "e:\n  br label %l\nl:\n  %v = load volatile i8, ptr %p, align 1\n"
            "  %s, %o = uadd.overflow i32 %x, 1\n  br.if i1 %o, label %l, label %d\n"
            "d:\n  ret i32 0\n}\n");
}

TEST(SlotsToSsa, PromotesOnlySlotsOfOneTypeThatDoNotEscape) {
  const std::string text = after("slots-to-ssa", R"(e: %a = slot 4
   %mixed = slot 4
   %escaped = slot 8
   store i32 1, ptr %a
   store i32 1, ptr %mixed
   store ptr %escaped, %escaped
   br.if i1 %c, label %t, label %j
t: store i32 %x, ptr %a
   br label %j
j: %byte = load i8, ptr %mixed
   %r = load i32, ptr %a
   ret i32 %r)");
  EXPECT_THAT(text, AllOf(HasSubstr("%0 = phi i32 [1, %e], [%x, %t]"), HasSubstr("ret i32 %0"),
                          Not(HasSubstr("ptr %a")), HasSubstr("store i32 1, ptr %mixed"),
                          HasSubstr("store ptr %escaped")));
}

TEST(ConstantPropagation, SeesThroughLoops) {
  const std::string text = after("constant-propagation", R"(e: br label %l
l: %k = phi i32 [7, %e], [%m, %j]
   %same = icmp eq i32 %k, 7
   br.if i1 %same, label %j, label %never
never: br label %j
j: %m = phi i32 [%k, %l], [%x, %never]
   br.if i1 %c, label %l, label %d
d: ret i32 %m)");
  EXPECT_THAT(text, AllOf(HasSubstr("ret i32 7"), Not(HasSubstr("never")), Not(HasSubstr("phi"))));
}

TEST(ConstantPropagation, KeepsAFlagThatVariesBesideAResultThatDoesNot) {
  const std::string text = after("constant-propagation", R"(e: br label %l
l: %k = phi i8 [0, %e], [-128, %l]
   %v, %o = umul.overflow i8 %k, 2
   br.if i1 %o, label %d, label %l
d: ret i32 1)");
  EXPECT_THAT(text, HasSubstr("br.if i1 %o"));
}

TEST(CfgCleanUp, FoldsBranchesSkipsEmptyBlocksAndMergesChains) {
  EXPECT_EQ(after("cfg-clean-up", R"(e: switch i8 2, label %no [1, label %no], [2, label %a]
no: ret i32 0
a: br.if i1 %c, label %hop, label %b
hop: br label %b
b: %y = abs i32 %x
   br label %z
z: %r = phi i32 [%y, %b]
   ret i32 %r)"),
            "e:\n  %y = abs i32 %x\n  ret i32 %y\n}\n");
}

TEST(LoadForwarding, ForwardsPastStoresThatCannotOverlap) {
  EXPECT_THAT(after("load-forwarding", R"(store i32 %x, ptr @g
   %q = ptradd ptr @g, i64 4
   store i32 1, ptr %q
   store i32 2, ptr @h
   %r = load i32, ptr @g
   ret i32 %r)"),
              HasSubstr("ret i32 %x"));
}

TEST(LoadForwarding, StopsAtWhatMayWrite) {
  for (const std::string between :
       {"store i8 0, ptr %p", "%q = ptradd ptr @g, i64 3\nstore i8 0, ptr %q",
        "%q = ptradd ptr @g, i32 %x\nstore i8 0, ptr %q", "load.atomic i32, ptr @h acquire",
        "call void %p()"}) {
    EXPECT_THAT(after("load-forwarding",
                      "store i32 %x, ptr @g\n" + between + "\n%r = load i32, ptr @g\nret i32 %r"),
                HasSubstr("ret i32 %r"))
        << between;
  }
}

std::string triangle(const std::string &arm) {
  return "e: br.if i1 %c, label %j, label %t\nt: %y = " + arm +
         "\nbr label %j\nj: %r = phi i32 [%y, %t], [5, %e]\nret i32 %r";
}

TEST(IfConversion, SelectsUnlessTheArmMayTrap) {
  EXPECT_EQ(after("if-conversion", triangle("add i32 %x, 1")),
            "e:\n  %y = add i32 %x, 1\n  %0 = select i1 %c, i32 5, %y\n  ret i32 %0\n}\n");
  EXPECT_THAT(after("if-conversion", triangle("udiv i32 1, %x")), HasSubstr("br.if"));
  EXPECT_THAT(after("if-conversion", triangle("load i32, ptr %p")), HasSubstr("br.if"));
}

TEST(IfConversion, KeepsTheOtherWaysIntoAJoin) {
  const std::string text = after("if-conversion", R"(e: br label %l
l: %k = phi i32 [%x, %e], [%a, %t], [%b, %u]
   %end = icmp eq i32 %k, 1
   br.if i1 %end, label %d, label %s
s: br.if i1 %c, label %t, label %u
t: %a = lshr i32 %k, 1
   br label %l
u: %b = sub i32 %k, 1
   br label %l
d: ret i32 %k)");
  EXPECT_THAT(text, AllOf(HasSubstr("%0 = select i1 %c, i32 %a, %b"),
                          HasSubstr("%k = phi i32 [%x, %e], [%0, %s]")));
}

TEST(DivideByConstant, TestsARemainderForZeroWithAMask) {
  const auto comparedWith = [](const std::string &constant) {
    return after("divide-by-constant", "%r = srem i32 %x, 8\n%z = icmp eq i32 %r, " + constant +
                                           "\n%w = zext i1 %z to i32\nret i32 %w");
  };
  EXPECT_THAT(comparedWith("0"), HasSubstr("and i32 %x, 7"));
  EXPECT_THAT(comparedWith("1"), Not(HasSubstr("and i32 %x, 7")));
}

TEST(DivideByConstant, LeavesNoDivision) {
  for (const std::string op : {"udiv", "sdiv", "urem", "srem"}) {
    EXPECT_THAT(after("divide-by-constant", "%r = " + op + " i32 %x, 7\nret i32 %r"),
                AllOf(HasSubstr("mul"), Not(HasSubstr(op))));
  }
}

TEST(ValueNumbering, ReusesWhatDominatesAndNothingElse) {
  const std::string text = after("value-numbering", R"(e: br label %m
m: %a = ctpop i32 %x
   br.if i1 %c, label %t, label %j
t: %b = ctpop i32 %x
   %u = abs i32 %b
   br label %j
j: %v = abs i32 %a
   ret i32 %v)");
  EXPECT_THAT(text, AllOf(HasSubstr("%u = abs i32 %a"), HasSubstr("ret i32 %v")));
}

std::string loopOf(const std::string &instructions) {
  return "e: br label %l\nl: " + instructions + "\nbr.if i1 %c, label %l, label %d\nd: ret i32 %r";
}

TEST(LoopInvariantMotion, HoistsWhatCannotTrapOrChange) {
  const auto isHoisted = [](const std::string &instructions) {
    const std::string text = after("loop-invariant-motion", loopOf(instructions));
    EXPECT_THAT(text, HasSubstr("ret i32 %r"));
    return text.find("%r =") < text.find("l:");
  };
  EXPECT_TRUE(isHoisted("%a = abs i32 %x\n%r = mul i32 %a, %a"));
  EXPECT_TRUE(isHoisted("%r = load i32, ptr @h\nstore i32 %r, ptr @g"));
  EXPECT_FALSE(isHoisted("%r = udiv i32 1, %x"));
  EXPECT_FALSE(isHoisted("%r = load i32, ptr %p"));
  EXPECT_FALSE(isHoisted("%r = load i32, ptr @h\nstore i32 %r, ptr %p"));
  EXPECT_FALSE(isHoisted("%r = load i32, ptr @h\nfence acquire"));
}

} // namespace
} // namespace lockstep
