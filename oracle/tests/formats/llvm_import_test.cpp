#include "backend/ir/try.h"
#include "oracle/case/case_file.h"
#include "oracle/formats/llvm_import.h"
#include "oracle/formats/llvm_text.h"
#include "oracle/formats/load_case.h"
#include "oracle/tests/support/cases.h"
#include "oracle/tests/support/scratch_folder.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/Config/llvm-config.h>

#include <string>

namespace lockstep::oracle {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// Of the linked release, which cannot read what a later one writes.
std::string linkedTool(std::string_view name) {
  return fmt::format("{}-{}", name, LLVM_VERSION_MAJOR);
}

Result<Case> importText(std::string_view contents) {
  return importCase(LOCKSTEP_TRY(parseLlvmCase(contents, Calls::Optional)));
}

std::string refusalOf(std::string_view contents) {
  const Result<Case> module = importText(contents);
  return module ? "accepted" : fmt::format("{}: {}", module.error().line, module.error().message);
}

/// The instruction stands on line 3.
std::string refusalOfInstruction(std::string_view instruction, std::string_view rest = "") {
  return refusalOf(fmt::format("define void @f(ptr %p) {{\n  %first = load i8, ptr %p\n  {}\n"
                               "  ret void\n}}\n{}",
                               instruction, rest));
}

/// What the reference makes of the text's run lines: empty if it bears them out.
std::string complaintsAbout(std::string_view text) {
  const Result<Case> imported = importText(text);
  return imported ? complaintsOf(verdictOf(*imported, {})) : imported.error().message;
}

TEST(LlvmImport, RunsWhatClangMakesOfC) {
  const ScratchFolder folder;
  folder.write("features.c", contentsOf("oracle/tests/formats/data/features.c"));
  ASSERT_EQ(folder.run("clang-22 -w features.c -o features && ./features"), 0) << folder.output();
  const std::string right = folder.output();
  for (const std::string_view flags :
       {"-O0 -S -o out.ll", "-O1 -g -S -o out.ll", "-O2 -g -c -o out.bc"}) {
    ASSERT_EQ(folder.run(fmt::format("{} -w -emit-llvm features.c {}", linkedTool("clang"), flags)),
              0);
    const Result<Case> subject = loadCase(folder.path() / flags.substr(flags.find("out.")));
    ASSERT_TRUE(subject) << flags << ": " << subject.error().message;
    const auto answers = answer(*subject);
    ASSERT_TRUE(answers) << flags << ": " << answers.error().rejection.message;
    EXPECT_EQ(answers->expectations[0].output, right) << flags;
    EXPECT_EQ(complaintsOf(verdictOf(*subject, {"llvm:O0", "native"})), "") << flags;
  }
}

TEST(LlvmImport, SplitsAggregatesIntoTheirMembers) {
  EXPECT_EQ(complaintsAbout(R"(
; run: @f(true) == {7, 2}
; run: @f(false) == {7, 5}
%T = type { i8, [2 x { i16, i64 }], {} }
@g = global %T { i8 1, [2 x { i16, i64 }] [{ i16, i64 } zeroinitializer, { i16, i64 } { i16 4, i64 2 }], {} undef }
define { i16, i64 } @second(%T %whole) {
  %part = extractvalue %T %whole, 1, 1
  ret { i16, i64 } %part
}
define { i16, i64 } @f(i1 %c) {
entry:
  %loaded = load %T, ptr @g
  %other = insertvalue %T %loaded, i64 5, 1, 1, 1
  %chosen = select i1 %c, %T %loaded, %T %other
  br label %next
next:
  %joined = phi %T [ %chosen, %entry ]
  %changed = insertvalue %T %joined, i16 7, 1, 1, 0
  store %T %changed, ptr @g
  %again = load %T, ptr @g
  %result = call { i16, i64 } @second(%T %again)
  ret { i16, i64 } %result
})"),
            "");
}

TEST(LlvmImport, TakesVectorsOfPointersAndPoisonLanes) {
  EXPECT_EQ(complaintsAbout(R"(
; run: @f(1) == {@g+8, 2}, @out = ptr [@g+4, @g+8]
; run: @lane() == 8
@g = global [4 x i32] zeroinitializer
@out = global [2 x ptr] zeroinitializer, align 16
define { ptr, i2 } @f(i64 %i) {
  %one = insertelement <2 x i64> <i64 poison, i64 2>, i64 %i, i32 0
  %both = getelementptr inbounds i32, ptr @g, <2 x i64> %one
  store <2 x ptr> %both, ptr @out
  %swapped = shufflevector <2 x ptr> %both, <2 x ptr> poison, <2 x i32> <i32 1, i32 poison>
  %last = extractelement <2 x ptr> %swapped, i32 0
  %same = icmp eq <2 x ptr> %both, <ptr @g, ptr getelementptr (i8, ptr @g, i64 8)>
  %mask = bitcast <2 x i1> %same to i2
  %first = insertvalue { ptr, i2 } poison, ptr %last, 0
  %result = insertvalue { ptr, i2 } %first, i2 %mask, 1
  ret { ptr, i2 } %result
}
define i8 @lane() {
  %sum = add <2 x i8> <i8 poison, i8 3>, splat (i8 5)
  %lane = extractelement <2 x i8> %sum, i128 1
  ret i8 %lane
})"),
            "");
}

TEST(LlvmImport, KeepsAPoisonLanePoison) {
  const std::string_view text = R"(define i8 @main() {
  %lane = extractelement <2 x i8> <i8 poison, i8 3>, i32 0
  ret i8 %lane
})";
  const auto answers = answer(importText(text).value());
  ASSERT_FALSE(answers);
  EXPECT_THAT(answers.error().rejection.message, HasSubstr("poison"));
  EXPECT_EQ(answers.error().rejection.line, 3);
}

TEST(LlvmImport, ComputesConstantExpressionsWhereTheyAreUsed) {
  EXPECT_EQ(complaintsAbout(R"(
; run: @f(1) == @0+6
; run: @f(2) == @0+6
; run: @f(3) == null
@"0" = global [4 x i16] zeroinitializer
@0 = global i8 0
define ptr @f(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 1, label %done
                               i8 2, label %done ]
other:
  br label %done
dead:
  %self = add i8 %self, 1
  br label %done
done:
  %p = phi ptr [ getelementptr (i16, ptr @"0", i64 3), %entry ],
               [ getelementptr (i16, ptr @"0", i64 3), %entry ], [ null, %other ], [ @0, %dead ]
  ret ptr %p
})"),
            "");
}

TEST(LlvmImport, ExpandsEveryFloatClass) {
  // In the order of the mask's bits.
  const std::array values = {"0x7c01", "0x7e00", "0xfc00", "0xfbff", "0x83ff",
                             "0x8000", "0x0000", "0x0001", "0x0400", "0x7c00"};
  std::string text;
  for (size_t bit = 0; bit < values.size(); ++bit) {
    text += fmt::format("define i1 @is{}(half %x) {{\n"
                        "  %is = call i1 @llvm.is.fpclass.f16(half %x, i32 {})\n  ret i1 %is\n}}\n",
                        bit, 1U << bit);
    for (size_t value = 0; value < values.size(); ++value) {
      text += fmt::format("; run: @is{}({}) == {}\n", bit, values[value], bit == value);
    }
  }
  EXPECT_EQ(complaintsAbout(text), "");
}

TEST(LlvmImport, ExpandsSimpleIntrinsics) {
  EXPECT_EQ(complaintsAbout(R"(
; run: @order(-1, 1) == {-1, 1}
; run: @order(4, 4) == {0, 0}
; run: @aligned() == @g+16
@g = global [32 x i8] zeroinitializer, align 16
define { i2, i8 } @order(i32 %x, i32 %y) {
  %signed = call i2 @llvm.scmp(i32 %x, i32 %y)
  %unsigned = call i8 @llvm.ucmp(i32 %x, i32 %y)
  %first = insertvalue { i2, i8 } poison, i2 %signed, 0
  %both = insertvalue { i2, i8 } %first, i8 %unsigned, 1
  ret { i2, i8 } %both
}
define ptr @aligned() {
  %p = call ptr @llvm.ptrmask(ptr getelementptr (i8, ptr @g, i64 23), i64 -16)
  ret ptr %p
})"),
            "");
}

TEST(LlvmImport, TakesPutcharAsGlibcInlinesIt) {
  EXPECT_EQ(complaintsAbout(R"(
; run: @f() == 65, output "A"
@stdout = external global ptr
declare i32 @putc(i32, ptr)
define i32 @f() {
  %stream = load ptr, ptr @stdout
  %written = call i32 @putc(i32 65, ptr %stream)
  ret i32 %written
})"),
            "");
}

TEST(LlvmImport, KeepsTheCastThatHidesAConstant) {
  const Case imported = importText(R"(define i64 @f(i64 %x) {
  %c = bitcast i64 1000003 to i64
  %r = mul i64 %x, %c
  ret i64 %r
})")
                            .value();
  EXPECT_THAT(formatLlvm(imported), HasSubstr("bitcast i64 1000003 to i64"));
}

TEST(LlvmImport, JumpsByTheDistanceBetweenLabels) {
  EXPECT_EQ(complaintsAbout(R"(
; run: @f() == 2
@distance = constant i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@f, %two) to i64),
                                         i64 ptrtoint (ptr blockaddress(@f, %one) to i64)) to i32)
define i8 @f() {
  %distance = load i32, ptr @distance
  %target = getelementptr inbounds i8, ptr blockaddress(@f, %one), i32 %distance
  indirectbr ptr %target, [label %one, label %two]
one:
  ret i8 1
two:
  ret i8 2
})"),
            "");
}

TEST(LlvmImport, RefusesInstructionsByNameAndPlace) {
  EXPECT_EQ(refusalOfInstruction(R"(call void asm "nop", ""())"),
            "3: in @f: inline assembly is not supported");
  EXPECT_EQ(refusalOfInstruction("%x = load x86_fp80, ptr %p"),
            "3: in @f: the type x86_fp80 is not supported");
  EXPECT_EQ(refusalOfInstruction("%x = load i256, ptr %p"),
            "3: in @f: the type i256 is not supported");
  EXPECT_EQ(refusalOfInstruction("%x = load <vscale x 2 x i8>, ptr %p"),
            "3: in @f: the type <vscale x 2 x i8> is not supported");
  EXPECT_EQ(refusalOfInstruction("%x = call float @llvm.sin.f32(float 1.0)"),
            "3: in @f: the intrinsic @llvm.sin.f32 is not supported");
  EXPECT_EQ(refusalOfInstruction("%x = atomicrmw uinc_wrap ptr %p, i8 1 seq_cst"),
            "3: in @f: atomicrmw uinc_wrap is not supported");
  EXPECT_EQ(refusalOfInstruction("call i32 @system(ptr %p)", "declare i32 @system(ptr)"),
            "3: in @f: @system is neither defined nor a host function");
  EXPECT_THAT(refusalOfInstruction("%x = load [1000000 x i8], ptr %p"), HasSubstr("256 members"));
}

TEST(LlvmImport, FindsTheLineAmongWhatLooksLikeInstructions) {
  EXPECT_EQ(refusalOf(R"(@g = global i8 0
define void @0() { ret void }
define i64 @1(ptr %p) {
  %a = atomicrmw add ptr %p, i64 ptrtoint (ptr @g to i64) seq_cst ; ret = call
  %b = tail call i64 @1(ptr %p) "key"="store"
  switch i64 %b, label %ret [
    i64 1, label %ret
  ]
ret: call void @0() store i8 0, ptr %p
  %c = load i256, ptr %p
  ret i64 0
}
%T = type { i8 })"),
            "10: in @1: the type i256 is not supported");
}

TEST(LlvmImport, RefusesSymbolsAndTargetsByName) {
  EXPECT_THAT(refusalOf("@t = thread_local global i8 0"), HasSubstr("in @t: a global that is"));
  EXPECT_THAT(refusalOf("@p = global ptr @fopen\ndeclare ptr @fopen(ptr, ptr)"),
              HasSubstr("in @p: @fopen is neither"));
  EXPECT_THAT(refusalOf("module asm \"nop\""), HasSubstr("inline assembly"));
  EXPECT_EQ(refusalOf("\ndefine { i8, i8, i8 } @f() {\n  unreachable\n}"),
            "2: in @f: a result of more than two members is not supported");
  EXPECT_THAT(refusalOfInstruction("call void @puts()", "declare void @puts()"), HasSubstr("puts"));
  EXPECT_THAT(refusalOf(R"(target triple = "aarch64-linux-gnu")"), HasSubstr("aarch64"));
  EXPECT_THAT(refusalOf(R"(target datalayout = "E-p:64:64")"), HasSubstr("another target's"));
  EXPECT_THAT(refusalOf(R"(target datalayout = "e-p:32:32")"), HasSubstr("another target's"));
}

TEST(LlvmImport, NamesTheFaultInInvalidText) {
  EXPECT_THAT(refusalOfInstruction("%x = frob i8 1"), StartsWith("3: expected instruction"));
  EXPECT_THAT(refusalOfInstruction("%x = add i8 %y, 1\n  %y = add i8 1, 1"),
              StartsWith("1: in @f: invalid IR: Instruction does not dominate all uses! (%y ="));
}

TEST(LlvmImport, ReadsTextAsEditorsSaveIt) {
  const Result<Case> plain = importText("define i8 @f() {\n  ret i8 1\n}\n");
  const Result<Case> saved = importText("\xef\xbb\xbf; é\r\ndefine i8 @f() {\r\n\tret i8 1\r\n}");
  EXPECT_EQ(formatCase(saved.value()), formatCase(plain.value()));
}

TEST(LlvmImport, CallsDamagedBitcodeCorrupt) {
  const ScratchFolder folder;
  folder.write("f.ll", "define i8 @f(i8 %x) {\n  %y = add i8 %x, 1\n  ret i8 %y\n}\n");
  ASSERT_EQ(folder.run(linkedTool("opt") + " f.ll -o f.bc"), 0);
  const std::string bitcode = contentsOf(folder.path() / "f.bc");
  EXPECT_EQ(refusalOf(bitcode), "accepted");
  for (const size_t size : {size_t{4}, size_t{41}, bitcode.size() / 2}) {
    EXPECT_THAT(refusalOf(bitcode.substr(0, size)), HasSubstr("corrupt bitcode")) << size;
  }
}

} // namespace
} // namespace lockstep::oracle
