#include "oracle/case/case_file.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/llvm_source.h"
#include "oracle/tests/support/cases.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace lockstep::oracle {
namespace {

using testing::HasSubstr;

/// A loop that calls `@g` on all trips, or if guarded on the odd ones.
Case loopWith(std::string_view shape, std::string_view parameters, bool isGuarded = false) {
  constexpr std::string_view kText = R"ll(; run: @f(19, 5)
@a = global [32 x i32] zeroinitializer
@llvm.compiler.used = appending global [1 x ptr] [ptr @wide], section "llvm.metadata"
declare i32 @g(i32, i32) nounwind willreturn "vector-function-abi-variant"="_ZGV_LLVM_{}_g(wide)"
declare <4 x i32> @wide({})
define void @f(i32 %n, i32 %x) {{
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %odd = trunc i32 %i to i1
  br i1 {}, label %call, label %latch
call:
  %v = call i32 @g(i32 %i, i32 %x)
  %p = getelementptr inbounds i32, ptr @a, i32 %i
  store i32 %v, ptr %p
  br label %latch
latch:
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}}
!0 = distinct !{{!0, !1, !2}}
!1 = !{{!"llvm.loop.vectorize.width", i32 4}}
!2 = !{{!"llvm.loop.vectorize.enable", i1 true}})ll";
  return parseLlvmCase(fmt::format(kText, shape, parameters, isGuarded ? "%odd" : "true")).value();
}

void expectAgreement(const Case &subject) {
  const Verdict verdict = verdictOf(subject, {"llvm:O2", "llvm:O2,interpret", "native"});
  EXPECT_EQ(complaintsOf(verdict), "");
  for (const EngineVerdict &engine : verdict.engines) {
    EXPECT_EQ(engine.unsupported.value_or(""), "");
  }
}

TEST(VectorVariants, DoForEachLaneWhatTheScalarFunctionDoes) {
  expectAgreement(loopWith("N4vv", "<4 x i32>, <4 x i32>"));
  expectAgreement(loopWith("N4lu", "i32, i32"));
  expectAgreement(loopWith("M4vu", "<4 x i32>, i32, <4 x i1>", /*isGuarded=*/true));
}

TEST(VectorVariants, GoWithAFunctionThatIsCutOut) {
  const Case whole = loopWith("N4lu", "i32, i32");
  const Case piece = cutOut(whole, whole.calls.front().function).value();
  EXPECT_THAT(piece.llvm->text(),
              HasSubstr("@llvm.compiler.used = appending global [1 x ptr] [ptr @wide]"));
  expectAgreement(piece);
}

TEST(VectorVariants, OfTheWrongTypeLeaveNoCallToCompare) {
  const auto answers = answer(loopWith("N4vv", "<4 x i32>, i32"));
  ASSERT_FALSE(answers);
  EXPECT_THAT(answers.error().rejection.message, HasSubstr("@g, which has no body"));
}

TEST(VectorVariants, ThatAreSaidToDoTwoThingsLeaveNoCallToCompare) {
  const auto answers = answer(loopWith("N4lu_g(wide),_ZGV_LLVM_N4uu", "i32, i32"));
  ASSERT_FALSE(answers);
  EXPECT_THAT(answers.error().rejection.message, HasSubstr("@g, which has no body"));
}

} // namespace
} // namespace lockstep::oracle
