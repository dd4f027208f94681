#include "fuzz/tests/support/program_test_base.h"
#include "oracle/case/target.h"
#include "oracle/tests/support/optional_tools.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace lockstep::fuzz {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string portableCases(std::string_view name = "") {
  return std::filesystem::absolute("corpus/regress/targets") / name;
}

std::string engineFor(std::string_view target) {
  return fmt::format("llvm-22:O2,noopt,target={}", target);
}

class EachTarget : public ProgramTest, public testing::WithParamInterface<std::string_view> {};

TEST_P(EachTarget, GetsThePortableCasesRight) {
  const std::string engine = engineFor(GetParam());
  const Ended run =
      lockstep({"replay", portableCases(), "--no-known", "-j", "1", "--json", "-e", engine});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_EQ(run.engineNumber(engine, "ran"), 3) << run.out;
}

INSTANTIATE_TEST_SUITE_P(Targets, EachTarget, testing::ValuesIn([] {
                           std::vector<std::string_view> names;
                           for (const oracle::Target &target : oracle::allTargets()) {
                             names.push_back(target.name);
                           }
                           return names;
                         }()),
                         [](const auto &info) { return std::string(info.param); });

class Targets : public ProgramTest {
protected:
  /// An `llc` that edits what it is given.
  std::string patchedEngine(std::string_view target, std::string_view edit) {
    std::filesystem::create_directories(folder / "new");
    folder.write(
        "new/llc",
        fmt::format("#!/bin/bash\nargs=()\nfor a; do\n"
                    "  [[ $a != *.ll ]] || {{ sed '{}' \"$a\" >edited.txt; a=edited.txt; }}\n"
                    "  args+=(\"$a\")\ndone\nexec llc-22 \"${{args[@]}}\"\n",
                    edit),
        true);
    return engineFor(target) + ",bin=new";
  }

  /// Gives the folder of the one finding.
  std::string reduceToFinding(const std::string &file, const std::string &engine) {
    const Ended run = lockstep({"reduce", file, "-e", engine, "--out", "out", "--json"});
    EXPECT_EQ(run.status, 1) << run.out << run.err;
    return run.findings().at(0).dir;
  }
};

TEST_F(Targets, ANarrowPointerInMemoryIsCompared) {
  folder.write("case.ll", R"(; run: @f(@a)
@a = global i32 0
@b = global i32 0
@kept = global ptr null
define void @f(ptr %p) {
  store ptr %p, ptr @kept
  ret void
})");
  EXPECT_EQ(lockstep({"run", "case.ll", "-e", engineFor("armebv7")}).status, 0);
  const std::string engine = patchedEngine("armebv7", "s/store ptr %p/store ptr @b/");
  EXPECT_THAT(lockstep({"run", "case.ll", "-e", engine}).out, HasSubstr("wrong-code"));
}

TEST_F(Targets, AFindingThatDependsOnTheTargetNamesItAndItsEmulator) {
  folder.write("case.lir", R"(; run: @f(<1, 2>)
define i64 @f(<2 x i32> %v) {
  %r = bitcast <2 x i32> %v to i64
  ret i64 %r
})");
  // The halves change places, so reduction must keep lanes that differ.
  const std::string engine =
      patchedEngine("s390x", R"(s/^  \(%[a-z0-9.]*\) = \(bitcast <2 x i32> .* to i64\)$/)"
                             R"(%wide = \2\n%up = shl i64 %wide, 32\n%down = lshr i64 %wide, 32\n)"
                             R"(%both = or i64 %up, %down\n\1 = add i64 %both, 0/)");
  const std::string found = reduceToFinding("case.lir", engine);
  EXPECT_THAT(folder.read(found + "/case.ll"), HasSubstr("target triple = \"s390x"));
  EXPECT_THAT(folder.read(found + "/report.md"),
              AllOf(HasSubstr("under qemu-s390x "), HasSubstr("br\t%r14"),
                    HasSubstr("it showed the failure")));
  EXPECT_EQ(folder.run(fmt::format("LLC=llc-22 {}/repro.sh", found)), 0) << folder.output();
  EXPECT_EQ(lockstep({"run", found + "/case.ll", "-e", engineFor("s390x")}).status, 0);
}

TEST_F(Targets, ARunLineMayHoldOnlyOnTheEnginesTarget) {
  folder.write("case.ll", R"(; run: @main() == 1
@word = global i16 258
define i8 @main() {
  %first = load volatile i8, ptr @word
  ret i8 %first
})");
  EXPECT_EQ(lockstep({"run", "case.ll", "-e", engineFor("s390x")}).status, 0);
  EXPECT_THAT(lockstep({"run", "case.ll", "-e", engineFor("armv7")}).out,
              HasSubstr("wrong-expectation"));
}

TEST_F(Targets, ScalableCodeRunsAtSeveralLengths) {
  folder.write("case.ll", R"(; run: @f() == 2
define i32 @f() {
  %n = call i32 @llvm.vscale.i32()
  ret i32 %n
})");
  for (const char *target : {"aarch64,attr=+sve", "riscv64,attr=+v"}) {
    EXPECT_EQ(lockstep({"run", "case.ll", "-e", engineFor(target)}).status, 0) << target;
    const std::string engine = patchedEngine(target, "s/ret i32 %n/ret i32 2/");
    EXPECT_THAT(lockstep({"run", "case.ll", "-e", engine}).out,
                AllOf(HasSubstr("wrong-code"), HasSubstr("so vscale was")));
  }
  EXPECT_THAT(lockstep({"run", "case.ll", "-e", engineFor("aarch64")}).err, HasSubstr("attr=+sve"));
}

TEST_F(Targets, AFeatureThatCannotBeRunIsAnErrorBeforeAnythingRuns) {
  const Ended unknown =
      lockstep({"run", portableCases("memory.lir"), "-e", engineFor("armv7") + ",attr=+mve"});
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, HasSubstr("attr=-mve"));
  EXPECT_EQ(unknown.out, "");
}

/// A newer QEMU gets it right, and 7.2 does not.
TEST_F(Targets, AnEmulatorsFaultIsNoFinding) {
  folder.write("square.lir", R"(; run: @f(1.0)
define f64 @f(f32 %x) {
  %wide = fpext f32 %x to f64
  %r = fmul f64 %wide, %wide
  ret f64 %r
})");
  EXPECT_NE(lockstep({"run", "square.lir", "-e", engineFor("s390x")}).status, 1);
  folder.write("case.lir", R"(; run: @f(0x8000008000000001)
define f32 @f(i64 %x) {
  %r = uitofp i64 %x to f32
  ret f32 %r
})");
  const Ended run = lockstep({"run", "case.lir", "-e", engineFor("powerpc64le")});
  EXPECT_THAT(run.out, testing::AnyOf(HasSubstr(": ok"), HasSubstr("rounds twice")));
  EXPECT_NE(run.status, 1);
}

TEST_F(Targets, TheRuntimeReturnsABfloatWhereArmExpectsIt) {
  folder.write("case.ll", R"(; run: @f(1.5) == 0x3fc0
define i16 @f(double %x) {
  %narrow = fptrunc double %x to bfloat
  %bits = bitcast bfloat %narrow to i16
  ret i16 %bits
})");
  for (const char *target : {"armv7", "armebv7"}) {
    EXPECT_EQ(lockstep({"run", "case.ll", "-e", engineFor(target)}).status, 0) << target;
  }
}

/// LLVM lets `frexpf` write an `int`, and reads 64 bits.
TEST_F(Targets, AReproducerShowsCodeThatReadsWhatItNeverWrote) {
  folder.write("case.ll", R"(; run: @f(0.0) == 0
define i64 @f(float %x) {
  %parts = call { float, i64 } @llvm.frexp.f32.i64(float %x)
  %exponent = extractvalue { float, i64 } %parts, 1
  ret i64 %exponent
})");
  const std::string found = reduceToFinding("case.ll", engineFor("aarch64_be"));
  EXPECT_EQ(folder.run(found + "/repro.sh"), 1) << folder.output();
}

TEST_F(Targets, OnMipsOnlyTheCallsThatMeetANanAreNotJudged) {
  constexpr std::string_view kWiden = R"(
define f64 @f(f32 %x) {
  %r = fpext f32 %x to f64
  ret f64 %r
})";
  folder.write("number.lir", fmt::format("; run: @f(1.5){}", kWiden));
  folder.write("nan.lir", fmt::format("; run: @f(0x7fc00000){}", kWiden));
  EXPECT_EQ(lockstep({"run", "number.lir", "-e", engineFor("mips64el")}).status, 0);
  const Ended run = lockstep({"run", "nan.lir", "-e", engineFor("mips64el")});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("meets a NaN"));

  folder.write("update.lir", R"(; run: @f(inf)
@cell = global [4 x i8] zeroinitializer, align 4
define void @f(f32 %x) {
  store f32 %x, ptr @cell, align 4
  %old = atomicrmw fsub ptr @cell, f32 %x monotonic, align 4
  ret
})");
  EXPECT_THAT(lockstep({"run", "update.lir", "-e", engineFor("mips64el")}).err,
              HasSubstr("meets a NaN"));
}

TEST_F(Targets, APoisonResultNeedNotBeExtended) {
  folder.write("case.ll", R"(; language: llvm
; run: @f() == any
define zeroext i16 @f() {
  ret i16 poison
})");
  const Ended run = lockstep({"run", "case.ll", "-e", engineFor("mips64el")});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
}

TEST_F(Targets, HexagonIsNotBlamedForTheZeroThatItsEmulatorLoses) {
  folder.write("case.lir", R"(; run: @f(0.0, 0.0, -0.0)
define f32 @f(f32 %a, f32 %b, f32 %c) {
  %n = fneg f32 %a
  %r = fma f32 %n, %b, %c
  ret f32 %r
})");
  const Ended run = lockstep({"run", "case.lir", "-e", engineFor("hexagon")});
  EXPECT_TRUE(run.status == 0 || run.err.contains("loses the sign of a zero")) << run.out;
}

TEST_F(Targets, APassThatOnlyLeadsACodeGeneratorAstrayIsNotBlamed) {
  folder.write("case.lir", R"(; run: @f(0x7fc00000, 0.0)
define f32 @f(f32 %a, f32 %b) {
  %c = fcmp ule f32 %b, %a
  %r = select i1 %c, f32 %a, %b
  ret f32 %r
})");
  const std::string found = reduceToFinding("case.lir", "llvm-22:O2,target=hexagon");
  EXPECT_THAT(folder.read(found + "/report.md"), testing::StartsWith("# [Hexagon] wrong result"));
}

TEST_F(Targets, TheScriptForAnObjectThatDoesNotLinkShowsThat) {
  folder.write("case.lir", R"(; run: @f()
define void @f() {
  call void @callee()
  ret
}
define private void @callee() {
  ret
})");
  const std::string found = reduceToFinding("case.lir", engineFor("mips64"));
  EXPECT_EQ(folder.run(found + "/repro.sh"), 1) << folder.output();
}

TEST_F(Targets, SignedAndUnsignedAtomicMaximaHaveCausesOfTheirOwn) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  const auto known = [](std::string_view name) {
    return std::filesystem::absolute(fmt::format("corpus/known/llvm-mips-atomic-{}.lir", name));
  };
  const Ended run = lockstep({"replay", known("max-i16"), known("umin-clears-neighbour"), "-e",
                              "llvm-14:O2,noopt,target=mips64el", "--no-known", "--json"});
  EXPECT_THAT(run.findings(), testing::SizeIs(2)) << run.out << run.err;
}

TEST_F(Targets, AnEngineFileNamesItsTarget) {
  constexpr std::string_view kSteps = R"(
compile = [["clang-22", "--target=i686-linux-gnu", "-msse2", "-O1", "-w", "-ffreestanding",
            "-fforce-enable-int128", "-nostdlib", "-static", "-fuse-ld=lld", "{source}", "{driver}",
            "{cache}/freestanding.c", "-o", "{work}/program"]]
run = ["qemu-i386", "{work}/program"]
)";
  for (const char *format : {"c", "ll"}) {
    folder.write("my.toml",
                 fmt::format("version = 1\nformat = \"{}\"\ntarget = \"i686\"{}", format, kSteps));
    const Ended run = lockstep({"run", portableCases("memory.lir"), "-e", "my.toml"});
    EXPECT_EQ(run.status, 0) << run.out << run.err;
  }
}

TEST_F(Targets, ADriverForAnotherMachineIsNoCrash) {
  folder.write("my.toml", R"(version = 1
format = "c"
run = ["printf", "machine 32-bit little-endian\\nlockstep 1 00\\n"]
)");
  const Ended run = lockstep({"run", portableCases("memory.lir"), "-e", "my.toml"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("name its `target`"));
}

} // namespace
} // namespace lockstep::fuzz
