#include "fuzz/tests/support/program_test_base.h"
#include "oracle/tests/support/optional_tools.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/Config/llvm-config.h>

#include <string>

namespace lockstep::fuzz {
namespace {

using testing::HasSubstr;

using AtomicsCommand = ProgramTest;

TEST_F(AtomicsCommand, PassesEveryLitmusTestAndPrintsItsHistogram) {
  const Ended run = lockstep({"atomics", "-e", "native", "--only", "corpus/litmus/"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("corpus/litmus/sb.lir on native\n@left() || @right()\n"));
  EXPECT_THAT(run.out, testing::ContainsRegex("native +litmus +[1-9][0-9]+ +0 +0\n"));
  EXPECT_THAT(run.out, testing::ContainsRegex("native +contention +[1-9] +0 +0\n"));
}

TEST_F(AtomicsCommand, ReducesAFindingThatThenReplays) {
  const Ended run =
      lockstep({"atomics", "-e", "faulty:cas-once", "--only", "or i32 seq_cst, single", "--out",
                "out", "--junit", "results.xml", "--json"});
  EXPECT_EQ(run.status, 1) << run.err;
  ASSERT_EQ(run.findings().size(), 1U);
  const ListedFinding finding = run.findings().front();
  EXPECT_EQ(finding.kind, "not-atomic");
  EXPECT_EQ(finding.blame, "cas-once");
  EXPECT_LE(finding.instructions, 6);
  EXPECT_THAT(folder.read(finding.dir + "/report.md"), HasSubstr("lock cmpxchg"));
  EXPECT_THAT(folder.read("results.xml"), HasSubstr("not-atomic"));
  EXPECT_EQ(lockstep({"run", finding.dir + "/case.lir", "-e", "faulty:cas-once"}).status, 1);
  const Ended right = lockstep({"run", finding.dir + "/case.lir", "-e", "native"});
  EXPECT_EQ(right.status, 0);
  EXPECT_THAT(right.out, HasSubstr("nothing else"));
}

TEST_F(AtomicsCommand, ReportsASwapThatAFenceDoesNotOrder) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  const auto run = [&](std::string_view release) {
    return lockstep({"atomics", "-e",
                     fmt::format("llvm-{}:noopt,target=aarch64,attr=+lse", release), "--only",
                     "xchg i32 release, before a fence", "--out", "out", "--json"});
  };
  EXPECT_EQ(run(std::to_string(LLVM_VERSION_MAJOR)).status, 0);
  const Ended old = run("14");
  ASSERT_EQ(old.findings().size(), 1U) << old.err;
  const ListedFinding finding = old.findings().front();
  EXPECT_EQ(finding.kind, "not-atomic");
  EXPECT_THAT(folder.read(finding.dir + "/report.md"),
              testing::ContainsRegex("swpl?b? w[0-9]+, wzr.*On AArch64.*ahead of"));
  EXPECT_THAT(folder.read(finding.dir + "/race.litmus"),
              testing::ContainsRegex("^AArch64 race.*SWPL?B? W[0-9]+,WZR.*DMB ISHLD.*exists"));
  EXPECT_EQ(folder.run(finding.dir + "/repro.sh"), 125);
  EXPECT_THAT(folder.output(), HasSubstr("ishld"));
}

TEST_F(AtomicsCommand, FuzzingFindsAMissingFence) {
  const Ended run = lockstep({"fuzz", "-g", "concurrent", "-e", "faulty:weak-store", "--seed", "1",
                              "--programs", "40", "--json"});
  ASSERT_FALSE(run.findings().empty());
  EXPECT_EQ(run.findings().front().kind, "not-atomic");
}

TEST_F(AtomicsCommand, TheUsualMixHasRaces) {
  const Ended run =
      lockstep({"fuzz", "-e", "faulty:no-lock", "--seed", "1", "--programs", "1200", "--json"});
  ASSERT_FALSE(run.findings().empty());
  EXPECT_EQ(run.findings().front().kind, "not-atomic");
}

TEST_F(AtomicsCommand, TheUsualMixHasNoRacesForAnEngineThatCannotRunThem) {
  const Ended run =
      lockstep({"fuzz", "-e", "native:interpret", "--seed", "1", "--programs", "150"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, testing::Not(HasSubstr("threads")));
  const Ended named =
      lockstep({"fuzz", "-e", "native:interpret", "-g", "concurrent", "--programs", "2"});
  EXPECT_THAT(named.out + named.err, HasSubstr("threads"));
}

TEST_F(AtomicsCommand, RefusesAFilterThatMatchesNothing) {
  const Ended run = lockstep({"atomics", "--only", "no such test"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("--only"));
}

} // namespace
} // namespace lockstep::fuzz
