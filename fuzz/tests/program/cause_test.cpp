#include "fuzz/tests/support/program_test_base.h"
#include "oracle/tests/support/optional_tools.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/ADT/StringRef.h>

#include <filesystem>

// One cause is one finding, in a report that can be filed. The bugs are those of LLVM 14 and 22.
namespace lockstep::fuzz {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;
using testing::UnorderedElementsAre;

std::string comparedRotates(unsigned bits) {
  return fmt::format(R"(; run: @f(1, 4, 3, 1)
; run: @f(4, 1, 1, 3)
define i1 @f(i{0} %x, i{0} %y, i{0} %m, i{0} %n) {{
  %p = call i{0} @llvm.fshl.i{0}(i{0} %x, i{0} %x, i{0} %m)
  %q = call i{0} @llvm.fshl.i{0}(i{0} %y, i{0} %y, i{0} %n)
  %e = icmp eq i{0} %p, %q
  ret i1 %e
}})",
                     bits);
}

class Causes : public ProgramTest {
protected:
  static std::string knownFile(std::string_view name) {
    return std::filesystem::absolute(fmt::format("corpus/known/llvm-{}.lir", name));
  }

  /// As lit would, with the tools of a release.
  int runLitTest(const std::string &finding, unsigned release) {
    const std::string test = folder.read(finding + "/test.ll");
    const auto [tool, rest] =
        llvm::StringRef(test).split('\n').first.split("RUN: ").second.split(' ');
    const std::string flags = rest.split("%s").second.split('|').first.str();
    return folder.run(fmt::format("cd {} && {}-{} < test.ll {} | FileCheck-22 test.ll", finding,
                                  tool.str(), release, flags));
  }

  void expectLlvmBlocksToAssemble(llvm::StringRef report) {
    ASSERT_TRUE(report.contains("```llvm\n"));
    while (!(report = report.split("```llvm\n").second).empty()) {
      folder.write("block.ll", report.split("```").first.str());
      EXPECT_EQ(folder.run("llvm-as-22 block.ll"), 0) << folder.output();
    }
  }
};

TEST_F(Causes, AReportNamesTheRewriteAndHasATestThatFails) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  folder.write("a.ll", comparedRotates(12));
  const Ended ended = lockstep({"reduce", "a.ll", "-e", "llvm:O2", "-e", "llvm:O1", "--json"});
  ASSERT_THAT(ended.findings(), SizeIs(1)) << ended.err;
  const ListedFinding finding = ended.findings().front();
  EXPECT_EQ(finding.title, "[InstCombine] wrong result for icmp of two rotates of i12");
  EXPECT_THAT(finding.engines, ElementsAre("llvm:O2", "llvm:O1"));
  const std::string report = folder.read(finding.dir + "/report.md");
  EXPECT_THAT(report, AllOf(HasSubstr("opt-22 -passes=instcombine -S reduced.ll"),
                            HasSubstr("-debug-counter=instcombine-visit="),
                            HasSubstr("1. `InstCombinerImpl::foldICmpEquality`"),
                            HasSubstr("It needs `i12`"), HasSubstr("| `llvm-14:O2` | right |")));
  expectLlvmBlocksToAssemble(report);
  EXPECT_EQ(runLitTest(finding.dir, 22), 1) << folder.output();
  EXPECT_EQ(runLitTest(finding.dir, 14), 0) << folder.output();

  folder.write("wider.ll", comparedRotates(70));
  EXPECT_EQ(lockstep({"run", "wider.ll", "-e", "llvm-22:O3", "--json"}).findingIds(),
            ended.findingIds());
}

TEST_F(Causes, OneInTheCodeGeneratorIsOneAtEveryLevelAndForEveryOp) {
  const Ended ended = lockstep({"replay", knownFile("x86-frexp-v2f64-exponents"), "-e", "llvm:O0",
                                "-e", "llvm:O2", "--no-known", "--json", "-j", "1"});
  EXPECT_THAT(ended.findings(),
              ElementsAre(Field(&ListedFinding::engines, ElementsAre("llvm:O0", "llvm:O2"))));
  folder.write("sub.lir", "; run: @f(0, 0)\ndefine i128 @f(i128 %x, i128 %y) {\n"
                          "  %r = sub i128 %x, %y\n  ret i128 %r\n}\n");
  const Ended wide = lockstep({"replay", "sub.lir", knownFile("x86-globalisel-i128-add"),
                               knownFile("x86-globalisel-i128-stack-argument"), "-e",
                               "llvm:O2,noopt,isel=global", "--no-known", "--json", "-j", "1"});
  EXPECT_THAT(wide.findings(), UnorderedElementsAre(Field(&ListedFinding::count, 2),
                                                    Field(&ListedFinding::count, 1)));
}

TEST_F(Causes, AKnownOneCoversItsVariantsAndNoOtherBugInItsPass) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  folder.write("a.ll", comparedRotates(20));
  const auto isKnown = [&](bool known) { return Field(&ListedFinding::known, known); };
  EXPECT_THAT(lockstep({"replay", "a.ll", "-e", "llvm:O3", "--json"}).findings(),
              ElementsAre(isKnown(true)));
  folder.write("frexp.lir", "; run: @g(<1.0, 1.0>)\ndefine <2 x i32> @g(<2 x f64> %x) {\n"
                            "  %m, %e = frexp <2 x f64> %x\n  ret <2 x i32> %e\n}\n");
  EXPECT_THAT(lockstep({"replay", "frexp.lir", "-e", "llvm:O0", "--json"}).findings(),
              ElementsAre(isKnown(true)));
  // This release has an entry for another bug in a select of floats.
  folder.write("fabs.ll", R"(; run: @f(-4194299)
define i32 @f(i32 %bits) {
  %x = bitcast i32 %bits to float
  %c = fcmp ole float %x, 0.0
  %n = fsub float 0.0, %x
  %s = select i1 %c, float %n, float %x
  %r = bitcast float %s to i32
  ret i32 %r
})");
  EXPECT_THAT(lockstep({"replay", "fabs.ll", "-e", "llvm-14:O2", "--json"}).findings(),
              ElementsAre(isKnown(false)));
}

TEST_F(Causes, AnEntryThatFailsEitherWayCoversTheCrashesThatNeedItsOps) {
  folder.write("taken.lir", R"(; run: @f(<1.0, 1.0>)
define <2 x f64> @f(<2 x f64> %x) {
  %m, %e = frexp <2 x f64> %x
  %r = sitofp <2 x i32> %e to <2 x f64>
  ret <2 x f64> %r
})");
  EXPECT_THAT(lockstep({"replay", "taken.lir", "-e", "llvm:O0", "--json"}).findings(),
              ElementsAre(Field(&ListedFinding::known, true)));
}

TEST_F(Causes, BrokenIrIsBlamedOnThePassThatBrokeIt) {
  folder.write("a.lir", R"(; run: @f(<0, 0>, 1, 0)
define <2 x i32> @f(<2 x i32> %0, i32 %1, i32 %2) noinline {
b0:
  %3 = trunc i32 %1 to i1
  br.if i1 %3, label %b1, label %b2
b1:
  ret <2 x i32> <0, 0>
b2:
  %4 = trunc i32 %2 to i1
  br.if i1 %4, label %b3, label %b4
b3:
  %5 = phi <2 x i32> [%7, %b4], [%0, %b2]
  ret <2 x i32> %5
b4:
  %6 = call <2 x i32> @f(<2 x i32> <0, 0>, i32 0, i32 0)
  %7 = smin <2 x i32> <0, 0>, %6
  br label %b3
})");
  const Ended ended = lockstep({"replay", "a.lir", "-e", "llvm:O2", "--no-known", "--json"});
  EXPECT_THAT(ended.findings().at(0).title, testing::StartsWith("[Tailcallelim]"));
}

TEST_F(Causes, SoIsWrongCodeThatALaterPassMakesOfBrokenIr) {
  folder.write("a.lir", R"(; run: @f(<0, 0>, 1, <1, 1>, 0)
define <2 x i32> @f(<2 x i32> %0, i32 %1, <2 x i32> %2, i32 %3) {
b0:
  %4 = icmp eq i32 %1, 0
  br.if i1 %4, label %b1, label %b2
b1:
  ret <2 x i32> %0
b2:
  %5 = call <2 x i32> @f(<2 x i32> %2, i32 %3, <2 x i32> <0, 0>, i32 0)
  %6 = smin <2 x i32> %5, <0, 0>
  ret <2 x i32> %6
})");
  const Ended ended = lockstep({"replay", "a.lir", "-e", "llvm:O2", "--json"});
  EXPECT_THAT(ended.findings().at(0).title, testing::StartsWith("[Tailcallelim]"));
  EXPECT_TRUE(ended.findings().at(0).known);
}

TEST_F(Causes, EntriesThatNameOneCauseAreOneFinding) {
  const Ended ended =
      lockstep({"replay", knownFile("x86-sdiv-one-odd-lane"), knownFile("x86-udiv-one-odd-lane"),
                knownFile("x86-compare-one-wide-lane"), "-e", "llvm:O0", "--json"});
  EXPECT_THAT(ended.findings(), SizeIs(2));
}

TEST_F(Causes, ACrashIsToldByItsFrames) {
  const Ended ended =
      lockstep({"reduce", knownFile("x86-frexp-v4f64-crash"), "-e", "llvm:O2,noopt", "--json"});
  const ListedFinding finding = ended.findings().at(0);
  EXPECT_THAT(finding.title, testing::StartsWith("[X86] crash in CoalescerPair::setRegisters"));
  EXPECT_THAT(folder.read(finding.dir + "/report.md"), HasSubstr("RegisterCoalescer::joinCopy"));
  EXPECT_NE(runLitTest(finding.dir, 22), 0);
}

TEST_F(Causes, ACaseEndsInTheCommonestTypeThatFails) {
  for (const std::string ending : {"lir", "ll"}) {
    folder.write("a." + ending, "; run: @f(-5, 1)\ndefine i50 @f(i50 %x, i50 %y) {\n"
                                "  %r = ashr i50 %x, %y\n  ret i50 %r\n}\n");
    const Ended ended =
        lockstep({"reduce", "a." + ending, "-e", "faulty:ashr", "--out", ending, "--json"});
    const ListedFinding finding = ended.findings().at(0);
    const std::string file = finding.dir + "/case." + ending;
    EXPECT_THAT(folder.read(file), AllOf(HasSubstr("ashr i32"), Not(HasSubstr("i50"))));
    EXPECT_EQ(lockstep({"run", file, "-e", "faulty:ashr", "--json"}).findingIds(),
              ended.findingIds());
    expectLlvmBlocksToAssemble(folder.read(finding.dir + "/report.md"));
  }
}

TEST_F(Causes, AWrapperScriptsCrashIsNotTitledByThePreload) {
  folder.write("own/llc", R"(#!/bin/bash
if grep -qs udiv case.ll; then kill -SEGV $$; fi
exec llc-22 "$@"
)",
               true);
  folder.write("a.lir", caseWith("udiv"));
  const Ended ended = lockstep({"reduce", "a.lir", "-e", "llvm-22:O2,noopt,bin=own", "--json"});
  EXPECT_THAT(folder.read(ended.findings().at(0).dir + "/report.md"), Not(HasSubstr("PRELOAD")));
}

} // namespace
} // namespace lockstep::fuzz
