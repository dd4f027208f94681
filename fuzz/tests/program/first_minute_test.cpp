#include "fuzz/tests/support/program_test_base.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>

namespace lockstep::fuzz {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

/// tcc, behind a script that bends the source by its level.
constexpr std::string_view kBentEngine = R"(version = 1
format = "c"
cannot = ["vector", "f16", "i128", "odd-widths"]
setup = [["tcc", "-c", "{driver}", "-o", "{cache}/driver.o"]]
compile = [
  ["{here}/bend.sh", "{source}", "{level}"],
  ["tcc", "-w", "bent.c", "{cache}/driver.o", "-lm", "-o", "{work}/program"],
]
run = ["{work}/program"]
options.level = { choices = ["O0", "O1", "O2"], default = "O2" }
)";

constexpr std::string_view kSteps = R"(
steps = [
  { name = "backend", options = "O0" },
  { name = "folder", options = "O1" },
  { name = "propagation", options = "O2" },
]
)";

constexpr std::string_view kKeepsEightBits = R"(sed 's/) & 0x1u);$/));/' "$1" >bent.c)";
constexpr std::string_view kSelect = R"(; run: @f(false, 1, 2) == 2
define i32 @f(i1 %c, i32 %a, i32 %b) {
  %r = select i1 %c, i32 %a, %b
  ret i32 %r
}
)";
constexpr std::string_view kCeiling = R"(; run: @f(1.5, true) == 2.0
define f64 @f(f64 %x, i1 %c) {
  %r = ceil f64 %x
  ret f64 %r
}
)";

class FirstMinute : public ProgramTest {
protected:
  void SetUp() override { setenv("XDG_CACHE_HOME", (folder / "cache").c_str(), 1); }
  void TearDown() override {
    unsetenv("XDG_CACHE_HOME");
    ProgramTest::TearDown();
  }

  void writeEngine(std::string_view script, std::string_view moreKeys = "") {
    folder.write("my.toml", fmt::format("{}{}", kBentEngine, moreKeys));
    folder.write("bend.sh", fmt::format("#!/bin/sh\n{}\n", script), true);
  }
};

TEST_F(FirstMinute, ABugThatTheWrapperMeetsIsChargedToItsOwnOp) {
  writeEngine(kKeepsEightBits);
  folder.write("select.lir", kSelect);
  const Ended run = lockstep({"reduce", "select.lir", "-e", "my.toml", "--out", "out", "--json"});
  EXPECT_EQ(run.status, 1) << run.err;
  ASSERT_EQ(run.findings().size(), 1) << run.out;
  EXPECT_THAT(folder.read(run.findings().front().dir + "/case.lir"),
              AllOf(HasSubstr("trunc"), Not(HasSubstr("select"))));

  // It is no part of a case that passes no such type.
  folder.write("other.lir", caseWith("sdiv"));
  EXPECT_EQ(lockstep({"run", "other.lir", "-e", "my.toml"}).status, 0);
}

TEST_F(FirstMinute, JunkAboveAResultIsChargedToItsExtension) {
  // The upper bits of a sum stay in its register, and come back when a byte is extended.
  writeEngine(R"(sed -E '1i static unsigned long junk;
s/^  v[0-9]+ = .*a0 \+ a1.*;$/& junk = a0 >> 8 << 8;/
s/^(  v[0-9]+ = )\(u64\)\((v[0-9]+)\);$/\1\2 | (sizeof \2 == 1 ? junk : 0); junk = 0;/' \
"$1" >bent.c)");
  folder.write("sum.lir", R"(; run: @f(0x1a5, 0) == 0xa5
define i8 @f(i64 %x, i64 %y) {
  %sum = add i64 %x, %y
  %r = trunc i64 %sum to i8
  ret i8 %r
}
)");
  const Ended run = lockstep({"run", "sum.lir", "-e", "my.toml"});
  EXPECT_EQ(run.status, 1) << run.err;
  EXPECT_THAT(run.out, HasSubstr("my.toml: ok"));
  EXPECT_THAT(run.err, HasSubstr("the wrapper's zext of i8"));
}

TEST_F(FirstMinute, AKnownBugOfTheWrapperHidesNoOther) {
  writeEngine(R"(sed 's/) & 0x1u);$/));/; s/(ceil(/(-ceil(/' "$1" >bent.c)");
  folder.write("select.lir", kSelect);
  folder.write("ceil.lir", kCeiling);
  ASSERT_EQ(lockstep({"reduce", "select.lir", "-e", "my.toml", "--out", "out"}).status, 1);
  const auto replay = [&](const std::string &file) {
    return lockstep({"replay", file, "-e", "my.toml", "--known", "out/findings"}).status;
  };
  EXPECT_EQ(replay("select.lir"), 0);
  EXPECT_EQ(replay("ceil.lir"), 1);
}

TEST_F(FirstMinute, TheSweepFailsOnlyTheCellsOfThatOp) {
  writeEngine(kKeepsEightBits);
  const Ended sweep = lockstep(
      {"conform", "-e", "my.toml", "--op", "and", "--type", "i1", "--jobs", "1", "--json"});
  EXPECT_EQ(sweep.status, 1) << sweep.err;
  ASSERT_EQ(sweep.findings().size(), 1) << sweep.out;
  EXPECT_THAT(folder.read(sweep.findings().front().dir + "/case.lir"), HasSubstr("trunc"));
  EXPECT_THAT(folder.read("lockstep-out/scorecard.json"), HasSubstr("pass"));
}

TEST_F(FirstMinute, BlameFollowsTheStepsOfTheFile) {
  writeEngine(
      R"(if [ "$2" = O0 ]; then cp "$1" bent.c; else sed 's/(ceil(/(-ceil(/' "$1" >bent.c; fi)",
      kSteps);
  folder.write("ceil.lir", kCeiling);
  EXPECT_THAT(lockstep({"run", "ceil.lir", "-e", "my.toml", "--json"}).findings(),
              ElementsAre(Field(&ListedFinding::blame, "folder")));

  writeEngine(R"(sed 's/(ceil(/(-ceil(/' "$1" >bent.c)", kSteps);
  EXPECT_THAT(lockstep({"run", "ceil.lir", "-e", "my.toml:O1", "--json"}).findings(),
              ElementsAre(Field(&ListedFinding::blame, "backend")));

  writeEngine("", R"(steps = [{ name = "x", options = "O7" }])");
  const Ended refused = lockstep({"run", "ceil.lir", "-e", "my.toml"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("step 'x': unknown option 'O7'"));
}

TEST_F(FirstMinute, AnExportedTestIsKeptOnlyIfItShowsTheFailure) {
  constexpr std::string_view kExport = R"(
[export]
file = "test.txt"
steps = [["{}", "{{source}}", "bent.c"], ["tcc", "-w", "bent.c", "-lm", "-o", "test"]]
run = ["{{work}}/test"]
template = "{{text}}"
)";
  constexpr std::string_view kBend = R"(sed 's/(ceil(/(-ceil(/' "$1" >bent.c)";
  folder.write("ceil.lir", kCeiling);
  const auto folderOfFinding = [&](const std::string &out) {
    const Ended run = lockstep({"reduce", "ceil.lir", "-e", "my.toml", "--out", out, "--json"});
    return run.findings().at(0).dir;
  };
  writeEngine(kBend, fmt::format(kExport, "{here}/bend.sh"));
  EXPECT_THAT(folder.read(folderOfFinding("shown") + "/test.txt"),
              AllOf(HasSubstr("ceil("), Not(HasSubstr("lockstep_entry"))));

  writeEngine(kBend, fmt::format(kExport, "cp"));
  EXPECT_THAT(folder.read(folderOfFinding("hidden") + "/test.txt.error"),
              HasSubstr("does not show the failure"));
}

TEST_F(FirstMinute, TheListSaysWhyAnEngineCannot) {
  writeEngine(R"(if grep -q '(fmodf\?(' "$1"; then echo "line $$: no remainders"; exit 1; fi
cp "$1" bent.c)");
  const Ended listing = lockstep({"engines", "-e", "my.toml", "--json"});
  const llvm::json::Object all = listing.json();
  const llvm::json::Object *why = all.getArray("engines")->front().getAsObject()->getObject("why");
  EXPECT_EQ(why->getString("f16"), "the engine file says so");
  EXPECT_THAT(why->getString("frem").value_or("").str(), HasSubstr("no remainders"));
  EXPECT_THAT(listing.err, HasSubstr("round 1 of"));
}

TEST_F(FirstMinute, BenchTakesWhatACompilerSaysOfItself) {
  writeEngine(R"(cp "$1" bent.c)", R"(
[measure]
compile = [["echo", "took 0.005"], ["sh", "-c", "grep -q fn0_f \"$0\" && echo size 70 || echo size 30", "{source}"]]
parse = [["echo", "took 0.002"]]
seconds = "took "
bytes = "size "
)");
  folder.write("ceil.lir", kCeiling);
  const Ended bench = lockstep({"bench", "ceil.lir", "-e", "my.toml", "--rounds", "1", "--json"});
  ASSERT_EQ(bench.status, 0) << bench.err;
  const llvm::json::Object all = bench.json();
  const llvm::json::Object *result = all.getArray("results")->front().getAsObject();
  EXPECT_EQ(result->getNumber("compile_us"), 3000);
  EXPECT_EQ(result->getInteger("code_bytes"), 40);
}

} // namespace
} // namespace lockstep::fuzz
