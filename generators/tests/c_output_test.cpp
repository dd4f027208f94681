#include "generators/generator.h"
#include "oracle/formats/c/c_text.h"
#include "oracle/formats/harness/self_check.h"
#include "oracle/judge/state_answers.h"
#include "oracle/tests/support/cases.h"
#include "oracle/tests/support/scratch_folder.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

namespace lockstep::generators {
namespace {

using oracle::CDialect;
using testing::HasSubstr;

constexpr std::string_view kCheckedGcc =
    "gcc -fsanitize=undefined,float-cast-overflow "
    "-fno-sanitize-recover=all -fno-sanitize=float-divide-by-zero";
constexpr std::string_view kCheckedClang = "clang-22 -fsanitize=undefined -fsanitize-trap=all";

/// Builds and runs the case's program, which must exit with `status` and no complaint.
void expectExit(const oracle::Case &subject, const CDialect &dialect, std::string_view compiler,
                int status = 0) {
  const Result<std::string> text = oracle::formatC(oracle::makeSelfChecking(subject), dialect);
  ASSERT_TRUE(text) << text.error().message;
  const oracle::ScratchFolder folder;
  folder.write("case.c", *text);
  ASSERT_EQ(folder.run(fmt::format("{} -w case.c -lm -latomic -o program", compiler)), 0)
      << folder.output();
  EXPECT_EQ(folder.run("./program"), status) << folder.output();
  EXPECT_THAT(folder.output(), testing::Not(HasSubstr("runtime error")));
}

/// The first generated case that the dialect can express, with a few of its calls.
oracle::Case sampleOf(std::string_view generator, const CDialect &dialect) {
  constexpr size_t kCalls = 24;
  constexpr uint64_t kTries = 100;
  for (uint64_t index = 0; index < kTries; ++index) {
    auto [subject, answers, anchorsHeld] = generate(*findGenerator(generator), 1, index);
    if (subject.calls.empty() || !oracle::toCText(subject.module, dialect)) {
      continue;
    }
    stateAnswers(subject, answers);
    const size_t stride = (subject.calls.size() / kCalls) + 1;
    size_t position = 0;
    std::erase_if(subject.calls, [&](const oracle::Call &) { return position++ % stride != 0; });
    return subject;
  }
  ADD_FAILURE() << "no case of " << generator << " can be written as C";
  return {};
}

TEST(COutput, GeneratedCasesAreRightAndDefined) {
  for (const std::string_view generator :
       {"fold", "float", "vector", "atomic", "program", "abi", "loop", "memory"}) {
    SCOPED_TRACE(generator);
    expectExit(sampleOf(generator, oracle::kCommonC), oracle::kCommonC, kCheckedGcc);
  }
}

TEST(COutput, CheckedArithmeticIsRightInEachDialect) {
  constexpr CDialect kNoBuiltins{.int128 = true};
  expectExit(sampleOf("overflow", kNoBuiltins), kNoBuiltins, kCheckedGcc);
  CDialect withBitInt = oracle::kCommonC;
  withBitInt.bitInt = true;
  expectExit(sampleOf("overflow", withBitInt), withBitInt, kCheckedClang);
}

TEST(COutput, UnusedPoisonIsNotUndefined) {
  const oracle::Case subject = oracle::caseOf(R"(; run: @f(2147483647, 1e30) == 2147483647
@g = global i32 0, align 4
define i32 @f(i32 %x, f64 %y) {
entry:
  %sum = add nsw i32 %x, %x
  %shifted = shl i32 %x, %x
  %short = trunc i32 %x to i16
  %square = mul i16 %short, %short
  %whole = fptosi f64 %y to i32
  %far = ptradd inbounds ptr null, i32 %x, scale 4
  %lane = extractelement <4 x i8> <1, 2, 3, 4>, i32 %x
  %none = ctlz nonzero i64 0
  memcpy ptr null, null, i64 0, align 1
  ret i32 %x
})");
  expectExit(subject, oracle::kCommonC, kCheckedClang);
  expectExit(subject, {}, kCheckedGcc);
}

TEST(COutput, AWrongStatementFailsTheProgram) {
  const oracle::Case subject = oracle::caseOf(R"(; run: @int(1) == 2
define i32 @int(i32 %x) {
entry:
  ret i32 %x
})");
  expectExit(subject, {}, "gcc", 1);
}

TEST(COutput, NamesWhatADialectLacks) {
  const oracle::Case subject = oracle::caseOf(R"(; run: @f(1)
define i65 @f(i65 %x) {
entry:
  ret i65 %x
})");
  const Result<std::string> text = oracle::toCText(subject.module, {});
  ASSERT_FALSE(text);
  EXPECT_THAT(text.error().message, HasSubstr("i65"));
}

} // namespace
} // namespace lockstep::generators
