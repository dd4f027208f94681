#include "backend/tests/support/compile_text.h"
#include "backend/tests/support/disassembly.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace lockstep::samples {
namespace {

/// A loop that multiplies on one side of a branch, swaps bytes on the other, and negates
/// afterwards.
std::string weighted(const char *inner, const char *back = "1, 1") {
  return fmt::format(R"(
    define i64 @f(i64 %n) {{
    entry:
      br label %loop
    loop:
      %i = phi i64 [0, %entry], [%next, %join]
      %x = phi i64 [3, %entry], [%y, %join]
      %is = icmp eq i64 %i, 2
      br.if i1 %is, label %square, label %swap, weights {}
    square:
      %a = mul i64 %x, %x
      br label %more
    more:
      %b = xor i64 %a, -1
      br label %join
    swap:
      %c = bswap i64 %x
      br label %join
    join:
      %y = phi i64 [%b, %more], [%c, %swap]
      %next = add i64 %i, 1
      %again = icmp ult i64 %next, %n
      br.if i1 %again, label %loop, label %after, weights {}
    after:
      %z = sub i64 0, %y
      %small = icmp slt i64 %z, 5
      br.if i1 %small, label %zero, label %done
    zero:
      ret i64 0
    done:
      ret i64 %z
    }})",
                     inner, back);
}

std::string layoutOf(const std::string &text) {
  const Code code = compileText(text);
  EXPECT_EQ(code.function<int64_t(int64_t)>("f")(3), 10);
  return mnemonics(code.instructions("f"));
}

TEST(BranchWeights, MoveWhatOnlyAColdEdgeReachesOutOfLine) {
  using testing::ContainsRegex;
  EXPECT_THAT(layoutOf(weighted("1, 1")), ContainsRegex("imul.*not.*bswap.*ret"));
  EXPECT_THAT(layoutOf(weighted("1, 10")), ContainsRegex("imul.*not.*bswap.*ret"));
  EXPECT_THAT(layoutOf(weighted("1, 2000")), ContainsRegex("bswap.*ret.*imul.*not"));
  EXPECT_THAT(layoutOf(weighted("4000000000, 9")), ContainsRegex("imul.*not.*ret.*bswap"));
}

TEST(BranchWeights, LeaveWhatFollowsALongLoopWarm) {
  EXPECT_EQ(layoutOf(weighted("1, 2000", "2000, 1")), layoutOf(weighted("1, 2000")));
}

TEST(BranchWeights, AreBuiltPrintedAndRead) {
  Module module;
  Builder b(module, module.addFunction("f", {.params = {kI1}}));
  const Block next = b.createBlock();
  b.condBr(b.argument(0), next, next, {.ifTrue = 3 << 20, .ifFalse = 1 << 20});
  b.setBlock(next);
  b.ret();
  ASSERT_TRUE(b.finish());
  const std::string text = toString(module);
  EXPECT_THAT(text, testing::HasSubstr(", weights 49152, 16384\n"));
  EXPECT_EQ(toString(parseModule(text).value()), text);
  EXPECT_TRUE(compile(std::move(module), {.checkBackend = true}));
}

} // namespace
} // namespace lockstep::samples
