#include "backend/tests/opt/compared.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>

namespace lockstep::samples {
namespace {

using testing::HasSubstr;
using testing::Not;

/// `%x` rounds over `%from` and `%to`, which lie `%y` bytes apart in one array. The result is a
/// hash of that array and of `%total`, whose next value the round defines as `%gathered`.
Compared overArrays(const char *type, unsigned size, const std::string &round) {
  const std::string text = R"(
    @bytes = global [2048 x i8] zeroinitializer, align 16
    define i64 @f(i64 %x, i64 %y) {{
    entry:
      %n = trunc i64 %x to i32
      %from = ptradd ptr @bytes, i64 512
      %to = ptradd ptr %from, i64 %y
      br label %fill
    fill:
      %k = phi i64 [0, %entry], [%nextK, %fill]
      %seed = phi i64 [%x, %entry], [%nextSeed, %fill]
      %nextSeed = mul i64 %seed, 6364136223846793005
      %filled = ptradd ptr @bytes, i64 %k, scale 8
      store i64 %nextSeed, ptr %filled
      %nextK = add i64 %k, 1
      %fills = icmp ult i64 %nextK, 256
      br.if i1 %fills, label %fill, label %loop
    loop:
      %i = phi i32 [0, %fill], [%next, %round]
      %total = phi {type} [7, %fill], [%gathered, %round]
      %more = icmp slt i32 %i, %n
      br.if i1 %more, label %round, label %after
    round:
      %source = ptradd ptr %from, i32 %i, scale {size}
      %target = ptradd ptr %to, i32 %i, scale {size}
      %element = load {type}, ptr %source, align 1
      )" + round + R"(
      %next = add nsw i32 %i, 1
      br label %loop
    after:
      store {type} %total, ptr @bytes
      br label %hash
    hash:
      %j = phi i64 [0, %after], [%nextJ, %hash]
      %h = phi i64 [0, %after], [%result, %hash]
      %hashed = ptradd ptr @bytes, i64 %j, scale 8
      %word = load i64, ptr %hashed
      %times = mul i64 %h, 31
      %result = add i64 %times, %word
      %nextJ = add i64 %j, 1
      %hashes = icmp ult i64 %nextJ, 256
      br.if i1 %hashes, label %hash, label %done
    done:
      ret i64 %result
    }})";
  return Compared(fmt::format(fmt::runtime(text), fmt::arg("type", type), fmt::arg("size", size)));
}

constexpr std::pair<const char *, unsigned> kElements[] = {
    {"i8", 1}, {"i16", 2}, {"i32", 4}, {"i64", 8}};

void expectSameAtEachLengthAndDistance(const Compared &compared) {
  for (int64_t rounds = -1; rounds <= 70; ++rounds) {
    for (const int64_t distance : {-33, -32, -31, -8, -1, 0, 1, 8, 31, 32, 33, 600}) {
      compared.expectSame(rounds, distance);
    }
  }
}

TEST(Vectorisation, CopiesBetweenArraysThatMayOverlap) {
  for (const auto &[type, size] : kElements) {
    const Compared compared = overArrays(type, size, R"(
      %changed = xor {type} %element, 85
      store {type} %changed, ptr %target, align 1
      %gathered = add {type} %total, 3)");
    EXPECT_THAT(compared.optimized(), HasSubstr(fmt::format("store <{} x", 32 / size)));
    expectSameAtEachLengthAndDistance(compared);
  }
}

TEST(Vectorisation, GathersWithEachOpWhoseOrderDoesNotMatter) {
  for (const std::string op : {"add", "and", "or", "xor", "smin", "smax", "umin", "umax"}) {
    const Compared compared = overArrays("i32", 4,
                                         "%term = sub i32 %element, %i\n"
                                         "%gathered = " +
                                             op + " i32 %total, %term");
    EXPECT_THAT(compared.optimized(), HasSubstr("reduce." + op));
    expectSameAtEachLengthAndDistance(compared);
  }
}

TEST(Vectorisation, LeavesARoundThatNeedsTheOneBefore) {
  for (const char *round : {
           "%gathered = add i32 %total, %element\nstore i32 %gathered, ptr %target, align 1",
           "%gathered = add i32 %total, %element\nstore i32 %total, ptr %target, align 1",
           "%gathered = sub i32 %element, %total",
           R"(%gathered = add i32 %total, 1
              %after.it = ptradd ptr %source, i64 28
              store i32 %element, ptr %after.it)",
           "%gathered = add i32 %total, 1\nstore volatile i32 %element, ptr %target, align 1",
       }) {
    EXPECT_FALSE(overArrays("i32", 4, round).isChangedBy("vectorisation")) << round;
  }
}

TEST(LoadCarrying, KeepsASumOutOfMemoryThoughTheLoopReadsItThere) {
  const Compared compared = overArrays("i32", 4, R"(
    %gathered = add i32 %total, 1
    %old = load i32, ptr %to, align 1
    %sum = add i32 %old, %element
    store i32 %sum, ptr %to, align 1)");
  const std::string text = compared.optimized();
  EXPECT_THAT(text.substr(text.find("round:"), text.find("after:") - text.find("round:")),
              Not(testing::ContainsRegex("load.*load")));
  expectSameAtEachLengthAndDistance(compared);
}

TEST(LoadCarrying, LoadsNothingIfTheLoopDoesNoRound) {
  const Compared compared = overArrays("i32", 4, R"(
    %factor = load i32, ptr %to, align 1
    %gathered = mul i32 %total, %factor)");
  EXPECT_TRUE(compared.isChangedBy("load-carrying"));
  compared.expectSame(0, int64_t{1} << 60U);
  compared.expectSame(3, 4);
}

TEST(LoadCarrying, LeavesWhatAnotherStoreMayChange) {
  EXPECT_FALSE(overArrays("i32", 4, R"(
    %gathered = load i32, ptr %to, align 1
    store i32 %i, ptr %source, align 1)")
                   .isChangedBy("load-carrying"));
}

} // namespace
} // namespace lockstep::samples
