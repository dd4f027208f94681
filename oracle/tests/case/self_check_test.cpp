#include "oracle/formats/harness/self_check.h"
#include "oracle/tests/support/cases.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>

namespace lockstep::oracle {
namespace {

constexpr std::string_view kCheckedModule = R"(
@count = internal global i32 7, align 4
@big = global [300 x i8] zeroinitializer, align 1
@link = global ptr null, align 8
declare i64 @lockstep.exit(i32, ptr, i64)

define {i20, f32} @main(i20 %x, f32 %y) {
entry:
  %old = load i32, ptr @count
  %new = add i32 %old, 1
  store i32 %new, ptr @count
  store ptr @count, ptr @link
  %quotient = fdiv f32 %y, %y
  %small = icmp ult i20 %x, 100
  guard i1 %small, ptr @lockstep.exit, i20 %x, exit 3
  ret i20 %x, f32 %quotient
}
)";

/// What `main` returns, on which the reference and the backend must agree.
int statusOf(std::string_view runLines) {
  Case checking{.module =
                    makeSelfChecking(caseOf(fmt::format("{}\n{}", runLines, kCheckedModule)))};
  EXPECT_TRUE(verify(checking.module));
  checking.calls.push_back({.function = checking.module.findFunction("main")});
  EXPECT_EQ(complaintsOf(verdictOf(checking, {"native"})), "");
  return answer(checking)->expectations[0].results->bytes[0];
}

TEST(SelfCheck, ReturnsZeroWhenEveryCallIsAsStated) {
  EXPECT_EQ(statusOf("; run: @main(5, 0.0) == {5, nan}, @count = 8, @link = @count, nothing else\n"
                     "; run: @main(200, 2.0) == {3, 0.0}, @count = 8, exit 3 (200)\n"
                     "; run: @main(5, 2.0) == {0x4 mask 0x6, 1.0}, no exit\n"
                     "; run: @main(5, 2.0)"),
            0);
}

TEST(SelfCheck, ReturnsOneWhenAnyPartIsNot) {
  for (const std::string_view stated : {"== {6, 1.0}", "== {5, nan}", "@count = 7",
                                        "@link = @count+1", "exit 3 (5)", "@big = [299 x 0, 1]"}) {
    EXPECT_EQ(statusOf(fmt::format("; run: @main(5, 2.0) {}\n; run: @main(5, 2.0) == {{5, 1.0}}",
                                   stated)),
              1)
        << stated;
  }
  for (const std::string_view stated : {"no exit", "exit 4 (200)", "exit 3 (201)"}) {
    EXPECT_EQ(statusOf(fmt::format("; run: @main(200, 2.0), {}", stated)), 1) << stated;
  }
}

} // namespace
} // namespace lockstep::oracle
