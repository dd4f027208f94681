#include "fuzz/tests/support/program_test_base.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

namespace lockstep::fuzz {
namespace {

using testing::HasSubstr;
using testing::Not;

class Guidance : public ProgramTest {
protected:
  Ended fuzzBriefly(const std::string &engine, Arguments more = {}) {
    more.insert(more.begin(), {"fuzz", "-e", engine, "--time", "1s", "--jobs", "1", "--seed", "1",
                               "--out", "out", "--json"});
    return lockstep(more);
  }
};

TEST_F(Guidance, ARunKeepsACorpusAndTheNextGoesOnFromIt) {
  const Ended first = fuzzBriefly("native");
  ASSERT_EQ(first.status, 0) << first.err;
  const int64_t blocks = first.engineNumber("native", "blocks");
  EXPECT_GT(blocks, 1000);
  EXPECT_EQ(lockstep({"replay", "out/corpus", "-e", "native"}).status, 0);

  // This generator alone reaches far less.
  const Ended second = fuzzBriefly("native", {"-g", "kaleidoscope"});
  EXPECT_GE(second.engineNumber("native", "blocks"), blocks);

  ASSERT_EQ(lockstep({"report", "out"}).status, 0);
  EXPECT_THAT(filesUnder("out").at("out/report.html"),
              AllOf(HasSubstr("Blocks over time"), HasSubstr("x64::Encoder")));
}

TEST_F(Guidance, ACorpusOfTheFirstReleaseIsRunAndKept) {
  const std::string entry = caseWith("ashr") + "\n; features 1: 2f3 9a01c\n";
  folder.write("out/corpus/0123456789ab.lir", entry);
  // Only that case has an `ashr`.
  const Ended ended = fuzzBriefly("native", {"-e", "faulty:ashr", "-g", "kaleidoscope"});
  EXPECT_EQ(ended.status, 1) << ended.err;
  EXPECT_EQ(filesUnder("out/corpus").at("out/corpus/0123456789ab.lir"), entry);
}

TEST_F(Guidance, OnlyATimedRunWithCoverageCountsBlocks) {
  EXPECT_THAT(fuzzBriefly("native", {"--no-coverage"}).out, Not(HasSubstr("blocks")));
  EXPECT_THAT(lockstep({"fuzz", "-e", "native", "--programs", "5", "--out", "out", "--json"}).out,
              Not(HasSubstr("blocks")));
  EXPECT_FALSE(std::filesystem::exists(folder / "out/corpus"));
}

TEST_F(Guidance, ThreadsCanBeSteppedAmongBreakpoints) {
  const Ended ended = fuzzBriefly("native", {"-g", "concurrent"});
  EXPECT_EQ(ended.status, 0) << ended.out << ended.err;
  EXPECT_GT(ended.engineNumber("native", "blocks"), 0);
}

TEST_F(Guidance, AToolThatTakesNoBreakpointsIsFuzzedWithout) {
  for (const std::string tool : {"opt", "llc"}) {
    folder.write("bin/" + tool, fmt::format("#!/bin/sh\nexec {}-22 \"$@\"\n", tool));
    std::filesystem::permissions(folder / ("bin/" + tool), std::filesystem::perms::owner_all);
  }
  const std::string engine = "llvm-22:O0,bin=bin";
  const Ended ended = fuzzBriefly(engine, {"-g", "kaleidoscope"});
  EXPECT_THAT(ended.err, HasSubstr("no coverage of llvm-22:O0,bin=bin"));
  EXPECT_THAT(ended.out, Not(HasSubstr("blocks")));
  EXPECT_GE(ended.json().getNumber("wall_seconds"), 1);
}

TEST_F(Guidance, AnAimMustNameSomeOfTheCompiler) {
  EXPECT_THAT(fuzzBriefly("native", {"--aim", "x64::.*[sS]huffle"}).out, HasSubstr("aimed_at"));
  for (const auto &[more, cause] : std::vector<std::pair<Arguments, std::string>>{
           {{"--aim", "noSuchFunction"}, "no function or source file"},
           {{"--aim", "("}, "not a regular expression"},
           {{"--aim", "x64", "--no-coverage"}, "needs coverage"}}) {
    const Ended ended = fuzzBriefly("native", more);
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.err, HasSubstr(cause));
  }
}

} // namespace
} // namespace lockstep::fuzz
