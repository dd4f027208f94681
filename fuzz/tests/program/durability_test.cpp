#include "fuzz/tests/support/program_test_base.h"
#include "oracle/system/process_tree.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>

namespace lockstep::fuzz {
namespace {

using oracle::eventually;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

std::vector<pid_t> descendantsOf(pid_t root) {
  std::vector<pid_t> found = oracle::childrenOf(root);
  for (size_t next = 0; next < found.size(); ++next) {
    std::ranges::copy(oracle::childrenOf(found[next]), std::back_inserter(found));
  }
  return found;
}

class Durability : public ProgramTest {
protected:
  void SetUp() override { folder.write("cases/a.lir", caseWith("ashr")); }

  static Arguments fuzzing(const std::string &engine, const Arguments &more) {
    Arguments arguments{"fuzz", "-e", engine, "--out", "out", "--seed", "1", "-g", "atomic"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
  }

  bool holdsFiles(const std::string &name) const { return !filesUnder(name).empty(); }

  void expectOnlyWholeFindings() const {
    std::error_code none;
    for (const auto &entry : std::filesystem::directory_iterator(folder / "out/findings", none)) {
      for (const std::string name : {"case.lir", "original.lir", "report.md", "finding.json"}) {
        EXPECT_THAT(folder.read(entry.path() / name), testing::EndsWith("\n")) << entry << name;
      }
      EXPECT_TRUE(parseObject(folder.read(entry.path() / "finding.json")).getString("id"));
    }
  }
};

TEST_F(Durability, CtrlCAndSigtermEndWithASummary) {
  for (const int signal : {SIGINT, SIGTERM}) {
    std::filesystem::remove_all(folder / "out");
    const pid_t process = start(fuzzing("faulty:ashr", {"--corpus", "cases", "--time", "1h"}));
    ASSERT_TRUE(eventually([&] { return holdsFiles("out/findings"); }));
    // A scheduler signals every process of the job.
    for (const pid_t descendant : descendantsOf(process)) {
      kill(descendant, signal);
    }
    kill(process, signal);
    const Ended ended = finish(process);
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.out, testing::AllOf(HasSubstr("Interrupted: "), HasSubstr("out/findings/"),
                                          Not(HasSubstr("crash"))));
    EXPECT_EQ(parseObject(filesUnder("out/runs").begin()->second).getBoolean("finished"), true);
  }
}

TEST_F(Durability, AnInterruptedReplayIsNoPass) {
  folder.write("cases/a.lir", caseWith("mul"));
  const pid_t process = start({"replay", "cases", "-e", "unruly:child=id", "--hang-after", "1h"});
  ASSERT_TRUE(eventually([&] { return !folder.read("id").empty(); }));
  kill(process, SIGINT);
  EXPECT_EQ(finish(process).status, 2);
  EXPECT_FALSE(oracle::isAlive(std::stoi(folder.read("id"))));
}

TEST_F(Durability, NoProcessOutlivesSigkill) {
  folder.write("cases/a.lir", caseWith("mul"));
  const pid_t process = start({"replay", "cases", "-e", "unruly:child=id", "--hang-after", "1h"});
  ASSERT_TRUE(eventually([&] { return !folder.read("id").empty(); }));
  const std::vector<pid_t> family = descendantsOf(process);
  ASSERT_THAT(family, Contains(std::stoi(folder.read("id"))));
  kill(process, SIGKILL);
  finish(process);
  EXPECT_TRUE(eventually([&] { return std::ranges::none_of(family, oracle::isAlive); }));
}

TEST_F(Durability, WhatSigkillLeftUnreducedIsResumed) {
  folder.write("cases/a.lir", caseWith("mul"));
  const std::string engine = "unruly:slow,base=[faulty:run-crash]";
  const pid_t killed = start(fuzzing(engine, {"--corpus", "cases", "-j", "1"}));
  ASSERT_TRUE(eventually([&] { return holdsFiles("out/unreduced"); }));
  kill(killed, SIGKILL);
  finish(killed);
  expectOnlyWholeFindings();
  const auto [path, text] = *filesUnder("out/unreduced").begin();
  EXPECT_THAT(text, HasSubstr("mul"));

  const pid_t resumed = start(fuzzing(engine, {"-j", "1", "--time", "1h"}));
  ASSERT_TRUE(eventually([&] { return !std::filesystem::exists(folder / path); }));
  kill(resumed, SIGTERM);
  EXPECT_EQ(finish(resumed).status, 1);
  EXPECT_THAT(filesUnder("out/findings"), Contains(testing::Pair(HasSubstr("original.lir"), text)));
  EXPECT_THAT(filesUnder("out/.drafts"), IsEmpty());
}

TEST_F(Durability, AFullDiskLeavesNothingHalfWritten) {
  const pid_t process =
      start({"reduce", "cases/a.lir", "-e", "unruly:slow,base=[faulty:ashr]", "--out", "out"});
  ASSERT_TRUE(eventually([&] { return holdsFiles("out/unreduced"); }));
  // The summary fits into so large a file, and a report does not.
  constexpr rlimit kFull{600, 600};
  ASSERT_EQ(prlimit(process, RLIMIT_FSIZE, &kFull, nullptr), 0);
  const Ended ended = finish(process);
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.err, HasSubstr("cannot write"));
  EXPECT_THAT(ended.out, HasSubstr("wrong-code"));
  EXPECT_THAT(filesUnder("out/findings"), IsEmpty());
  EXPECT_THAT(filesUnder("out/.drafts"), IsEmpty());
  EXPECT_EQ(filesUnder("out/unreduced").size(), 1U);
}

TEST_F(Durability, ALaterRunOverwritesNothing) {
  const Arguments arguments =
      fuzzing("faulty:ashr", {"--corpus", "cases", "--programs", "1", "--json"});
  const Ended first = lockstep(arguments);
  folder.write(first.findings().at(0).dir + "/report.md", "with my notes");
  const auto before = filesUnder("out");
  const Ended second = lockstep(arguments);
  EXPECT_EQ(second.status, 1);
  EXPECT_EQ(second.findings().at(0).dir, first.findings().at(0).dir);
  EXPECT_THAT(filesUnder("out"), IsSupersetOf(before));
  EXPECT_EQ(filesUnder("out/runs").size(), 2U);
}

TEST_F(Durability, RunsShareAFolderAtOnce) {
  folder.write("cases/b.lir", caseWith("smin"));
  std::vector<pid_t> processes(3);
  for (pid_t &process : processes) {
    process =
        start(fuzzing("faulty:ashr,smin", {"--corpus", "cases", "--programs", "1", "--json"}));
  }
  for (const pid_t process : processes) {
    const Ended ended = finish(process);
    EXPECT_EQ(ended.status, 1) << ended.err;
    const std::filesystem::directory_iterator folders(folder / "out/findings");
    EXPECT_EQ(std::ranges::distance(folders), std::ssize(ended.findings()));
  }
  expectOnlyWholeFindings();
  EXPECT_EQ(filesUnder("out/runs").size(), 3U);
}

TEST_F(Durability, TheTimeLimitEndsAHungWorker) {
  folder.write("cases/a.lir", caseWith("mul"));
  const Ended ended = lockstep(fuzzing(
      "unruly:block", {"--corpus", "cases", "--time", "200ms", "--hang-after", "1h", "--json"}));
  EXPECT_THAT(ended.findings(), IsEmpty());
}

} // namespace
} // namespace lockstep::fuzz
