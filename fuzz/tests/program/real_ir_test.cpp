#include "fuzz/tests/support/program_test_base.h"

#include <gmock/gmock.h>

namespace lockstep::fuzz {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kLitTest = R"(; RUN: opt < %s -passes=instcombine -S | FileCheck %s
declare void @use(i32)

define i32 @add_add(i32 %x) {
  %a = add nsw i32 %x, 5
  call void @use(i32 %a)
  %b = add nsw i32 %a, 7
  ret i32 %b
}

define void @never_defined() {
  unreachable
}

define i8 @through_pointer(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
)";

class RealIr : public ProgramTest {
protected:
  void SetUp() override { folder.write("test.ll", kLitTest); }

  static std::pair<int64_t, int64_t> comparedAndSkipped(const Ended &ended) {
    const llvm::json::Object functions = *ended.json().getObject("functions");
    return {functions.getInteger("compared").value(), functions.getInteger("skipped").value()};
  }

  /// An LLVM whose `opt` has `sed` run over what it writes.
  void patchOpt(const std::string &script) {
    folder.write("new/opt",
                 "#!/bin/sh\n"
                 "opt-22 -S \"$@\" || exit\n"
                 "while [ $# -gt 0 ]; do\n"
                 "  if [ \"$1\" = -o ]; then sed -i -E '" +
                     script +
                     "' \"$2\"; fi\n"
                     "  shift\n"
                     "done\n",
                 true);
    folder.write("new/llc", "#!/bin/sh\nexec llc-22 \"$@\"\n", true);
  }

  Ended testPatch(const std::string &programs) {
    return lockstep({"fuzz", "--corpus", "test.ll", "-g", "mutation", "--fail-fast", "-e",
                     "llvm-22:bin=new,passes=verify,interpret", "--base",
                     "llvm-22:passes=verify,interpret", "--programs", programs, "--seed", "1",
                     "--jobs", "1", "--json"});
  }

  Ended refine(const std::string &source, const std::string &target, std::string_view type = "i8") {
    const auto define = [&](std::string_view name, const std::string &body) {
      return fmt::format("define {0} @{1}({0} %x) {{\n{2}\nret {0} %r\n}}\n", type, name, body);
    };
    folder.write("pair.ll", define("src", source) + define("tgt", target));
    return lockstep({"refine", "pair.ll", "--time", "1ms"});
  }
};

TEST_F(RealIr, EachFunctionRunsByItselfOrIsSkippedWithItsReason) {
  const Ended ended = lockstep({"run", "test.ll", "-e", "llvm:O2"});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(ended.out, HasSubstr(" calls on chosen inputs\nllvm:O2: ok\n@never_defined"));
  EXPECT_THAT(ended.out, HasSubstr("@never_defined: skipped: no input that was tried"));
  EXPECT_THAT(ended.out, HasSubstr("2 functions compared, 1 skipped"));
  const Ended replayed = lockstep({"replay", ".", "-e", "llvm:O2,interpret", "--json"});
  EXPECT_EQ(comparedAndSkipped(replayed), std::pair(2L, 1L));
}

TEST_F(RealIr, TheOdditiesOfLlvmsOwnTestsRaiseNoAlarm) {
  const Ended ended = lockstep({"run", std::filesystem::absolute("fuzz/tests/data/oddities.ll"),
                                "-e", "llvm:O2,interpret", "--json"});
  EXPECT_EQ(ended.status, 0) << ended.out;
  EXPECT_EQ(comparedAndSkipped(ended), std::pair(int64_t{5}, int64_t{0}));
}

TEST_F(RealIr, AnArgumentThatIsCalledRunsInMachineCodeToo) {
  folder.write("test.ll", R"(
    define i32 @main(ptr %callee, i32 %x) {
      %r = call i32 %callee(i32 %x)
      ret i32 %r
    })");
  const Ended ended = lockstep({"run", "test.ll", "-e", "llvm:O2", "-e", "llvm-22:O2", "--json"});
  EXPECT_EQ(ended.status, 0) << ended.out;
  EXPECT_EQ(comparedAndSkipped(ended), std::pair(int64_t{1}, int64_t{0}));
}

TEST_F(RealIr, AFileOfWhichNothingRunsIsNoPass) {
  folder.write("none.ll", "define void @f() {\n  unreachable\n}\n");
  const Ended ended = lockstep({"run", "none.ll", "--json"});
  EXPECT_EQ(ended.status, 2);
  EXPECT_EQ(comparedAndSkipped(ended), std::pair(0L, 1L));
  folder.write("empty.ll", "declare void @f()\n");
  EXPECT_THAT(lockstep({"run", "empty.ll"}).err, HasSubstr("nothing to run"));
}

TEST_F(RealIr, AFileInOurOwnIrGetsChosenInputsToo) {
  folder.write("shift.lir",
               "define i32 @f(i32 %x) {\nentry:\n%r = ashr i32 %x, 3\nret i32 %r\n}\n");
  EXPECT_EQ(lockstep({"run", "shift.lir", "-e", "native"}).status, 0);
  EXPECT_EQ(lockstep({"run", "shift.lir", "-e", "faulty:ashr"}).status, 1);
}

TEST_F(RealIr, AWrongPatchIsFoundFromATestThatPasses) {
  // The test has no `sub`, so only a mutant reaches the mistake.
  patchOpt("s/= sub (n[su]w )*/= sub nuw nsw /");
  const Ended ended = testPatch("20");
  EXPECT_EQ(ended.status, 1) << ended.err;
  ASSERT_EQ(ended.findings().size(), 1);
  EXPECT_THAT(folder.read(ended.findings().front().dir + "/case.ll"), HasSubstr(" = sub "));
  EXPECT_LT(ended.number("programs"), 20);
  EXPECT_GT(ended.number("mutants_changed"), 0);
  EXPECT_LT(ended.number("mutants_changed"), ended.number("mutants") / 2);
}

TEST_F(RealIr, ARightPatchPassesAndOneThatNoMutantReachesDoesNot) {
  patchOpt("s/= add nsw/= add/");
  EXPECT_EQ(testPatch("1").status, 0);
  patchOpt("s/no such text//");
  const Ended ended = testPatch("1");
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.err, HasSubstr("changed none of"));
  EXPECT_EQ(comparedAndSkipped(ended), std::pair(2L, 1L));
}

TEST_F(RealIr, MutationNeedsACorpus) {
  const Ended ended = lockstep({"fuzz", "-g", "mutation"});
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.err, HasSubstr("--corpus"));
}

TEST_F(RealIr, ACounterexampleShowsEachValueOnBothSides) {
  const Ended ended =
      refine("%a = add nsw i8 %x, 100\n%r = add nsw i8 %a, 100", "%r = add nsw i8 %x, -56");
  EXPECT_EQ(ended.status, 1) << ended.err;
  for (const char *line : {"@tgt may not replace @src", "i8 %x = -128", "i8 %a = -28", "i8 %r = 72",
                           "i8 %r = poison"}) {
    EXPECT_THAT(ended.out, HasSubstr(line));
  }
}

TEST_F(RealIr, FindingNoneIsNoProofUnlessEveryInputWasTried) {
  const Ended narrow = refine("%r = mul i8 %x, 2", "%r = shl i8 %x, 1");
  EXPECT_EQ(narrow.status, 0) << narrow.err;
  EXPECT_THAT(narrow.out, HasSubstr("every input was tried"));
  EXPECT_THAT(narrow.out, Not(HasSubstr("no proof")));
  const Ended wide = refine("%r = mul i32 %x, 2", "%r = shl i32 %x, 1", "i32");
  EXPECT_EQ(wide.status, 0);
  EXPECT_THAT(wide.out, HasSubstr("no proof"));
  EXPECT_EQ(refine("%r = udiv i8 %x, 0", "%r = add i8 %x, 0").status, 2);
}

TEST_F(RealIr, ShiftsAndLogicOfX86MeanWhatTheMachineDoes) {
  folder.write("x86.ll", R"(
    define <4 x i32> @left(<4 x i32> %v, i32 %n) "target-features"="+sse2" {
      %r = call <4 x i32> @llvm.x86.sse2.pslli.d(<4 x i32> %v, i32 %n)
      ret <4 x i32> %r
    }
    define <8 x i16> @right(<8 x i16> %v, i64 %n) "target-features"="+sse2" {
      %wide = insertelement <2 x i64> <i64 0, i64 7>, i64 %n, i32 0
      %count = bitcast <2 x i64> %wide to <8 x i16>
      %a = call <8 x i16> @llvm.x86.sse2.psra.w(<8 x i16> %v, <8 x i16> %count)
      %l = call <8 x i16> @llvm.x86.sse2.psrl.w(<8 x i16> %v, <8 x i16> %count)
      %r = add <8 x i16> %a, %l
      ret <8 x i16> %r
    })");
  const Ended ended = lockstep({"run", "x86.ll", "-e", "llvm:O0", "--json"});
  EXPECT_EQ(ended.status, 0) << ended.out;
  EXPECT_EQ(comparedAndSkipped(ended), std::pair(2L, 0L));
  // The table 0x0c is "the second and not the first".
  const std::string logic = "%r = call <4 x i32> @llvm.x86.avx512.pternlog.d.128(<4 x i32> splat "
                            "(i32 5), <4 x i32> %x, <4 x i32> splat (i32 3), i32 12)";
  EXPECT_EQ(refine(logic, "%r = and <4 x i32> %x, splat (i32 -6)", "<4 x i32>").status, 0);
}

TEST_F(RealIr, OneModuleIsCheckedAgainstAnother) {
  const std::string start = "define void @f(ptr %p, ptr %q) {\n";
  const std::string rest = "store i8 2, ptr %q\n";
  folder.write("old.ll", start + "store i8 1, ptr %p\n" + rest + "ret void\n}\n");
  folder.write("new.ll", start + rest + "store i8 1, ptr %p\nret void\n}\n");
  EXPECT_EQ(lockstep({"refine", "old.ll", "old.ll", "--time", "1ms"}).status, 0);
  const Ended ended = lockstep({"refine", "old.ll", "new.ll", "--json"});
  EXPECT_EQ(ended.status, 1) << ended.err;
  EXPECT_EQ(ended.findings().size(), 1);
  EXPECT_EQ(comparedAndSkipped(ended), std::pair(1L, 0L));
  EXPECT_THAT(lockstep({"refine", "old.ll"}).err, HasSubstr("@src and @tgt"));
}

} // namespace
} // namespace lockstep::fuzz
