#include "oracle/case/case_file.h"
#include "oracle/case/llvm_reader.h"
#include "oracle/case/llvm_source.h"
#include "oracle/engines/llvm/optimizer_evidence.h"
#include "oracle/engines/registry.h"
#include "oracle/system/spelled.h"
#include "oracle/tests/support/cases.h"
#include "oracle/tests/support/optional_tools.h"
#include "oracle/tests/support/scratch_folder.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/IR/Constants.h>

namespace lockstep::oracle {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string complaintsAsWritten(std::string_view text,
                                std::initializer_list<std::string_view> engines) {
  return complaintsOf(verdictOf(parseLlvmCase(text).value(), engines));
}

TEST(WrittenModule, AReleaseIsHandedTheUsersModuleAndOnlyWrappers) {
  const ScratchFolder tools;
  tools.write(
      "opt",
      fmt::format("#!/bin/sh\nfor word; do case $word in *.ll) cp \"$word\" \"${{0%/*}}/handed\";; "
                  "esac; done\nexec opt-{} \"$@\"\n",
                  LLVM_VERSION_MAJOR),
      true);
  tools.write("llc", fmt::format("#!/bin/sh\nexec llc-{} \"$@\"\n", LLVM_VERSION_MAJOR), true);
  const std::string text = contentsOf("oracle/tests/llvm/data/written.ll");
  const std::string engine =
      fmt::format("llvm-{}:O2,bin=[{}]", LLVM_VERSION_MAJOR, tools.path().string());
  ASSERT_EQ(complaintsAsWritten(text, {engine}), "");

  const std::string handed = tools.read("handed");
  EXPECT_TRUE(handed.starts_with(text)) << handed;
  const ReadModule read = readLlvm(handed).value();
  std::vector<llvm::GlobalObject *> added;
  for (llvm::GlobalObject &symbol : read.module->global_objects()) {
    if (symbol.getName().starts_with("lockstep")) {
      symbol.replaceAllUsesWith(llvm::PoisonValue::get(symbol.getType()));
      added.push_back(&symbol);
    }
  }
  EXPECT_FALSE(added.empty());
  std::ranges::for_each(added, &llvm::GlobalValue::eraseFromParent);
  EXPECT_EQ(spelled(*read.module), spelled(*readLlvm(text).value().module));
}

TEST(WrittenModule, OnesProfileLeavesNothingBehindForTheNext) {
  const Case profiled = parseLlvmCase(R"(; run: @f(1) == 3
define i32 @callee(i32 %x) noinline !prof !0 {
  %r = add i32 %x, 2
  ret i32 %r
}
define i32 @f(i32 %x) !prof !0 {
  %r = call i32 @callee(i32 %x)
  ret i32 %r
}
!0 = !{!"function_entry_count", i64 100})")
                            .value();
  const Case plain = caseOf("; run: @g(5) == 5\ndefine i32 @g(i32 %x) {\n  ret i32 %x\n}\n");
  const std::unique_ptr<Engine> engine = EngineRegistry::builtIn().create("llvm:O2").value();
  for (const Case *subject : {&profiled, &plain, &profiled, &plain}) {
    const auto compiled = engine->compile(*subject, {});
    EXPECT_TRUE(compiled) << compiled.error().message;
  }
}

TEST(WrittenModule, AnOldReleaseGetsEachPromiseThatItKnowsInItsOwnWords) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  const Case subject = parseLlvmCase(R"(; run: @f(@g, 1) == 3
%S = type { i8, [2 x i32] }
@g = global %S { i8 0, [2 x i32] [i32 1, i32 2] }
@member = constant ptr getelementptr inbounds nuw (%S, ptr @g, i32 0, i32 1)
define range(i32 0, 9) i32 @f(ptr nocapture noundef %p, i32 %i) memory(argmem: read) mustprogress {
  %slot = alloca <2 x i32>
  store <2 x i32> splat (i32 1), ptr %slot
  %one = load i32, ptr %slot, !range !{i32 0, i32 2}
  %lanes = load <2 x i32>, ptr %slot, !range !{i32 0, i32 4}, !noundef !{}
  %q = getelementptr inbounds nuw %S, ptr %p, i32 0, i32 1, i32 %i
  %two = load i32, ptr %q, !range !{i32 0, i32 3}, !noundef !{}
  %r = or disjoint i32 %one, %two
  ret i32 %r
})")
                           .value();
  const std::string text = textToInterpret(subject, {.release = 14, .typedPointers = true}).value();
  for (const char *kept : {"i8* noundef nocapture %p", "readonly argmemonly", "mustprogress",
                           "getelementptr inbounds %S", "!{i32 0, i32 3}", "<i32 1, i32 1>"}) {
    EXPECT_THAT(text, HasSubstr(kept));
  }
  // There, to break a range without `!noundef` was undefined behaviour.
  EXPECT_THAT(text, Not(HasSubstr("!{i32 0, i32 2}")));
  EXPECT_EQ(complaintsOf(verdictOf(subject, {"llvm-14:O2", "llvm-14:O2,interpret"})), "");
}

TEST(WrittenModule, WhatAnOldReleaseCannotReadIsUnsupported) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  const Verdict verdict = verdictOf(parseLlvmCase(R"(@g = global i8 0
define i8 @main() {
  %old = atomicrmw uinc_wrap ptr @g, i8 1 seq_cst
  ret i8 %old
})")
                                        .value(),
                                    {"llvm-14:O2"});
  EXPECT_THAT(verdict.engines[0].unsupported, testing::Optional(HasSubstr("cannot read")));
}

TEST(WrittenModule, WhatOnlyALaterReleaseVerifiesIsUnsupported) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  if (LLVM_VERSION_MAJOR < 22) {
    GTEST_SKIP() << "atomic loads of vectors came with LLVM 22";
  }
  const Case subject = parseLlvmCase(R"(; run: @f(@g)
    @g = global <2 x i32> <i32 1, i32 2>
    define <2 x i32> @f(ptr %p) {
      %r = load atomic <2 x i32>, ptr %p unordered, align 8
      ret <2 x i32> %r
    }
    !llvm.module.flags = !{!0}
    !0 = !{i32 2, !"Debug Info Version", i32 3})")
                           .value();
  EXPECT_THAT(textToInterpret(subject, {.release = 19}).value(), Not(HasSubstr("Debug Info")));
  const Verdict both = verdictOf(subject, {"llvm-14:O2", "llvm-14:noopt"});
  for (const EngineVerdict &verdict : both.engines) {
    EXPECT_THAT(verdict.unsupported.value_or(""), HasSubstr("cannot read the module"));
  }
}

TEST(WrittenModule, EveryKindOfPartCrossesAWrapper) {
  EXPECT_EQ(complaintsAsWritten(R"(
; run: @wide(1, 2, 3) == {2, 2, 3}
; run: @record(1, @g+1, 2.5, 7) == {1, @g+1, 2.5, 7}
; run: @lanes(@g, null) == {null, @g}
; run: @long(0x3fff8000000000000000) == 0xbfff8000000000000000
; run: @copied(@g, -1) == 4
@g = global [2 x i8] [i8 5, i8 6]
define i300 @wide(i300 %x) {
  %r = add i300 %x, 1
  ret i300 %r
}
define fastcc { i1, { ptr, float }, i7 } @record({ i1, { ptr, float }, i7 } %x) {
  ret { i1, { ptr, float }, i7 } %x
}
define <2 x ptr> @lanes(<2 x ptr> %x) {
  %r = shufflevector <2 x ptr> %x, <2 x ptr> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x ptr> %r
}
define x86_fp80 @long(x86_fp80 %x) {
  %r = fneg x86_fp80 %x
  ret x86_fp80 %r
}
define win64cc signext i8 @copied(ptr byval(i8) %p, i8 signext %by) {
  %old = load i8, ptr %p
  %new = add i8 %old, %by
  store i8 %new, ptr %p
  ret i8 %new
})",
                                {"llvm:O0", "llvm:O2"}),
            "");
}

TEST(WrittenModule, AnotherTargetIsInterpretedAndNotRun) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  const Case subject = parseLlvmCase(R"(; run: @f(1) == 2
target triple = "armv7-unknown-linux-gnueabihf"
target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
define i32 @f(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
})")
                           .value();
  EXPECT_EQ(complaintsOf(verdictOf(subject, {"llvm:O2,interpret", "llvm-14:O2,interpret"})), "");
  for (const EngineVerdict &verdict : verdictOf(subject, {"llvm:O2", "native"}).engines) {
    EXPECT_THAT(verdict.unsupported, testing::Optional(HasSubstr("armv7")));
  }
}

TEST(WrittenModule, AFeatureThatTheHostLacksIsUnsupported) {
  // No CPU has both: one is AMD's of old, the other Intel's of late.
  const Verdict verdict = verdictOf(
      parseLlvmCase(R"(define void @main() "target-features"="+xop,+amx-tile" { ret void })")
          .value(),
      {"llvm:O2"});
  EXPECT_THAT(verdict.engines[0].unsupported, testing::Optional(HasSubstr("lacks")));
}

TEST(WrittenModule, AFailedImportStopsOnlyTheCallsAndEnginesThatNeedIt) {
  constexpr std::string_view kText = R"(; run: @{}() == 1
define i8 @plain() {{ ret i8 1 }}
define i8 @wide() {{
  %r = trunc i256 1 to i8
  ret i8 %r
}})";
  EXPECT_EQ(complaintsAsWritten(fmt::format(kText, "plain"), {"native"}), "");
  EXPECT_EQ(complaintsAsWritten(fmt::format(kText, "wide"), {"llvm:O0"}), "");
  EXPECT_THAT(complaintsAsWritten(fmt::format(kText, "wide"), {"native"}), HasSubstr("i256"));
}

TEST(WrittenModule, AWholeProgramsPrivateGlobalsAreLeftToTheOptimiser) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  const Case subject = parseLlvmCase(R"(@state = internal global i32 3
@shown = internal global i32 0
define i32 @main() {
  %old = load i32, ptr @state
  store i32 4, ptr @state
  store i32 %old, ptr @shown
  ret i32 0
})")
                           .value();
  EXPECT_THAT(textToInterpret(subject, {LLVM_VERSION_MAJOR}).value(),
              HasSubstr("[ptr null, ptr @shown, ptr @main]"));
  EXPECT_EQ(
      complaintsOf(verdictOf(subject, {"native", "llvm:O2", "llvm:O2,interpret", "llvm-14:O2"})),
      "");
}

TEST(WrittenModule, StubsRunInOtherProcesses) {
  EXPECT_EQ(complaintsAsWritten(contentsOf("oracle/tests/case/data/stubs.ll"),
                                {fmt::format("llvm-{}:O2", LLVM_VERSION_MAJOR), "gcc:O2"}),
            "");
}

/// The limit on a code generator's time follows from that.
TEST(WrittenModule, AnEngineSaysHowLargeTheOptimiserMadeIt) {
  const Case subject = parseLlvmCase(R"(; run: @f(3)
@g = global i32 0
define void @f(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = xor i32 %i, %x
  store volatile i32 %v, ptr @g
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2000
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.full"})")
                           .value();
  for (const std::string &spec :
       {std::string("llvm:O2"), fmt::format("llvm-{}:O2", LLVM_VERSION_MAJOR)}) {
    uint32_t size = 0;
    const CompileRequest request{
        .onOptimized = [&](uint32_t instructions) { size = instructions; }};
    ASSERT_TRUE(EngineRegistry::builtIn().create(spec).value()->compile(subject, request));
    EXPECT_THAT(size, testing::AllOf(testing::Ge(4000), testing::Le(16000))) << spec;
  }
}

} // namespace
} // namespace lockstep::oracle
