#include "backend/tests/support/compile_text.h"
#include "backend/tests/support/disassembly.h"
#include "backend/x64/select/select.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <limits>
#include <string>

namespace lockstep::samples {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string functionOf(std::string_view body) {
  return fmt::format("define i64 @f(i64 %x, i64 %y, ptr %p) {{\nentry:\n{}\n}}", body);
}

std::string selected(std::string_view body) {
  return mnemonics(compileText(functionOf(body)).instructions("f"));
}

int64_t run(std::string_view body, int64_t x, int64_t y = 0, void *p = nullptr) {
  return compileText(functionOf(body)).function<int64_t(int64_t, int64_t, void *)>("f")(x, y, p);
}

TEST(Selection, FoldsAnAddressIntoOneLoad) {
  const char *body = R"(
    %next = add i64 %x, 1
    %row = ptradd ptr %p, i64 %next, scale 8
    %cell = ptradd ptr %row, i64 -16, scale 1
    %value = load i64, ptr %cell
    ret i64 %value)";
  std::array<int64_t, 3> cells{5, 6, 7};
  EXPECT_EQ(selected(body), "mov ret");
  EXPECT_EQ(run(body, 3, 0, cells.data()), 7);
}

TEST(Selection, UpdatesMemoryInPlace) {
  EXPECT_EQ(selected(R"(
    %old = load i64, ptr %p
    %new = xor i64 %x, %old
    store i64 %new, ptr %p
    ret i64 %y)"),
            "xor mov ret");
}

TEST(Selection, KeepsALoadBeforeAStore) {
  int64_t cell = 40;
  EXPECT_EQ(run(R"(
    %old = load i64, ptr %p
    store i64 %y, ptr %p
    %sum = add i64 %x, %old
    ret i64 %sum)",
                2, 9, &cell),
            42);
}

TEST(Selection, KeepsANarrowShiftOutOfTheAddress) {
  std::array<int64_t, 2> cells{5, 6};
  EXPECT_EQ(run(R"(
    %low = trunc i64 %x to i32
    %scaled = shl i32 %low, 3
    %offset = zext i32 %scaled to i64
    %cell = ptradd ptr %p, i64 %offset, scale 1
    %value = load i64, ptr %cell
    ret i64 %value)",
                0x20000001, 0, cells.data()),
            6);
}

TEST(Selection, TakesAConstantOutOfANarrowIndexOnlyIfItCannotWrap) {
  const auto body = [](std::string_view flag) {
    return fmt::format(R"(
      %low = trunc i64 %x to i8
      %index = add {} i8 %low, 1
      %cell = ptradd ptr %p, i8 %index, scale 8
      %address = ptrtoint ptr %cell to i64
      ret i64 %address)",
                       flag);
  };
  EXPECT_EQ(selected(body("nsw")), "movsx lea ret");
  EXPECT_EQ(run(body("nsw"), 0x12'fd), -2 * 8);
  EXPECT_EQ(run(body(""), 0x7f), -128 * 8);
}

TEST(Selection, UsesTheFloatMinimumOnlyWhereNaNsComeOutAlike) {
  const auto body = [](std::string_view predicate) {
    return fmt::format(R"(
      %a = bitcast i64 %x to f64
      %b = bitcast i64 %y to f64
      %less = fcmp {} f64 %a, %b
      %least = select i1 %less, f64 %a, %b
      %bits = bitcast f64 %least to i64
      ret i64 %bits)",
                       predicate);
  };
  constexpr int64_t kNan = 0x7ff8'0000'0000'0000;
  EXPECT_THAT(selected(body("olt")), HasSubstr("minsd"));
  EXPECT_EQ(run(body("olt"), kNan, 0), 0);
  EXPECT_EQ(run(body("olt"), 0, kNan), kNan);
  EXPECT_EQ(run(body("ult"), kNan, 0), kNan);
}

/// Skips `count` copies of `line` if `%y` is zero. Their number and length decide the jump's form.
std::string skipping(int count, std::string_view line) {
  std::string lines;
  for (int index = 0; index < count; ++index) {
    lines += fmt::format("{}\n", line);
  }
  return fmt::format(R"(
      %far = ptradd ptr %p, i64 32, scale 8
      %some = icmp ne i64 %y, 0
      br.if i1 %some, label %work, label %done
    work:
      {}
      br label %done
    done:
      store i64 %x, ptr %p
      ret i64 %x)",
                     lines);
}

TEST(Encoding, JumpsForwardsInTwoBytesOnlyAsFarAsThoseReach) {
  const auto jumpLength = [](const std::string &body) {
    return disassemble(compileText(functionOf(body)).instructions("f")).at(1).info.length;
  };
  const char *brief = "store volatile i64 %y, ptr %p";
  EXPECT_EQ(jumpLength(skipping(2, brief)), 2);
  EXPECT_EQ(jumpLength(skipping(60, brief)), 6);

  // Each takes 11 bytes, which is more than the encoder guesses.
  const char *lengthy = "store volatile i64 100000, ptr %far";
  for (int count = 1; count < 30; ++count) {
    std::array<int64_t, 33> cells{};
    EXPECT_EQ(run(skipping(count, lengthy), count, 0, cells.data()), count);
    EXPECT_EQ(cells.back(), 0);
    EXPECT_EQ(run(skipping(count, lengthy), count, 1, cells.data()), count);
    EXPECT_EQ(cells.back(), 100000);
  }
}

TEST(Selection, BranchesOnTheFlagsOfACheckedAdd) {
  const char *body = R"(
    %sum, %overflow = sadd.overflow i64 %x, %y
    br.if i1 %overflow, label %wrong, label %right
  right:
    ret i64 %sum
  wrong:
    ret i64 0)";
  EXPECT_THAT(selected(body), testing::ContainsRegex("add jn?o"));
  EXPECT_EQ(run(body, 1, 2), 3);
  EXPECT_EQ(run(body, std::numeric_limits<int64_t>::min(), -1), 0);
}

TEST(Selection, KeepsAFlagThatLaterArithmeticWouldDestroy) {
  const char *body = R"(
    %sum, %carry = uadd.overflow i64 %x, %y
    %mixed = xor i64 %sum, 5
    %result = select i1 %carry, i64 %mixed, 0
    ret i64 %result)";
  EXPECT_EQ(run(body, -1, 3), 7);
  EXPECT_EQ(run(body, 1, 3), 0);
}

TEST(Selection, MakesZeroBetweenACompareAndItsSelectWithoutTouchingTheFlags) {
  const char *body = R"(
    %less = icmp slt i64 %x, %y
    %result = select i1 %less, i64 %x, 0
    ret i64 %result)";
  EXPECT_EQ(selected(body), "cmp mov cmovl ret");
  EXPECT_EQ(run(body, 1, 2), 1);
}

TEST(Selection, IgnoresTheBitsAboveANarrowValue) {
  EXPECT_EQ(run(R"(
    %left = trunc i64 %x to i8
    %right = trunc i64 %y to i8
    %quotient = udiv i8 %left, %right
    %halved = ashr i8 %left, 1
    %larger = umax i8 %quotient, %halved
    %result = zext i8 %larger to i64
    ret i64 %result)",
                0x7f'90, 0x12'03),
            0xc8);
}

TEST(Selection, LocksAtomicsAndFencesOnlyWhereNeeded) {
  const auto of = [](std::string_view line) {
    return selected(fmt::format("{}\nret i64 %y", line));
  };
  EXPECT_EQ(of("%old = atomicrmw or ptr %p, i64 %x monotonic"), "lock or mov ret");
  EXPECT_EQ(of("store.atomic i64 %x, ptr %p release"), "mov mov ret");
  EXPECT_EQ(of("store.atomic i64 %x, ptr %p seq_cst"), "xchg mov ret");
  EXPECT_EQ(of("fence acq_rel"), "mov ret");
  EXPECT_EQ(of("fence seq_cst"), "mfence mov ret");
  EXPECT_EQ(selected("%old = atomicrmw and ptr %p, i64 %x acquire\nret i64 %old"),
            "mov mov and lock cmpxchg jnz ret");
}

/// Returns the number of the case that is taken, or -1.
std::string switchOver(std::string_view type, std::span<const int64_t> cases) {
  std::string arms;
  std::string blocks;
  std::string inputs;
  for (size_t index = 0; index < cases.size(); ++index) {
    arms += fmt::format("{} [{}, label %case{}]", index == 0 ? "" : ",", cases[index], index);
    blocks += fmt::format("case{}:\n br label %join\n", index);
    inputs += fmt::format(", [{0}, %case{0}]", index);
  }
  return fmt::format("%key = {0}\nswitch {1} %key, label %join{2}\n{3}"
                     "join:\n%taken = phi i64 [-1, %entry]{4}\nret i64 %taken",
                     type == "i64" ? "copy i64 %x" : fmt::format("trunc i64 %x to {}", type), type,
                     arms, blocks, inputs);
}

TEST(Selection, IndexesAJumpTableWithTheKeyAlone) {
  const std::array<int64_t, 5> cases{0, 1, 2, 4, 5};
  for (const char *type : {"i8", "i32"}) {
    const std::string body = switchOver(type, cases);
    EXPECT_THAT(selected(body), HasSubstr("movsxd add jmp"));
    EXPECT_EQ(run(body, 0x7'0000'0004), 3);
    EXPECT_EQ(run(body, 3), -1);
    EXPECT_EQ(run(body, 6), -1);
    EXPECT_EQ(run(body, -1), -1);
  }
}

TEST(Selection, SearchesSparseCasesByComparing) {
  const std::array<int64_t, 8> cases{-5, 0, 100, 7000, 0x8000'0000, 0x1'0000'0000, -0x8000'0000LL,
                                     40};
  const std::string body = switchOver("i64", cases);
  EXPECT_THAT(selected(body), Not(HasSubstr("movsxd")));
  for (size_t index = 0; index < cases.size(); ++index) {
    EXPECT_EQ(run(body, cases[index]), index);
    EXPECT_EQ(run(body, cases[index] + 1), -1);
  }
}

TEST(Selection, GivesEachIndirectBranchItsOwnEdges) {
  const char *body = R"(
    %odd = trunc i64 %x to i1
    %target = select i1 %odd, ptr blockaddress(%double), blockaddress(%done)
    indirectbr ptr %target, label %double, label %done
  double:
    %value = phi i64 [%y, %entry], [%twice, %double]
    %twice = shl i64 %value, 1
    %small = icmp ult i64 %twice, 100
    %again = select i1 %small, ptr blockaddress(%double), blockaddress(%done)
    indirectbr ptr %again, label %done, label %double
  done:
    %result = phi i64 [-1, %entry], [%twice, %double]
    ret i64 %result)";
  EXPECT_EQ(run(body, 0, 3), -1);
  EXPECT_EQ(run(body, 1, 3), 192);
}

TEST(Selection, ReportsWhatWasNotLegalised) {
  for (const char *line : {"%r = bitreverse i64 %x", "%r = ctpop i64 %x"}) {
    const Module module = parseModule(functionOf(fmt::format("{}\nret i64 %r", line))).value();
    const auto result = x64::selectInstructions(module, FunctionId{0}, {}, Cpu::Baseline);
    ASSERT_FALSE(result);
    EXPECT_THAT(result.error().message, HasSubstr("cannot select"));
    EXPECT_EQ(result.error().line, 3);
  }
}

} // namespace
} // namespace lockstep::samples
