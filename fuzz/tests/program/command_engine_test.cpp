#include "fuzz/tests/support/program_test_base.h"
#include "oracle/tests/support/optional_tools.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace lockstep::fuzz {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

/// `check.sh` sees the source before tcc does, and `run.sh` stands between us and the program.
constexpr std::string_view kEngineFile = R"(version = 1
format = "c"
setup = [["tcc", "-c", "{driver}", "-o", "{cache}/driver.o"]]
compile = [
  ["{here}/check.sh", "{source}", "{here}"],
  ["tcc", "-w", "{source}", "{cache}/driver.o", "-lm", "-o", "{work}/program"],
]
run = ["{work}/run"]
refusals = ["sorry"]
limits = { cpu_seconds = 0.3, output_bytes = 100000 }
)";

class CommandEngines : public ProgramTest {
protected:
  void writeEngine(std::string_view check, std::string_view run = "exec ./program") {
    folder.write("my.toml", kEngineFile);
    folder.write("check.sh", fmt::format("#!/bin/sh\ncp \"$2/run.sh\" run\n{}\n", check), true);
    folder.write("run.sh", fmt::format("#!/bin/sh\n{}\n", run), true);
    folder.write("case.lir", caseWith("sdiv"));
  }

  /// The kind of the one finding, and what is said of it.
  void expectFinding(std::string_view kind, const std::string &message) {
    const Ended run = lockstep({"run", "case.lir", "-e", "my.toml"});
    EXPECT_EQ(run.status, 1) << run.err;
    EXPECT_THAT(run.out, AllOf(HasSubstr(fmt::format("my.toml: {}", kind)), HasSubstr(message),
                               HasSubstr("1 new finding")));
  }
};

TEST_F(CommandEngines, ACompilerThatCrashes) {
  writeEngine("echo out of registers; kill -ABRT $$");
  expectFinding("compiler-crash", "SIGABRT: out of registers");
}

TEST_F(CommandEngines, ACompilerThatHangs) {
  writeEngine("exec sleep 100");
  expectFinding("compiler-hang", "time limit");
}

TEST_F(CommandEngines, ACompilerThatFloods) {
  writeEngine("exec yes");
  expectFinding("compiler-crash", "more output than the limit");
}

TEST_F(CommandEngines, CodeThatHangs) {
  writeEngine("", "while :; do :; done");
  expectFinding("run-hang", "time limit");
}

TEST_F(CommandEngines, CodeThatPrintsGarbage) {
  writeEngine("", R"(./program | sed -u '4s/.*/\x01junk/')");
  expectFinding("run-crash", "unreadable output: \\01junk");
}

TEST_F(CommandEngines, CodeThatFloods) {
  writeEngine("", "./program | sed -u '3{s/.*/print 00/;:again;p;b again}'");
  expectFinding("run-crash", "more output than the limit");
}

TEST_F(CommandEngines, CodeThatStopsWithoutTheEndMarker) {
  writeEngine("", "./program | sed -u /^end/d");
  expectFinding("run-crash", "exit status 0");
}

TEST_F(CommandEngines, ABrokenDriverIsOneFinding) {
  writeEngine("", "./program | sed -u 's/^done 01/done 10/'");
  folder.write("other.lir", caseWith("ashr"));
  const Ended run = lockstep({"replay", "case.lir", "other.lir", "-e", "my.toml", "-j", "1"});
  EXPECT_THAT(run.out, AllOf(HasSubstr("the driver is broken"), HasSubstr("1 new finding")));
}

TEST_F(CommandEngines, ARefusalIsNeitherAPassNorAFinding) {
  writeEngine("echo sorry, not yet; exit 1");
  const Ended run = lockstep({"run", "case.lir", "-e", "my.toml"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.out, HasSubstr("my.toml: unsupported: sorry, not yet"));
}

TEST_F(CommandEngines, AMissingToolIsNamedWithItsPackage) {
  writeEngine("");
  folder.write("my.toml", std::string(kEngineFile) +
                              "tools.bin = { program = 'not-here', package = 'its-package' }\n");
  const Ended own = lockstep({"run", "case.lir", "-e", "my.toml"});
  EXPECT_EQ(own.status, 2);
  EXPECT_THAT(own.err, AllOf(HasSubstr("'not-here'"), HasSubstr("package its-package")));
  EXPECT_THAT(lockstep({"run", "case.lir", "-e", "llvm-99"}).err, HasSubstr("package llvm-99"));
}

TEST_F(CommandEngines, AMistakeInTheFileIsNamedWithItsPlace) {
  writeEngine("");
  folder.write("my.toml", "\xEF\xBB\xBFversion = 1\r\nformat = 'c'\r\nrun = ['{sauce}']\r\n");
  const Ended run = lockstep({"run", "case.lir", "-e", "my.toml"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("my.toml:3:8: unknown placeholder 'sauce'"));
}

TEST_F(CommandEngines, CasesShareAProcessAndARefusalCostsOnlyItsOwn) {
  writeEngine(R"(echo >>"$2/compiles"; ! grep -q ' % ' "$1" || ! echo sorry)");
  std::filesystem::create_directory(folder / "cases");
  constexpr int kCases = 16;
  for (int index = 0; index < kCases; ++index) {
    folder.write(fmt::format("cases/{}.lir", index), caseWith(index == 0 ? "urem" : "xor"));
  }
  const Ended run = lockstep({"replay", "cases", "-e", "my.toml", "-j", "1", "--json"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_EQ(run.engineNumber("my.toml", "ran"), kCases - 1);
  EXPECT_EQ(run.engineNumber("my.toml", "unsupported"), 1);
  // The wrappers' probe, all cases, each quarter, each case of the first quarter, and one that it
  // took before.
  EXPECT_EQ(folder.read("compiles").size(), 1 + 1 + 4 + 4 + 1);
}

class ReleasedLlvm : public ProgramTest {
protected:
  static std::string known(std::string_view name) {
    return std::filesystem::absolute(fmt::format("corpus/known/{}.lir", name));
  }
};

TEST_F(ReleasedLlvm, AFindingSaysWhichReleasesAreWrong) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  const Ended run =
      lockstep({"reduce", known("llvm-false-bswap16"), "-e", "llvm-14:O2,noopt", "--json"});
  ASSERT_THAT(run.findings(), ElementsAre(Field(&ListedFinding::blame, "codegen (dag)")))
      << run.err;
  const std::string dir = run.findings().front().dir;
  EXPECT_THAT(folder.read(dir + "/report.md"), HasSubstr("| `llvm-22:O2,noopt` | right |"));
  EXPECT_THAT(folder.read(dir + "/test.ll"), ContainsRegex("; RUN: llc < %s .* FileCheck %s"));
  EXPECT_EQ(folder.run(dir + "/repro.sh"), 1) << folder.output();
  EXPECT_EQ(folder.run(fmt::format("LLC=llc-22 {}/repro.sh", dir)), 0) << folder.output();
}

TEST_F(ReleasedLlvm, BlamesTheSelectorThatGlobalIselFellBackTo) {
  const auto blameFor = [&](const std::string &name) {
    const Ended run =
        lockstep({"run", known(name), "-e", "llvm-22:O2,noopt,isel=global", "--json"});
    return run.findings().at(0).blame;
  };
  EXPECT_EQ(blameFor("llvm-x86-frexp-v2f64-exponents"), "codegen (dag)");
  EXPECT_EQ(blameFor("llvm-x86-globalisel-i128-add"), "codegen (global)");
}

TEST_F(ReleasedLlvm, BlamesAPassOfOpt) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  for (const char *engine : {"llvm-14:O2", "llvm-14:O2,interpret"}) {
    const Ended run =
        lockstep({"run", known("llvm-narrow-multiply-overflow"), "-e", engine, "--json"});
    EXPECT_THAT(run.findings(), ElementsAre(Field(&ListedFinding::blame, "InstCombinePass")));
  }
}

TEST_F(ReleasedLlvm, RunsAnotherTargetUnderQemu) {
  const Ended run = lockstep({"replay", known("llvm-aarch64-fastisel-signext"),
                              known("llvm-false-bswap16"), "--no-known", "-j", "1", "--json", "-e",
                              "llvm-22:O0,noopt,isel=fast,target=aarch64"});
  EXPECT_EQ(run.number("programs"), 2);
  EXPECT_THAT(run.findings(), ElementsAre(AllOf(Field(&ListedFinding::kind, "wrong-code"),
                                                Field(&ListedFinding::count, 1))));
}

TEST_F(ReleasedLlvm, APatchIsHeldOnlyToTheCodeThatItChanges) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  std::filesystem::create_directories(folder / "new");
  folder.write("new/llc", R"(#!/bin/sh
[ ! -f case.ll ] || sed -i 's/ sdiv / udiv /' case.ll
exec llc-14 "$@"
)",
               true);
  folder.write("broken.lir", caseWith("sdiv"));
  folder.write("untouched.lir", caseWith("ashr"));
  const std::string patched = "llvm-14:noopt,bin=new";
  const Ended run =
      lockstep({"replay", "broken.lir", "untouched.lir", known("llvm-false-bswap16"), "--no-known",
                "-e", patched, "--base", "llvm-14:noopt", "-j", "1", "--json"});
  EXPECT_THAT(run.findings(), ElementsAre(Field(&ListedFinding::count, 1))) << run.err;
  EXPECT_EQ(run.engineNumber(patched, "compared"), 3);
  EXPECT_EQ(run.engineNumber(patched, "differed"), 1);
  EXPECT_EQ(run.number("excused"), 0);
}

TEST_F(ReleasedLlvm, AnotherReleaseIsABaseWhoseCodeIsNotCompared) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  const Ended run = lockstep({"replay", known("llvm-false-bswap16"), "--no-known", "-e",
                              "llvm-14:noopt", "--base", "llvm-22:noopt", "-j", "1", "--json"});
  EXPECT_EQ(run.findings().size(), 1) << run.err;
  EXPECT_THAT(run.out, testing::Not(testing::HasSubstr("differed")));
}

TEST_F(ReleasedLlvm, AReleaseWithOnlyClangOptimisesCompilesAndIsBlamed) {
  LOCKSTEP_SKIP_WITHOUT("clang-22");
  folder.write("alone/clang", "#!/bin/sh\nexec clang-22 \"$@\"\n", true);
  const std::string rotates = known("llvm-instcombine-rotate-compare-odd-width");
  EXPECT_EQ(lockstep({"run", rotates, "-e", "llvm-22:bin=alone,noopt"}).status, 0);
  const Ended ended = lockstep({"reduce", rotates, "-e", "llvm-22:bin=alone,O2", "--json"});
  ASSERT_EQ(ended.findings().size(), 1U) << ended.err;
  EXPECT_THAT(ended.findings().front().title, HasSubstr("InstCombine"));
  EXPECT_EQ(folder.run(ended.findings().front().dir + "/repro.sh"), 1) << folder.output();
  EXPECT_THAT(lockstep({"run", rotates, "-e", "llvm-22:bin=alone,passes=gvn"}).err,
              HasSubstr("need `opt`"));
}

} // namespace
} // namespace lockstep::fuzz
