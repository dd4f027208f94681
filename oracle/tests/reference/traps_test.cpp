// Where correct compilers differ, the reference must mask the difference or reject the call.

#include "oracle/tests/support/reference_runs.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

namespace lockstep::oracle {
namespace {

TEST(ReferenceTraps, EachBrokenFlagGivesPoison) {
  for (const std::string_view instruction :
       {"add nsw i8 127, 1", "add nuw i8 -1, 1", "sub nsw i8 -128, 1", "sub nuw i8 0, 1",
        "mul nsw i8 -128, -1", "mul nuw i8 16, 16", "shl nsw i8 64, 1", "shl nuw i8 -128, 1",
        "udiv exact i8 7, 3", "sdiv exact i8 7, 3", "lshr exact i8 3, 1", "ashr exact i8 3, 1",
        "or disjoint i8 1, 3", "ctlz nonzero i8 0", "cttz nonzero i8 0", "abs nsw i8 -128",
        "trunc nuw i9 256 to i8", "trunc nsw i9 128 to i8", "zext nneg i4 -1 to i8"}) {
    EXPECT_THAT(referenceValue("i8", fmt::format("%r = {}", instruction)),
                isUndefined("poison, from a flag"))
        << instruction;
  }
  EXPECT_THAT(referenceValue("i1", "%r = icmp samesign ult i8 1, -1"), isUndefined("a flag"));
  EXPECT_THAT(referenceValue("f32", "%r = uitofp nneg i8 -1 to f32"), isUndefined("a flag"));
}

TEST(ReferenceTraps, OtherSourcesOfPoisonAreNamed) {
  EXPECT_THAT(referenceValue("i64", "%r = shl i64 1, 65"), isUndefined("a shift by the width"));
  EXPECT_THAT(referenceValue("i32", "%r = fptosi f32 1e30 to i32"), isUndefined("does not fit"));
  EXPECT_THAT(referenceValue("i32", "%r = fptoui f32 nan to i32"), isUndefined("does not fit"));
  EXPECT_THAT(referenceValue("i8", "%r = extractelement <4 x i8> splat(1), i32 5"),
              isUndefined("a lane index"));
  EXPECT_THAT(referenceValue("<2 x i8>", "%r = insertelement <2 x i8> splat(1), i8 0, i32 2"),
              isUndefined("a lane index"));
}

TEST(ReferenceTraps, PoisonStaysInItsLaneAndOutOfTheArmNotTaken) {
  EXPECT_EQ(referenceValue("<2 x i8>", "%r = add nsw <2 x i8> <127, 1>, splat(1)"), "<any, 2>");
  EXPECT_EQ(referenceValue("i8", "%r = select i1 true, i8 1, poison"), "1");
  EXPECT_THAT(referenceValue("i8", "%r = select i1 poison, i8 1, 1"), isUndefined("poison"));
  EXPECT_THAT(referenceValue("i8", "%r = and i8 poison, 0"), isUndefined("poison"));
  EXPECT_THAT(referenceValue("i16", "%v = add nsw <2 x i8> <127, 1>, splat(1)\n"
                                    "%r = bitcast <2 x i8> %v to i16"),
              isUndefined("poison"));
}

TEST(ReferenceTraps, FreezeMakesNothingComparable) {
  EXPECT_THAT(referenceValue("i8", "%r = freeze i8 poison"), isUndefined("unspecified"));
  EXPECT_EQ(referenceValue("i8", "%f = freeze i8 poison\n%r = and i8 %f, 15"), "0x0 mask 0xf0");
  EXPECT_EQ(referenceValue("i8", "%r = select i1 undef, i8 4, 5"), "0x4 mask 0xfe");
  EXPECT_THAT(referenceValue("i8", "%r = add nsw i8 undef, 1"), isUndefined("poison"));
}

TEST(ReferenceTraps, BadDivisionIsUndefinedEvenWhenUnused) {
  const auto dividing = [](std::string_view instruction) {
    return referenceValue("i8", fmt::format("%q = {}\n%r = copy i8 0", instruction));
  };
  EXPECT_EQ(dividing("udiv i8 1, 0"), "undefined: `%q = udiv` in @main: division by zero");
  EXPECT_THAT(dividing("urem <2 x i8> splat(1), <1, 0>"), isUndefined("division by zero"));
  EXPECT_THAT(dividing("sdiv i64 0x8000000000000000, -1"), isUndefined("most negative"));
  EXPECT_THAT(dividing("srem i1 true, true"), isUndefined("most negative"));
  EXPECT_THAT(dividing("srem i8 poison, -1"), isUndefined("may be the most negative"));
  EXPECT_THAT(dividing("udiv i8 1, undef"), isUndefined("the divisor is unspecified"));
  EXPECT_THAT(dividing("udiv i8 1, poison"), isUndefined("the divisor is poison"));
  EXPECT_EQ(dividing("sdiv i8 poison, 2"), "0");
}

TEST(ReferenceTraps, ABranchMustBeDecided) {
  EXPECT_THAT(referenceValue("i8", "br.if i1 undef, label %a, label %a\na:\n%r = copy i8 0"),
              isUndefined("the condition is unspecified: it depends on the constant undef"));
  EXPECT_THAT(referenceValue("i8", "switch i8 poison, label %a\na:\n%r = copy i8 0"),
              isUndefined("`switch` in @main: the value is poison"));
}

TEST(ReferenceTraps, TheBitsOfAComputedNanAreOpen) {
  const std::string nan = "%n = fdiv f32 0.0, 0.0\n";
  EXPECT_EQ(referenceValue("i32", nan + "%r = bitcast f32 %n to i32"),
            "0x7fc00000 mask 0x7fc00000");
  EXPECT_EQ(referenceValue("f32", nan + "%r = copysign f32 1.0, %n"), "0x3f800000 mask 0x7fffffff");
  EXPECT_EQ(referenceValue("f32", nan + "%r = fabs f32 %n"), "nan");
  EXPECT_EQ(referenceValue("f32", nan + "%r = minnum f32 %n, 1.0"), "1.0");
  EXPECT_EQ(
      referenceValue("i8", nan + "store f32 %n, ptr @g\n%r = copy i8 0", "@g = global f32 0.0"),
      "0, @g = nan");
}

TEST(ReferenceTraps, ASignallingNanMayOrMayNotBeQuieted) {
  const std::string product = "%n = fmul f32 0x7f800001, 1.0\n";
  EXPECT_EQ(referenceValue("i32", product + "%r = bitcast f32 %n to i32"),
            "0x7f800000 mask 0x7f800000");
  EXPECT_THAT(referenceValue("f32", product + "%r = maxnum f32 %n, 1.0"),
              isUndefined("signalling"));
  EXPECT_THAT(referenceValue("f32", "%r = minnum f32 0x7f800001, 1.0"), isUndefined("signalling"));
}

TEST(ReferenceTraps, ANanCanonicalisedOnItsIntegerBitsIsExact) {
  for (const std::string_view source : {"fdiv f32 0.0, 0.0", "fmul f32 0x7f800001, 1.0"}) {
    for (const std::string_view test :
         {"%a = and i32 %b, 0x7fffffff\n%is = icmp ugt i32 %a, 0x7f800000",
          "%a = shl i32 %b, 1\n%is = icmp ugt i32 %a, 0xff000000",
          "%a = and i32 %b, 0x7fffff\n%is = icmp ne i32 %a, 0", "%is = fcmp uno f32 %n, 0.0",
          R"(%s = slot 4, align 4
             store f32 %n, ptr %s
             %l = load i32, ptr %s
             %a = and i32 %l, 0x7fffffff
             %is = icmp sgt i32 %a, 0x7f800000)"}) {
      EXPECT_EQ(referenceValue("i32", fmt::format("%n = {}\n%b = bitcast f32 %n to i32\n{}\n"
                                                  "%r = select i1 %is, i32 7, %b",
                                                  source, test)),
                "7")
          << source << test;
    }
  }
}

TEST(ReferenceTraps, ASelectBetweenFloatNansIsExact) {
  EXPECT_EQ(referenceValue("f32", "%n = sqrt f32 -1.0\n%r = select i1 true, f32 0x7fc00000, %n"),
            "0x7fc00000");
}

TEST(ReferenceTraps, HalvesOfTwoNansNeedNotMakeANan) {
  EXPECT_THAT(referenceValue("i1", R"(
    %a = slot 4, align 4
    %b = slot 4, align 4
    %n = fmul f32 0x7f800001, 1.0
    %m = fmul f32 0x7f810000, 1.0
    store f32 %n, ptr %a
    store f32 %m, ptr %b
    memcpy ptr %a, %b, i64 2, align 1
    %x = load f32, ptr %a
    %r = fcmp uno f32 %x, 0.0)"),
              isUndefined("a computed NaN"));
}

TEST(ReferenceTraps, MinnumOfOppositeZerosHasEitherSign) {
  const std::string zero = "%z = minnum f32 0.0, -0.0\n";
  EXPECT_EQ(referenceValue("f32", zero + "%r = copy f32 %z"), "0x0 mask 0x7fffffff");
  EXPECT_EQ(referenceValue("f32", zero + "%r = fadd f32 %z, 1.0"), "1.0");
  EXPECT_EQ(referenceValue("f32", zero + "%r = fdiv f32 1.0, %z"), "0x7f800000 mask 0x7fffffff");
  EXPECT_EQ(
      referenceValue("f32", "%r = atomicrmw fmax ptr @g, f32 -0.0 seq_cst", "@g = global f32 0.0"),
      "0.0, @g = 0x0 mask 0x7fffffff");
}

TEST(ReferenceTraps, FrexpOfInfinityHasNoExponent) {
  EXPECT_EQ(referenceValue("f64", "%r, %e = frexp f64 inf"), "inf");
  EXPECT_THAT(referenceValue("i32", "%m, %r = frexp f64 inf"), isUndefined("the exponent"));
}

TEST(ReferenceTraps, OddWidthsArePaddedWithUnspecifiedBits) {
  const std::string global = "@g = global i32 -1";
  const std::string store = "store i20 5, ptr @g\n";
  EXPECT_EQ(referenceValue("i20", store + "%r = load i20, ptr @g", global),
            "5, @g = 0xff000005 mask 0xff0fffff");
  EXPECT_EQ(referenceValue("i24", store + "%r = load i24, ptr @g", global),
            "0x5 mask 0xfffff, @g = 0xff000005 mask 0xff0fffff");
  EXPECT_THAT(referenceValue("i19", store + "%r = load i19, ptr @g", global),
              isUndefined("not stored as that type"));
  EXPECT_THAT(referenceValue("i1", "%r = load i1, ptr @g", global),
              isUndefined("not stored as that type"));
  EXPECT_EQ(referenceValue("i1", "%r = load i1, ptr @g", "@g = constant i1 true"), "1");
  EXPECT_EQ(referenceValue("i8", "store <4 x i1> <1, 0, 1, 0>, ptr @g\n%r = load i8, ptr @g",
                           "@g = global i8 0"),
            "0x5 mask 0xf, @g = 0x5 mask 0xf");
}

TEST(ReferenceTraps, ABitFieldWorksAmongUninitialisedNeighbours) {
  EXPECT_EQ(referenceValue("i32", R"(
    %s = slot 4, align 4
    %old = load i32, ptr %s
    %cleared = and i32 %old, -2033
    %set = or disjoint i32 %cleared, 0x7d0
    store i32 %set, ptr %s
    %word = load i32, ptr %s
    %raised = add i32 %word, 16
    %high = shl i32 %raised, 21
    %r = ashr i32 %high, 25)"),
            "-2");
  EXPECT_THAT(referenceValue("i32", "%s = slot 4, align 4\n%r = load i32, ptr %s"),
              isUndefined("uninitialised memory"));
}

} // namespace
} // namespace lockstep::oracle
