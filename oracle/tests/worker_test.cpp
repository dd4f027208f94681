#include "backend/ir/try.h"
#include "oracle/case/case_file.h"
#include "oracle/tests/support/processes.h"
#include "oracle/tests/support/scratch_folder.h"
#include "oracle/tests/support/unruly_engines.h"
#include "oracle/worker/messages.h"
#include "oracle/worker/worker.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <set>

namespace lockstep::oracle {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Only its second call reaches the op.
std::string caseWith(std::string_view op) {
  return fmt::format(R"(; run: @f(0)
; run: @f(-8)
define i32 @f(i32 %x) {{
entry:
  %zero = icmp eq i32 %x, 0
  br.if i1 %zero, label %early, label %late
early:
  ret i32 0
late:
  %y = {} i32 %x, 3
  ret i32 %y
}}
)",
                     op);
}

/// A case for each op. Its note is the id of the process that made it.
class OpSource final : public CaseSource {
public:
  std::vector<std::string> ops;
  std::string maker;

  std::optional<uint64_t> size() const override { return ops.size(); }
  std::string nameOf(uint64_t position) const override { return ops[position]; }
  Result<SourcedCase> make(uint64_t position, std::string_view /*steering*/) const override {
    if (ops[position] == "die") {
      std::abort();
    }
    Case subject = LOCKSTEP_TRY(parseCase(caseWith(ops[position])));
    Answers answers = answer(subject).value();
    return SourcedCase{std::move(subject), std::move(answers), std::to_string(getpid()), maker};
  }
};

class WorkerTest : public testing::Test {
protected:
  Worker &start(std::vector<std::string> engines = {}, std::vector<std::string> ops = {}) {
    source.ops = std::move(ops);
    worker = Worker::start({.registry = &registry,
                            .source = &source,
                            .engines = std::move(engines),
                            .limits = limits,
                            .scouting = scouting})
                 .value();
    return *worker;
  }

  Probe probe(const std::string &engine, const ProbeOptions &options = {}) {
    return (worker ? *worker : start()).probe(parseCase(caseWith("mul")).value(), engine, options);
  }

  EngineRegistry registry = unrulyRegistry();
  OpSource source;
  WorkerLimits limits;
  Scouting scouting{.casesForEachCompiled = 4};
  std::unique_ptr<Worker> worker;
};

TEST_F(WorkerTest, ChecksManyCasesInOneProcess) {
  const auto cases = start({"native", "native:O0"}, {"add", "sub", "mul"}).check(0, 3);
  ASSERT_EQ(cases.size(), 3U);
  for (const CheckedCase &checked : cases) {
    EXPECT_EQ(checked.instructions, 5U);
    EXPECT_EQ(checked.verdict.engines.size(), 2U);
    EXPECT_EQ(checked.text, "");
    EXPECT_EQ(checked.note, cases.front().note);
  }
  EXPECT_NE(cases.front().note, std::to_string(getpid()));
}

TEST_F(WorkerTest, StopsAtADisagreementAndIsReplaced) {
  const auto cases = start({"faulty:ashr"}, {"add", "ashr", "add"}).check(0, 3);
  ASSERT_EQ(cases.size(), 2U);
  EXPECT_EQ(cases[1].verdict.engines[0].disagreements.at(0).kind, FindingKind::WrongCode);
  EXPECT_THAT(cases[1].text, HasSubstr("ashr"));
  EXPECT_NE(worker->check(2, 1).at(0).note, cases[1].note);
}

TEST_F(WorkerTest, AnEngineGetsASampleAndWhatItsScoutObjectsTo) {
  scouting.scouts = {"faulty:ashr"};
  source.maker = "fold";
  const auto cases = start({"native"}, {"add", "add", "ashr"}).check(0, 3);
  ASSERT_EQ(cases.size(), 3U);
  EXPECT_FALSE(cases[0].isOnlyScouted);
  EXPECT_TRUE(cases[1].isOnlyScouted);
  EXPECT_FALSE(cases[2].isOnlyScouted);
  EXPECT_THAT(cases[2].verdict.engines.at(0).disagreements, IsEmpty());
}

TEST_F(WorkerTest, OnlyTheNamedMakersAreScouted) {
  scouting.scouts = {"native"};
  scouting.makers = {"fold"};
  for (const std::string maker : {"fold", "loop"}) {
    source.maker = maker;
    const auto cases = start({"native"}, {"add", "add"}).check(0, 2);
    EXPECT_FALSE(cases.at(0).isOnlyScouted);
    EXPECT_EQ(cases.at(1).isOnlyScouted, maker == "fold");
  }
}

TEST_F(WorkerTest, AUsersCaseGetsPastTheScouts) {
  scouting.scouts = {"native"};
  const auto cases = start({"faulty:ashr"}, {"add", "ashr"}).check(0, 2);
  ASSERT_EQ(cases.size(), 2U);
  EXPECT_EQ(cases[1].verdict.engines.at(0).disagreements.at(0).engine, "faulty:ashr");
}

TEST_F(WorkerTest, IsReplacedAfterSoManyCases) {
  limits.cases = 2;
  start({"native"}, std::vector<std::string>(6, "add"));
  std::set<std::string> processes;
  for (uint64_t position = 0; position < 6; ++position) {
    processes.insert(worker->check(position, 1).at(0).note);
  }
  EXPECT_EQ(processes.size(), 3U);
}

TEST_F(WorkerTest, KeepsEarlierCasesAndOtherVerdictsWhenEnginesDie) {
  start({"faulty:unsupported", "faulty:run-crash", "native", "faulty:compiler-crash"},
        {"add", "mul", "add"});
  const auto cases = worker->check(0, 3);
  ASSERT_EQ(cases.size(), 2U);
  const std::vector<EngineVerdict> &verdicts = cases[1].verdict.engines;
  ASSERT_EQ(verdicts.size(), 4U);
  EXPECT_EQ(verdicts[0].unsupported, "cannot do mul");
  EXPECT_EQ(verdicts[1].disagreements.at(0).kind, FindingKind::RunCrash);
  EXPECT_EQ(verdicts[1].disagreements.at(0).call, 1U);
  EXPECT_THAT(verdicts[2].disagreements, IsEmpty());
  EXPECT_GT(verdicts[2].cpuSeconds, 0);
  EXPECT_EQ(verdicts[3].disagreements.at(0).kind, FindingKind::CompilerCrash);
  EXPECT_EQ(verdicts[3].disagreements.at(0).engine, "faulty:compiler-crash");
  EXPECT_THAT(cases[1].text, HasSubstr("mul"));
}

TEST_F(WorkerTest, BlamesNoEngineWhenTheSourceFails) {
  start({"native"}, {"add", "die", "nonsense"});
  ASSERT_EQ(worker->check(0, 3).size(), 1U);
  EXPECT_THAT(worker->check(1, 2).at(0).error.value().message, HasSubstr("Lockstep itself failed"));
  EXPECT_EQ(worker->check(2, 1).at(0).error.value().line, 10U);
}

TEST_F(WorkerTest, GivesADyingCompilersOutputAsTheMessage) {
  EXPECT_EQ(probe("unruly:abort").disagreement.got, "SIGABRT: about to give up\nno rule for mul");
  EXPECT_EQ(probe("unruly:exit").disagreement.got, "exit status 3");
  EXPECT_EQ(probe("faulty:compiler-crash").disagreement.got, "SIGSEGV");
  EXPECT_EQ(probe("native").status, Probe::Status::Passed);
}

TEST_F(WorkerTest, NamesHangs) {
  const ProbeOptions options{.hangSeconds = 0.1};
  EXPECT_EQ(probe("faulty:compiler-hang", options).disagreement.kind, FindingKind::CompilerHang);
  EXPECT_EQ(probe("unruly:flood", options).disagreement.kind, FindingKind::CompilerHang);
  const Disagreement running = probe("faulty:run-hang", options).disagreement;
  EXPECT_EQ(running.kind, FindingKind::RunHang);
  EXPECT_EQ(running.call, 1U);
  const Disagreement blocked = probe("unruly:block", options).disagreement;
  EXPECT_EQ(blocked.kind, FindingKind::CompilerHang);
  EXPECT_THAT(blocked.got, HasSubstr("blocked"));
}

TEST_F(WorkerTest, LimitsMemory) {
  limits.memoryBytes /= 8;
  const Disagreement disagreement = probe("unruly:hog").disagreement;
  EXPECT_EQ(disagreement.kind, FindingKind::CompilerCrash);
  EXPECT_THAT(disagreement.got, HasSubstr("memory"));
}

TEST_F(WorkerTest, CountsAndKillsAnEnginesChildren) {
  const ScratchFolder folder;
  const std::string engine = "unruly:child=" + (folder / "id").string();
  EXPECT_THAT(probe(engine, {.hangSeconds = 0.1}).disagreement.got, HasSubstr("limit on CPU time"));
  EXPECT_FALSE(isAlive(std::stoi(folder.read("id"))));
}

TEST_F(WorkerTest, ListsTheStepsOfACompilerThatDies) {
  const std::string engine = "faulty:ashr,compiler-crash,smin";
  EXPECT_THAT(probe(engine, {.listSteps = true}).steps, ElementsAre("ashr", "compiler-crash"));
  EXPECT_EQ(probe(engine, {.stepLimit = 1}).status, Probe::Status::Passed);
}

TEST_F(WorkerTest, ProbesInAFreshProcessWhenAsked) {
  EXPECT_EQ(probe("unruly:worn=1").status, Probe::Status::Passed);
  EXPECT_EQ(probe("unruly:worn=1", {.freshWorker = true}).status, Probe::Status::Passed);
  EXPECT_EQ(probe("unruly:worn=1").status, Probe::Status::Failed);
}

TEST_F(WorkerTest, TellsUnsupportedAndRejectedFromFailed) {
  EXPECT_EQ(probe("no-such-engine").status, Probe::Status::Unsupported);
  EXPECT_EQ(probe("faulty:unsupported").status, Probe::Status::Unsupported);
  EXPECT_EQ(probe("native", {.limits = {.steps = 1}}).status, Probe::Status::Rejected);
}

TEST_F(WorkerTest, AbandonsWorkWithoutCallingItAHang) {
  int asked = 0;
  start({"unruly:block"}, {"mul"}).abandonWhen([&] { return ++asked % 2 == 0; });
  EXPECT_THAT(worker->check(0, 1), IsEmpty());
  EXPECT_EQ(probe("unruly:block").status, Probe::Status::Rejected);
}

TEST(Wire, DropsARecordThatIsCutShort) {
  const CheckedCase record{.position = 7, .error = Error{"bad", 3}, .note = "note"};
  const std::string bytes = wire::encode(record, record);
  for (size_t size = 0; size <= bytes.size(); ++size) {
    const auto records = wire::decodeAll<CheckedCase>(std::string_view(bytes).substr(0, size));
    ASSERT_EQ(records.size(), 2 * size / bytes.size());
    for (const CheckedCase &each : records) {
      EXPECT_EQ(each.error.value().line, 3U);
      EXPECT_EQ(each.note, "note");
    }
  }
}

} // namespace
} // namespace lockstep::oracle
