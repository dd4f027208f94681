#include "oracle/case/case_file.h"
#include "oracle/case/layout.h"
#include "oracle/case/llvm_source.h"
#include "oracle/case/outcome_text.h"
#include "oracle/tests/support/cases.h"
#include "oracle/tests/support/scratch_folder.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

namespace lockstep::oracle {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The reference's answer for the first call, as a run line would state it.
std::string outcomeWithStubs(std::string_view text) {
  const Case subject = parseLlvmCase(text).value();
  const auto answers = answer(subject);
  if (!answers) {
    return "rejected: " + answers.error().rejection.message;
  }
  return formatExpectation(subject.module, resultTypes(subject.module, subject.calls[0].function),
                           answers->expectations[0]);
}

std::string outcomeOfUse(std::string_view ofDeclaration, std::string_view ofCall = "") {
  return outcomeWithStubs(fmt::format(R"(declare void @use(i32, <2 x float>) {}
define void @main() {{
  call void @use(i32 5, <2 x float> <float 1.0, float 2.0>) {}
  ret void
}})",
                                      ofDeclaration, ofCall));
}

TEST(Stubs, ACallIsPartOfTheOutcome) {
  EXPECT_EQ(outcomeOfUse(""), "call @use(5, <1.0, 2.0>), nothing else");
  EXPECT_EQ(outcomeOfUse("memory(inaccessiblemem: readwrite)"), outcomeOfUse(""));
}

TEST(Stubs, ACallThatMayBeDroppedOrMergedIsNot) {
  for (const char *effects : {"memory(none)", "memory(read)", "memory(write)",
                              "memory(argmem: readwrite)", "speculatable"}) {
    EXPECT_EQ(outcomeOfUse(effects), "nothing else") << effects;
  }
  EXPECT_EQ(outcomeOfUse("", "memory(none)"), "nothing else");
}

TEST(Stubs, ARunLineStatesACall) {
  constexpr std::string_view kText = R"(; run: @main(), call @use({}) seeing (9)
@g = global i64 9
declare void @use(i8)
define void @main() {{
  %unused = load i64, ptr @g
  call void @use(i8 5)
  ret void
}})";
  EXPECT_EQ(complaintsOf(verdictOf(parseLlvmCase(fmt::format(kText, 5)).value(), {})), "");
  EXPECT_THAT(complaintsOf(verdictOf(parseLlvmCase(fmt::format(kText, 6)).value(), {})),
              HasSubstr("expected call @use(6) seeing (9), got call @use(5) seeing (9)"));
}

TEST(Stubs, ReadAndWriteWhatTheyAreGiven) {
  constexpr std::string_view kText = R"(declare void @use(ptr {})
define i64 @main() {{
  %slot = alloca i64
  store i64 1000, ptr %slot
  call void @use(ptr %slot)
  %after = load i64, ptr %slot
  ret i64 %after
}})";
  const std::string plain = outcomeWithStubs(fmt::format(kText, ""));
  EXPECT_THAT(plain, HasSubstr("seeing (1000"));
  EXPECT_THAT(plain, Not(HasSubstr("== 1000")));
  EXPECT_THAT(outcomeWithStubs(fmt::format(kText, "readonly")), HasSubstr("== 1000"));
  EXPECT_THAT(outcomeWithStubs(fmt::format(kText, "writeonly")), Not(HasSubstr("1000")));
}

TEST(Stubs, ReachWhatEscapedEarlier) {
  const std::string outcome = outcomeWithStubs(R"(declare void @escape(ptr)
declare void @clobber()
define i8 @main() {
  %slot = alloca i8
  call void @escape(ptr %slot)
  store i8 77, ptr %slot
  call void @clobber()
  %after = load i8, ptr %slot
  ret i8 %after
})");
  EXPECT_THAT(outcome, HasSubstr("call @clobber() seeing (77)"));
  EXPECT_THAT(outcome, Not(HasSubstr("== 77")));
}

TEST(Stubs, LibraryFunctionsAreFaithfulOrUnsupported) {
  EXPECT_THAT(outcomeWithStubs(R"(declare i32 @abs(i32)
declare double @sqrt(double)
declare ptr @_Znwm(i64)
declare void @_ZdlPv(ptr)
define i32 @main() {
  %block = call ptr @_Znwm(i64 8)
  %root = call double @sqrt(double 49.0)
  store double %root, ptr %block
  %again = load double, ptr %block
  call void @_ZdlPv(ptr %block)
  %whole = fptosi double %again to i32
  %less = sub i32 %whole, 10
  %r = call i32 @abs(i32 %less)
  ret i32 %r
})"),
              testing::StartsWith("== 3"));
  EXPECT_THAT(outcomeWithStubs(R"(declare double @cos(double)
define double @main() {
  %r = call double @cos(double 0.0)
  ret double %r
})"),
              testing::AllOf(HasSubstr("rejected"), HasSubstr("@cos")));
}

TEST(Stubs, ALibraryCallThatIsNarrowedIsStillJudged) {
  const Case subject = parseLlvmCase(R"(; run: @f(49.0) == 7.0
declare double @sqrt(double)
define float @f(float %x) {
  %wide = fpext float %x to double
  %root = call double @sqrt(double %wide)
  %r = fptrunc double %root to float
  ret float %r
})")
                           .value();
  const Verdict verdict = verdictOf(subject, {"llvm:O2,interpret", "llvm:O2", "native"});
  EXPECT_EQ(complaintsOf(verdict), "");
  for (const EngineVerdict &engine : verdict.engines) {
    EXPECT_EQ(engine.unsupported.value_or(""), "");
  }
}

/// The reference checks each promise, so a stub that broke one would have its call rejected.
TEST(Stubs, KeepTheirPromisesAndDoTheSameInCompiledCode) {
  const Case subject = parseLlvmCase(contentsOf("oracle/tests/case/data/stubs.ll")).value();
  EXPECT_FALSE(llvm::verifyModule(subject.llvm->stubs(), &llvm::errs()));
  EXPECT_EQ(complaintsOf(verdictOf(subject, {"native", "llvm:O0", "llvm:O2", "llvm:O2,interpret"})),
            "");
}

} // namespace
} // namespace lockstep::oracle
