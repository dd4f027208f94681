#include "oracle/case/compare.h"
#include "oracle/case/layout.h"
#include "oracle/tests/support/cases.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <string>

namespace lockstep::oracle {
namespace {

constexpr uint64_t kCells = 0x7000'0000;
constexpr uint64_t kLink = 0x7000'1000;

Case stating(std::string_view outcome) {
  return caseOf(fmt::format(R"(; run: @f() {}
@cells = global [4 x i16] zeroinitializer
@link = global ptr null
define f32 @f() {{
entry:
  ret f32 0.0
}})",
                            outcome));
}

Bytes word(uint64_t value) {
  Bytes bytes(8);
  writeBits(bytes, 0, 8, value);
  return bytes;
}

Outcome withMemory(uint64_t cells, uint64_t link) {
  Outcome outcome{.results = word(0), .memory = Bytes(16)};
  writeBits(outcome.memory, 0, 16, Bits{link} << 64U | cells);
  return outcome;
}

Outcome withResult(uint64_t result) { return {.results = word(result), .memory = Bytes(16)}; }

/// "EXPECTED / GOT", or nothing if they match.
std::string judge(std::string_view stated, const Outcome &outcome) {
  const Case subject = stating(stated);
  const Expectation &expected = *subject.calls[0].stated;
  const Addresses addresses{{kCells, kLink}, {0x7100'0000}};
  const Expectation seen = observe(subject.module, outcome, addresses, expected);
  EXPECT_EQ(implies(seen, expected), matches(expected, outcome, addresses));
  if (matches(expected, outcome, addresses)) {
    return "";
  }
  const Difference difference =
      describeDifference(subject.module, std::array{kF32}, expected, seen);
  return difference.expected + " / " + difference.got;
}

TEST(Compare, AcceptsAnyNanAndNothingElse) {
  EXPECT_EQ(judge("== nan", withResult(0xff800001)), "");
  EXPECT_EQ(judge("== nan", withResult(0x7f800000)), "nan / inf");
  EXPECT_EQ(judge("== 0x7fc00000", withResult(0xffc00000)), "0x7fc00000 / 0xffc00000");
}

TEST(Compare, TellsTheZerosApartUnlessMasked) {
  EXPECT_EQ(judge("== 0.0", withResult(0x80000000)), "0.0 / -0.0");
  EXPECT_EQ(judge("== 0.0 mask 0x7fffffff", withResult(0x80000000)), "");
  EXPECT_EQ(judge("== 0.0 mask 0x7fffffff", withResult(0x80000001)),
            "0x0 mask 0x7fffffff / 0x1 mask 0x7fffffff");
}

TEST(Compare, ShowsOnlyTheMemoryThatDiffers) {
  EXPECT_EQ(judge("@cells = [1, 2, any, 4]", withMemory(0x0004'0009'0007'0001, 5)),
            "@cells+2 = 2 / @cells+2 = 7");
}

TEST(Compare, NeverShowsAnAddress) {
  EXPECT_EQ(judge("@link = @cells+2", withMemory(0, kCells + 2)), "");
  EXPECT_EQ(judge("@link = @cells+2", withMemory(0, kLink)), "@link = @cells+2 / @link = @link");
  EXPECT_EQ(judge("@link = @cells+2", withMemory(0, 0)), "@link = @cells+2 / @link = null");
  EXPECT_EQ(judge("@link = @cells", withMemory(0, 0x1234'5678'9abc)),
            "@link = @cells / @link = any");
  EXPECT_EQ(judge("@link = null", withMemory(0, kCells + 8)), "@link = null / @link = @cells+8");
}

TEST(Compare, KeepsOutputAndExitsInOrder) {
  Outcome outcome = withResult(0);
  outcome.output = "ab";
  outcome.exits = {{3, word(5), 1}};
  EXPECT_EQ(judge(R"(output "a", exit 3 (5), output "b")", outcome), "");
  EXPECT_EQ(judge("exit 3 (5)", outcome), "");
  EXPECT_EQ(judge(R"(output "ac")", outcome), R"(output "ac" / output "ab")");
  EXPECT_EQ(judge("exit 3 (6)", outcome), "exit 3 (6) / exit 3 (5)");
  EXPECT_EQ(judge("no exit", outcome), "no exit / exit 3 (5)");
  EXPECT_EQ(judge("exit 3 (5), exit 4 ()", outcome), "exit 4 () / no further exit");
  EXPECT_EQ(judge(R"(output "ab", exit 3 (5))", outcome),
            "exit 3 (5) after 2 bytes of output / exit 3 (5) after 1 bytes of output");
}

TEST(Compare, AStatementMayBeWeakerThanTheReferenceButNotStronger) {
  const auto follows = [](std::string_view known, std::string_view stated) {
    return implies(*stating(known).calls[0].stated, *stating(stated).calls[0].stated);
  };
  EXPECT_TRUE(follows("== 0x7fc00001", "== nan"));
  EXPECT_FALSE(follows("== nan", "== 0x7fc00000"));
  EXPECT_TRUE(follows("== -0.0, @cells = 1", "== 0.0 mask 0x7fffffff"));
  EXPECT_FALSE(follows("== 0.0 mask 0x7fffffff", "== 0.0"));
  EXPECT_FALSE(follows("@link = @cells", "@link = @cells+1"));
}

} // namespace
} // namespace lockstep::oracle
