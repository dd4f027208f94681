#include "oracle/tests/support/reference_runs.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

namespace lockstep::oracle {
namespace {

std::string withGlobals(std::string_view type, std::string_view instructions) {
  return referenceValue(type, instructions, R"(
    @a = global [4 x i32] [1, 2, 3, 4], align 16
    @b = global i32 5, align 4
    @k = constant i128 6, align 16
    @p = global ptr @a+4, align 8)");
}

std::string effectOf(std::string_view instructions) {
  return withGlobals("i8", fmt::format("{}\n%r = copy i8 0", instructions));
}

TEST(ReferenceMemory, AnAccessStaysWithinItsObject) {
  EXPECT_EQ(withGlobals("i32", "%q = ptradd ptr @a, i8 3, scale 4\n%r = load i32, ptr %q"), "4");
  EXPECT_EQ(effectOf("%q = ptradd ptr @a, i8 4, scale 4\n%x = load i32, ptr %q"),
            "undefined: `%x = load` in @main: the access is out of bounds (offset 16 of @a, which "
            "has 16 bytes)");
  EXPECT_THAT(effectOf("%q = ptradd ptr @a, i8 -1, scale 1\nstore i8 0, ptr %q"),
              isUndefined("offset -1"));
  EXPECT_THAT(effectOf("store i8 0, ptr null"), isUndefined("null"));
  EXPECT_THAT(effectOf("%q = inttoptr i64 4096 to ptr\nstore i8 0, ptr %q"),
              isUndefined("in no object"));
  EXPECT_THAT(effectOf("%x = load i8, ptr @main"), isUndefined("the function @main"));
  EXPECT_THAT(effectOf("%q = ptradd ptr @a, i8 undef, scale 1\n%x = load i8, ptr %q"),
              isUndefined("the address is unspecified"));
}

TEST(ReferenceMemory, AlignmentMustFollowFromTheObjects) {
  EXPECT_THAT(effectOf("%x = load i32, ptr @b, align 8"), isUndefined("aligned"));
  EXPECT_THAT(effectOf("%q = ptradd ptr @a, i8 2, scale 1\n%x = load i32, ptr %q"),
              isUndefined("aligned"));
  EXPECT_EQ(withGlobals("i32", "%q = ptradd ptr @a, i8 3, scale 1\n%r = load i32, ptr %q, align 1"),
            "512");
}

TEST(ReferenceMemory, ConstantsAreNeverWritten) {
  EXPECT_THAT(effectOf("store i128 6, ptr @k"), isUndefined("read-only"));
  EXPECT_THAT(effectOf("%o, %s = cmpxchg ptr @k, i32 0, 1 seq_cst seq_cst"),
              isUndefined("read-only"));
  EXPECT_THAT(effectOf("%x = load.atomic i128, ptr @k seq_cst"), isUndefined("read-only"));
  EXPECT_EQ(withGlobals("i64", "%r = load.atomic i64, ptr @k seq_cst"), "6");
}

TEST(ReferenceMemory, InboundsReachesOnePastTheEndAndNoFurther) {
  EXPECT_EQ(withGlobals("ptr", "%r = ptradd inbounds nuw ptr @a, i32 4, scale 4"), "@a+16");
  EXPECT_THAT(withGlobals("ptr", "%r = ptradd inbounds ptr @a, i32 17, scale 1"),
              isUndefined("leaves its object"));
  const std::string outside = "%q = ptradd ptr @a, i32 100, scale 1\n";
  EXPECT_EQ(withGlobals("ptr", outside + "%r = ptradd ptr %q, i32 -96, scale 1"), "@a+4");
  EXPECT_THAT(withGlobals("ptr", outside + "%r = ptradd inbounds ptr %q, i32 -96, scale 1"),
              isUndefined("leaves its object"));
  EXPECT_THAT(withGlobals("ptr", outside + "%r = ptradd nuw ptr %q, i32 -96, scale 1"),
              isUndefined("a flag"));
  EXPECT_THAT(withGlobals("ptr", "%r = ptradd inbounds ptr @a, i64 0x4000000000000000, scale 4"),
              isUndefined("leaves its object"));
}

TEST(ReferenceMemory, PointersCompareOnlyWhereLayoutCannotMatter) {
  const std::string end = "%end = ptradd ptr @a, i32 16, scale 1\n";
  EXPECT_EQ(withGlobals("i1", "%r = icmp eq ptr @a, @b"), "0");
  EXPECT_EQ(withGlobals("i1", "%r = icmp ne ptr null, @b"), "1");
  EXPECT_EQ(withGlobals("i1", end + "%r = icmp ult ptr @a, %end"), "1");
  EXPECT_THAT(withGlobals("i1", end + "%r = icmp eq ptr %end, @b"), isUndefined("where an object"));
  EXPECT_THAT(withGlobals("i1", "%r = icmp ult ptr @a, @b"), isUndefined("where an object"));
  const std::string slots = "%s = slot 4, align 4\n%t = slot 4, align 4\n";
  EXPECT_EQ(withGlobals("i1", slots + "%r = icmp eq ptr %s, %t"), "0");
  EXPECT_THAT(withGlobals("i1", slots + "lifetime.end ptr %s\n%r = icmp eq ptr %s, %t"),
              isUndefined("where an object"));
  EXPECT_EQ(withGlobals("i1", slots + "lifetime.end ptr %s\n%r = icmp eq ptr %s, @a"), "0");
}

TEST(ReferenceMemory, RangesInTwoObjectsAreKnownNotToOverlap) {
  const auto checking = [](int size, std::string_view test) {
    return withGlobals("i1", fmt::format(R"(
      %aEnd = ptradd ptr @a, i32 {}, scale 1
      %bEnd = ptradd ptr @b, i32 4, scale 1
      %x = icmp ult ptr @a, %bEnd
      %y = icmp ugt ptr %aEnd, @b
      %notX = icmp uge ptr @a, %bEnd
      %notY = icmp ule ptr %aEnd, @b
      %r = {})",
                                         size, test));
  };
  EXPECT_EQ(checking(16, "and i1 %x, %y"), "0");
  EXPECT_EQ(checking(16, "select i1 %x, i1 %y, false"), "0");
  EXPECT_EQ(checking(16, "or i1 %notX, %notY"), "1");
  EXPECT_EQ(checking(16, "select i1 %notX, i1 true, %notY"), "1");
  for (const std::string_view open :
       {"and i1 %x, %x", "or i1 %x, %y", "and i1 %notX, %notY", "and i1 %x, %notY"}) {
    EXPECT_THAT(checking(16, open), isUndefined("where an object")) << open;
  }
  EXPECT_THAT(checking(17, "and i1 %x, %y"), isUndefined("where an object"));
}

TEST(ReferenceMemory, TwoObjectsAreAtLeastTheirSizesApart) {
  const auto checking = [](int displacement, std::string_view test) {
    return withGlobals("i1", fmt::format(R"(
      %i = ptrtoint ptr @b to i64
      %j = ptrtoint ptr @a to i64
      %difference = sub i64 %i, %j
      %d = add i64 %difference, {}
      %r = icmp {})",
                                         displacement, test));
  };
  EXPECT_EQ(checking(0, "ult i64 %d, 16"), "0");
  EXPECT_EQ(checking(3, "ugt i64 %d, 18"), "1");
  EXPECT_EQ(checking(-8, "uge i64 %d, 8"), "1");
  EXPECT_THAT(checking(0, "ult i64 %d, 17"), isUndefined("where an object"));
  EXPECT_THAT(checking(0, "ugt i64 %d, 16"), isUndefined("where an object"));
  EXPECT_THAT(checking(4, "ult i64 %d, 1"), isUndefined("where an object"));
}

TEST(ReferenceMemory, AddressesSurviveIntegersButDoNotLeak) {
  const std::string address = "%i = ptrtoint ptr @a to i64\n";
  EXPECT_EQ(withGlobals("i32", address + R"(
    %j = add i64 %i, 11
    %m = and i64 %j, -8
    %q = inttoptr i64 %m to ptr
    %r = load i32, ptr %q)"),
            "3");
  const std::string difference = "%j = ptrtoint ptr %q to i64\n%r = sub i64 %j, %i";
  EXPECT_EQ(withGlobals("i64", address + "%q = load ptr, ptr @p\n" + difference), "4");
  EXPECT_EQ(withGlobals("i64", address + "%q = copy ptr @b\n" + difference), "0x0 mask 0x3");
  EXPECT_EQ(withGlobals("i64", address + "%r = and i64 %i, 15"), "0");
  EXPECT_EQ(withGlobals("i64", address + "%r = copy i64 %i"), "@a");
  EXPECT_THAT(withGlobals("i1", address + "%j = lshr i64 %i, 4\n%r = trunc i64 %j to i1"),
              isUndefined("where an object"));
  EXPECT_THAT(withGlobals("ptr", "%r = slot 4, align 4"), isUndefined("where an object"));
}

TEST(ReferenceMemory, APointerCanBeCopiedInPieces) {
  for (const std::string_view type : {"i64", "f64", "<8 x i8>", "<2 x i32>"}) {
    EXPECT_EQ(withGlobals("i32", fmt::format(R"(
      %s = slot 8, align 8
      %pieces = load {0}, ptr @p
      store {0} %pieces, ptr %s
      %q = load ptr, ptr %s
      %r = load i32, ptr %q)",
                                             type)),
              "2")
        << type;
  }
}

TEST(ReferenceMemory, PiecesOfTwoPointersMakeNone) {
  EXPECT_THAT(effectOf(R"(
    %s = slot 8, align 8
    store ptr @a, ptr %s
    memcpy ptr %s, @p, i64 1, align 1
    %q = load ptr, ptr %s
    %x = load i8, ptr %q)"),
              isUndefined("the address is unspecified"));
}

TEST(ReferenceMemory, OnlyPointersToSymbolsAreCompared) {
  EXPECT_EQ(effectOf("store ptr @main, ptr @p"), "0, @p = @main");
  EXPECT_EQ(effectOf("%s = slot 1, align 1\nstore ptr %s, ptr @p"), "0, @p = any");
  EXPECT_EQ(effectOf("store i32 poison, ptr @b"), "0, @b = any");
}

TEST(ReferenceMemory, CopiesMayOverlapOnlyAsTheirOpAllows) {
  const std::string next = "%q = ptradd ptr @a, i8 4, scale 1\n";
  EXPECT_EQ(effectOf(next + "memmove ptr %q, @a, i64 8, align 4"), "0, @a+4 = [1, 2]");
  EXPECT_THAT(effectOf(next + "memcpy ptr %q, @a, i64 8, align 4"), isUndefined("overlap"));
  EXPECT_EQ(effectOf(next + "memcpy ptr %q, @a, i64 4, align 4"), "0, @a+4 = 1");
  EXPECT_EQ(effectOf("memcpy ptr @a, @a, i64 8, align 4"), "0");
  EXPECT_EQ(effectOf("memcpy ptr null, null, i64 0, align 1"), "0");
  EXPECT_EQ(effectOf("memset ptr @b, i8 -1, i64 4, align 4"), "0, @b = -1");
  EXPECT_THAT(effectOf("memset ptr @b, i8 0, i64 -1, align 4"), isUndefined("out of bounds"));
}

TEST(ReferenceMemory, TruncatingStoresWriteOnlyTheirBytes) {
  EXPECT_EQ(effectOf("store.trunc i64 -1, ptr @b to i8"), "0, @b = 255");
  EXPECT_EQ(effectOf("store.trunc <4 x i32> splat(9), ptr @a to <2 x i32>"), "0, @a = [9, 9]");
}

TEST(ReferenceMemory, LifetimeMarkersBoundAndClearASlot) {
  const std::string slot = "%s = slot 4, align 4\n";
  const std::string start = "lifetime.start ptr %s\n";
  const std::string store = "store i32 1, ptr %s\n";
  const std::string load = "%r = load i32, ptr %s";
  EXPECT_EQ(withGlobals("i32", slot + start + store + load), "1");
  EXPECT_THAT(withGlobals("i32", slot + store + start + load), isUndefined("lifetime"));
  EXPECT_THAT(withGlobals("i32", slot + store + "lifetime.end ptr %s\n" + load),
              isUndefined("lifetime"));
  EXPECT_THAT(withGlobals("i32", slot + start + store + start + load),
              isUndefined("uninitialised"));
}

TEST(ReferenceMemory, DynamicAllocationsEndWithTheirScope) {
  const std::string nested = "%x = alloca i64 1\n%m = stacksave\n%y = alloca i64 1\n";
  EXPECT_EQ(effectOf(nested + "stackrestore ptr %m\nstackrestore ptr %m\nstore i8 0, ptr %x"), "0");
  EXPECT_THAT(effectOf(nested + "stackrestore ptr %m\nstore i8 0, ptr %y"), isUndefined("dangles"));
  EXPECT_THAT(effectOf(nested + "alloca.free ptr %x\nstore i8 0, ptr %y"), isUndefined("dangles"));
  EXPECT_THAT(effectOf(nested + "alloca.free ptr %x\nstackrestore ptr %m"),
              isUndefined("stacksave"));
  EXPECT_THAT(effectOf(nested + "stackrestore ptr %x"), isUndefined("stacksave"));
  EXPECT_THAT(effectOf(nested + "alloca.free ptr %x\nalloca.free ptr %y"),
              isUndefined("already released"));
  EXPECT_THAT(effectOf("%x = alloca i64 -1"), exceedsLimit("stack"));
}

TEST(ReferenceMemory, ADanglingPointerStaysSoHoweverOftenStorageIsReused) {
  EXPECT_THAT(withGlobals("i8", R"(
      %first = alloca i64 1
      alloca.free ptr %first
      br label %loop
    loop:
      %n = phi i32 [0, %entry], [%next, %loop]
      %later = alloca i64 1
      store i8 1, ptr %later
      %same = icmp eq ptr %first, %later
      %bit = zext i1 %same to i32
      %seen = load i32, ptr @b
      %sum = or i32 %seen, %bit
      store i32 %sum, ptr @b
      alloca.free ptr %later
      %next = add i32 %n, 1
      %more = icmp ult i32 %next, 3000
      br.if i1 %more, label %loop, label %done
    done:
      %last = alloca i64 1
      %r = load i8, ptr %first)"),
              isUndefined("dangles"));
}

TEST(ReferenceMemory, BoundBytesBelongToTheCompiler) {
  const std::string bound = "%r = bind i32 7, ptr @a\n";
  EXPECT_EQ(withGlobals("i32", bound), "7, @a = [any, any]");
  EXPECT_THAT(withGlobals("i32", bound + "%x = load i8, ptr @a"), isUndefined("bind has lent"));
  EXPECT_THAT(withGlobals("i32", bound + "%x = bind i8 1, ptr @a"), isUndefined("bind has lent"));
  EXPECT_EQ(withGlobals("i32", bound + "%q = ptradd ptr @a, i8 8, scale 1\nstore i32 0, ptr %q"),
            "7, @a = [any, any, 0]");
  EXPECT_THAT(effectOf("%x = alloca i64 8\n%v = bind i8 1, ptr %x\nalloca.free ptr %x"),
              isUndefined("bind has lent"));
}

} // namespace
} // namespace lockstep::oracle
