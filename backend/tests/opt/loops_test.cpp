#include "backend/tests/opt/compared.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace lockstep::samples {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Counting {
  const char *type;
  const char *predicate;
  int step;
  /// Whether the round comes before its test, which then looks at the next value.
  bool testsAtFoot;
};

/// An inner loop from `start` to `bound`. Its two other phis change places in each round.
std::string counting(const Counting &loop, const std::string &start, const std::string &bound) {
  const std::string round = "%times = mul i64 %b, 31\n%mixed = add i64 %times, %a\n"
                            "%next = add {type} %i, {step}\n";
  const std::string header = loop.testsAtFoot ? round + R"(
      %more = icmp {predicate} {type} %next, {bound}
      br.if i1 %more, label %loop, label %after)"
                                              : R"(
      %more = icmp {predicate} {type} %i, {bound}
      br.if i1 %more, label %round, label %after
    round:
      )" + round + "br label %loop";
  const bool isWide = std::string_view(loop.type) == "i64";
  return fmt::format(
      fmt::runtime(R"(
    define i64 @f(i64 %wideX, i64 %wideY) {{
    entry:
      %x = {narrow} i64 %wideX {to}
      %y = {narrow} i64 %wideY {to}
      br label %outer
    outer:
      %carried = phi i64 [1, %entry], [%result, %after]
      %isFirst = phi i1 [true, %entry], [false, %after]
      br label %loop
    loop:
      %i = phi {type} [{start}, %outer], [%next, %{latch}]
      %a = phi i64 [%carried, %outer], [%b, %{latch}]
      %b = phi i64 [%wideY, %outer], [%mixed, %{latch}]
      )" + header + R"(
    after:
      %last = {widen} {type} %i {toWide}
      %both = xor i64 %a, %b
      %result = add i64 %both, %last
      br.if i1 %isFirst, label %outer, label %done
    done:
      ret i64 %result
    }})"),
      fmt::arg("type", loop.type), fmt::arg("predicate", loop.predicate),
      fmt::arg("step", loop.step), fmt::arg("start", start), fmt::arg("bound", bound),
      fmt::arg("latch", loop.testsAtFoot ? "loop" : "round"),
      fmt::arg("narrow", isWide ? "copy" : "trunc"), fmt::arg("to", isWide ? "" : "to i32"),
      fmt::arg("widen", isWide ? "copy" : "sext"), fmt::arg("toWide", isWide ? "" : "to i64"));
}

std::vector<Counting> allCountings() {
  std::vector<Counting> all;
  for (const char *type : {"i32", "i64"}) {
    for (const bool atFoot : {false, true}) {
      for (const char *predicate : {"slt", "sle", "ult", "ule", "ne"}) {
        all.push_back({type, predicate, predicate[0] == 'n' || atFoot ? 1 : 3, atFoot});
      }
      for (const char *predicate : {"sgt", "sge", "ugt", "uge", "ne"}) {
        all.push_back({type, predicate, predicate[0] == 'n' || !atFoot ? -1 : -2, atFoot});
      }
    }
  }
  return all;
}

TEST(FullUnrolling, LeavesNothingOfAShortLoop) {
  for (const Counting &loop : allCountings()) {
    const Compared compared(counting(loop, "20", std::to_string(20 + 4 * loop.step)));
    EXPECT_THAT(compared.optimized(), Not(HasSubstr("icmp")));
    compared.expectSame(0, 5);
  }
  const Counting plain{"i32", "slt", 1, false};
  Compared(counting(plain, "3", "3")).expectSame(0, 5);
  EXPECT_FALSE(Compared(counting(plain, "0", "100")).isChangedBy("full-unrolling"));
}

TEST(FullUnrolling, LetsAnArrayBecomeValues) {
  const Compared compared(R"(
    define i64 @f(i64 %x, i64 %y) {
    entry:
      %array = slot 24, align 8
      br label %fill
    fill:
      %i = phi i64 [0, %entry], [%next, %fill]
      %place = ptradd ptr %array, i64 %i, scale 8
      %value = shl i64 %x, %i
      store i64 %value, ptr %place
      %next = add i64 %i, 1
      %more = icmp ne i64 %next, 3
      br.if i1 %more, label %fill, label %done
    done:
      %second = ptradd ptr %array, i64 8
      %result = load i64, ptr %second
      ret i64 %result
    })");
  EXPECT_THAT(compared.optimized(), Not(HasSubstr("slot")));
  compared.expectSame(7, 0);
}

/// Near each end of the signed and the unsigned numbers, where the limit for whole groups would
/// wrap.
TEST(PartialUnrolling, DoesEachNumberOfRounds) {
  for (const Counting &loop : allCountings()) {
    const Compared compared(counting(loop, "%x", "%y"));
    EXPECT_TRUE(compared.isChangedBy("partial-unrolling")) << loop.predicate;
    const uint64_t sign = uint64_t{1} << (std::string_view(loop.type) == "i64" ? 63 : 31);
    const uint64_t least = loop.predicate[0] == 's' ? sign : 0;
    const uint64_t direction = loop.step > 0 ? 1 : -1;
    const uint64_t first = loop.step > 0 ? least : least - 1;
    for (const uint64_t start : {first, first + 20 * direction, first - 20 * direction}) {
      for (uint64_t distance = 1; distance < 16; ++distance) {
        compared.expectSame(static_cast<int64_t>(start),
                            static_cast<int64_t>(start + distance * direction));
      }
    }
  }
}

/// Adds up the elements at an address that `lines` make from `%i`, `%x` and `%y`.
std::string walking(const std::string &lines, const std::string &step = "add nsw i32 %i, 1") {
  std::string numbers = "1";
  for (int index = 1; index < 1024; ++index) {
    numbers += fmt::format(", {}", index * index % 9973);
  }
  return fmt::format(R"(
    @table = global [1024 x i32] [{}], align 4
    define i64 @f(i64 %x, i64 %y) {{
    entry:
      %n = trunc i64 %x to i32
      %start = trunc i64 %y to i32
      %middle = ptradd ptr @table, i64 2048
      br label %loop
    loop:
      %i = phi i32 [%start, %entry], [%next, %loop]
      %left = phi i32 [11, %entry], [%fewer, %loop]
      %sum = phi i32 [0, %entry], [%total, %loop]
      %next = {}
      {}
      %element = load i32, ptr %place
      %turned = fshl i32 %sum, %sum, 5
      %total = add i32 %turned, %element
      %fewer = add i32 %left, -1
      %more = icmp ne i32 %fewer, 0
      br.if i1 %more, label %loop, label %done
    done:
      %again = load i32, ptr %place
      %a = xor i32 %total, %again
      %b = add i32 %a, %i
      %c = mul i32 %b, %next
      %result = zext i32 %c to i64
      ret i64 %result
    }})",
                     numbers, step, lines);
}

TEST(StrengthReduction, LeavesTheLoopNoArithmeticForItsAddresses) {
  for (const std::string lines : {
           "%place = ptradd ptr %middle, i32 %i, scale 4",
           "%place = ptradd ptr %middle, i32 %next, scale 12",
           "%k = sub nsw i32 %n, %i\n%place = ptradd ptr %middle, i32 %k, scale 4",
           "%k = add nsw i32 %i, %n\n%w = sext i32 %k to i64\n%place = ptradd ptr %middle, i64 %w, "
           "scale 4",
           "%k = add nsw i32 %i, 2\n%r = mul nsw i32 %k, %n\n%place = ptradd ptr %middle, i32 %r, "
           "scale 4",
           "%k = shl nsw i32 %i, 1\n%j = add nsw i32 %k, -3\n%place = ptradd ptr %middle, i32 %j, "
           "scale 4",
           "%row = ptradd ptr %middle, i32 %i, scale 40\n%place = ptradd ptr %row, i64 %x, scale 4",
       }) {
    for (const char *step : {"add nsw i32 %i, 1", "sub nsw i32 %i, 2", "add nsw i32 %i, %n"}) {
      const Compared compared(walking(lines, step));
      const std::string text = compared.optimized();
      const std::string loop =
          text.substr(text.find("loop:"), text.find("done:") - text.find("loop:"));
      EXPECT_THAT(loop, Not(testing::ContainsRegex("mul|shl nsw|sext|sub|ptradd[^\n]*i32")))
          << lines;
      compared.expectSameWithin(-3, 3);
    }
  }
}

TEST(StrengthReduction, LeavesWhatMayWrap) {
  const std::string plain = "%place = ptradd ptr %middle, i32 %i, scale 4";
  EXPECT_FALSE(Compared(walking(plain, "add i32 %i, 1")).isChangedBy("strength-reduction"));
  for (const std::string index : {"add i32 %i, %n", "mul i32 %i, %n", "shl i32 %i, 1"}) {
    EXPECT_FALSE(
        Compared(walking("%k = " + index + "\n%place = ptradd ptr %middle, i32 %k, scale 4"))
            .isChangedBy("strength-reduction"));
  }
  EXPECT_FALSE(Compared(walking("%k = zext i32 %i to i64\n%place = ptradd ptr %middle, i64 %k"))
                   .isChangedBy("strength-reduction"));
}

} // namespace
} // namespace lockstep::samples
