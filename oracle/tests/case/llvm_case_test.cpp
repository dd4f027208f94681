#include "oracle/case/case_file.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/outline.h"
#include "oracle/tests/support/cases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <llvm/IR/Module.h>

namespace lockstep::oracle {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string partsOfParameter(std::string_view type) {
  const Case subject =
      parseLlvmCase(fmt::format("declare void @f({})", type), Calls::Optional).value();
  std::vector<std::string> parts;
  for (const Param &part : subject.module.signature(FunctionId{0}).params) {
    parts.push_back(toString(part.type));
  }
  return fmt::to_string(fmt::join(parts, " "));
}

TEST(LlvmCase, AnOutlineListsTheParts) {
  EXPECT_EQ(partsOfParameter("<4 x float>"), "<4 x f32>");
  EXPECT_EQ(partsOfParameter("{ i1, [2 x ptr addrspace(1)], {} }"), "i1 ptr ptr");
  EXPECT_EQ(partsOfParameter("i300"), "i128 i128 i44");
  EXPECT_EQ(partsOfParameter("{ bfloat, x86_fp80, fp128 }"), "i16 i80 i128");
  EXPECT_EQ(partsOfParameter("<2 x ptr>"), "ptr ptr");
  EXPECT_EQ(partsOfParameter("<vscale x 1 x i8>"), "i8 i8");
}

TEST(LlvmCase, GlobalsHaveTheBytesOfTheirLayout) {
  const Case subject = parseLlvmCase(R"(target triple = "powerpc64-unknown-linux-gnu"
target datalayout = "E-m:e-i64:64"
@g = global { i8, i16, ptr } { i8 1, i16 515, ptr getelementptr (i8, ptr @g, i64 2) })",
                                     Calls::Optional)
                           .value();
  const Global &global = subject.module.global(GlobalId{0});
  EXPECT_THAT(std::span(global.bytes).first(4), testing::ElementsAre(1, 0, 2, 3));
  EXPECT_THAT(global.relocations,
              testing::ElementsAre(Relocation{8, {.global = {0}, .offset = 2}}));
}

TEST(LlvmCase, ComesBackFromItsTextWithCommentsAndPoison) {
  const std::string text = formatCase(parseLlvmCase(R"(; A comment of the user's.
define i8 @f(<2 x i8> %v, ptr noalias %p) { ; run: @f(<poison, 3>, 4096) == 3
  %r = extractelement <2 x i8> %v, i8 1
  ret i8 %r
})")
                                          .value());
  EXPECT_THAT(text, HasSubstr("; A comment of the user's.\ndefine i8 @f(<2 x i8> %v, ptr noalias"));
  const Case again = parseCase(text).value();
  ASSERT_TRUE(again.llvm);
  ASSERT_EQ(again.calls.size(), 1);
  EXPECT_EQ(again.calls[0].arguments[0].poison, 1);
  EXPECT_EQ(formatCase(again), text);
}

TEST(LlvmCase, AFunctionIsCutOutWithWhatItReaches) {
  const Case whole = parseLlvmCase(R"(
; run: @other()
; run: @f(@buffer) == 7
@unused = global i8 0
@buffer = global i8 0
@table = constant ptr @inner
define void @other() { ret void }
define internal i8 @inner() { ret i8 7 }
define i8 @f(ptr %p) {
  %callee = load ptr, ptr @table
  %r = call i8 %callee()
  ret i8 %r
})")
                         .value();
  const Case piece = cutOut(whole, whole.module.findFunction("f")).value();
  const std::string text = formatCase(piece);
  EXPECT_THAT(text, HasSubstr("; run: @f(@buffer) == any\n"));
  EXPECT_THAT(text, HasSubstr("define internal i8 @inner"));
  EXPECT_THAT(text, Not(HasSubstr("@other")));
  EXPECT_THAT(text, Not(HasSubstr("@unused")));
  EXPECT_EQ(answer(piece).value().expectations.at(0).results->bytes.at(0), 7);
}

TEST(LlvmCase, DeepNestingIsRefused) {
  constexpr int kDepth = 100'000;
  std::string constant = "@g = global i64 ";
  std::string types = "@g = external global %t0\n";
  for (int level = 0; level < kDepth; ++level) {
    constant += "add (i64 1, i64 ";
    types += level < kDepth / 100 ? fmt::format("%t{} = type {{ %t{} }}\n", level, level + 1) : "";
  }
  constant += "ptrtoint (ptr @g to i64)" + std::string(kDepth, ')');
  types += fmt::format("%t{} = type {{ i8 }}\n", kDepth / 100);
  for (const std::string &text : {constant, types}) {
    EXPECT_THAT(parseLlvmCase(text).error().message, HasSubstr("nested more than"));
  }
}

} // namespace
} // namespace lockstep::oracle
