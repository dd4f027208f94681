#include "oracle/formats/load_case.h"
#include "oracle/machine/stepped/stepped_code.h"
#include "oracle/machine/threads/real_threads.h"
#include "oracle/machine/threads/schedules.h"
#include "oracle/tests/support/cases.h"
#include "oracle/tests/support/faulty_engines.h"
#include "oracle/tests/support/scratch_folder.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <set>
#include <string>
#include <utility>

namespace lockstep::oracle {
namespace {

using testing::HasSubstr;

Case litmus(std::string_view name) {
  return loadCase(fmt::format("corpus/litmus/{}.lir", name)).value();
}

struct Compiled {
  Compiled(Case given, std::string_view spec)
      : subject(std::move(given)), engine(faultyRegistry().create(spec).value()),
        artifact(engine->compile(subject, {}).value()) {}

  MachineCode &inProcess() const { return *artifact->machineCode(); }

  Case subject;
  std::unique_ptr<Engine> engine;
  std::unique_ptr<Artifact> artifact;
};

/// The low byte of each result, for every outcome that the machine code can have.
std::set<std::string> reachableResults(Case subject) {
  const Compiled compiled(std::move(subject), "native");
  SteppedCode code(compiled.inProcess());
  const Exploration explored = exploreSchedules(
      compiled.subject.module, code, compiled.subject.calls, [](const Outcome &) { return true; },
      [] {});
  EXPECT_EQ(explored.incomplete, "");
  std::set<std::string> texts;
  for (const Outcome &outcome : explored.outcomes) {
    std::string text;
    for (size_t position = 0; position < outcome.results.size(); position += 8) {
      text += std::to_string(outcome.results[position]);
    }
    texts.insert(text);
  }
  return texts;
}

TEST(Schedules, GiveExactlyTheOutcomesOfTotalStoreOrder) {
  using Texts = std::set<std::string>;
  EXPECT_EQ(reachableResults(litmus("sb-release-acquire")), (Texts{"00", "01", "10", "11"}));
  EXPECT_EQ(reachableResults(litmus("sb")), (Texts{"01", "10", "11"}));
  EXPECT_EQ(reachableResults(litmus("sb-fences")), (Texts{"01", "10", "11"}));
  EXPECT_EQ(reachableResults(litmus("mp-relaxed")), (Texts{"00", "01", "11"}));
  EXPECT_EQ(reachableResults(litmus("coherence-write-read")), (Texts{"11", "12", "22"}));
  EXPECT_EQ(reachableResults(litmus("iriw")).size(), 15U);
}

TEST(Schedules, ShowTheCodeAndTheOrderOfItsAccesses) {
  const Verdict verdict = verdictOf(litmus("coherence-rmw"), {"faulty:no-lock"});
  const Disagreement &disagreement = verdict.engines[0].disagreements.at(0);
  EXPECT_EQ(disagreement.kind, FindingKind::NotAtomic);
  EXPECT_EQ(disagreement.got, "0, @x = 1");
  EXPECT_THAT(disagreement.detail, testing::ContainsRegex(R"(xadd [^|]*\(1\) \(3\))"));
  EXPECT_THAT(disagreement.detail,
              testing::ContainsRegex(R"(\(2\) @write.*writes @x = 0x0000000a)"));
  EXPECT_THAT(disagreement.litmusTest, testing::StartsWith("X86_64 race\n"));
}

TEST(Schedules, CatchASpinThatCannotEnd) {
  for (const std::string_view engine : {"faulty:hoist-load", "faulty:hoist-load,base=[llvm:O0]"}) {
    EXPECT_EQ(complaintsOf(verdictOf(litmus("contention-flag"), {engine})),
              "not-atomic: expected every thread ends, got a thread never ends\n");
  }
}

TEST(Schedules, CatchALockThatIsNeverReleased) {
  const Case subject = caseOf(R"(; run: @clear() || @wait()
@flag = global i8 1
define void @clear() { entry: %old = atomicrmw nand ptr @flag, i8 1 seq_cst  ret }
define void @wait() {
entry:
  br label %wait
wait:
  %seen = load.atomic i8, ptr @flag seq_cst
  %same = icmp eq i8 %seen, 1
  br.if i1 %same, label %wait, label %done
done:
  ret
})");
  EXPECT_EQ(complaintsOf(verdictOf(subject, {"native"})), "");
  EXPECT_THAT(complaintsOf(verdictOf(subject, {"faulty:nand"})), HasSubstr("never ends"));
}

TEST(Schedules, CallAFaultThatNeedsNoInterleavingWrongCode) {
  const Case subject = caseOf(R"(; run: @f() || @f()
@x = global i8 1
define i8 @f() { entry: %old = atomicrmw nand ptr @x, i8 3 seq_cst  ret i8 %old })");
  EXPECT_THAT(complaintsOf(verdictOf(subject, {"faulty:nand"})), testing::StartsWith("wrong-code"));
}

TEST(Schedules, AcceptAnUnlockedUpdateForASeparateLoadAndStore) {
  const Case subject = caseOf(R"(; run: @f() || @f()
@x = global i32 0
define void @f() {
entry:
  %old = load.atomic i32, ptr @x monotonic
  %new = add i32 %old, 1
  store.atomic i32 %new, ptr @x monotonic
  ret
})");
  EXPECT_EQ(complaintsOf(verdictOf(subject, {"llvm:O2", "native"})), "");
}

TEST(Schedules, AreUnsupportedAcrossEngines) {
  Case subject = caseOf("; callees: @f\n; run: @f() || @f()\ndefine void @f() { entry: ret }");
  EXPECT_THAT(complaintsOf(verdictOf(subject, {"native+native"})),
              HasSubstr("unsupported: threads"));
}

TEST(Schedules, AreNotLeftToLuckInAScript) {
  const ScratchFolder folder;
  const Case subject = litmus("sb");
  for (const ReproFile &file : faultyRegistry().create("llvm").value()->reproduce({subject})) {
    folder.write(file.name, file.contents, file.executable);
  }
  EXPECT_EQ(folder.run("./repro.sh"), 125);
  EXPECT_THAT(folder.output(), HasSubstr("xchg"));
}

TEST(RealThreads, CountEveryRoundFromFreshGlobals) {
  const Compiled compiled(litmus("coherence-rmw"), "native");
  uint32_t rounds = 0;
  for (const Tally &tally : runOnRealThreads(compiled.inProcess(), compiled.subject.calls,
                                             {20, std::chrono::hours(1)})) {
    EXPECT_THAT(std::pair(tally.outcome.results[0], tally.outcome.memory[0]),
                testing::AnyOf(testing::Pair(0, 10), testing::Pair(10, 11)));
    rounds += tally.rounds;
  }
  EXPECT_EQ(rounds, 20U);
}

TEST(RealThreads, JudgeALoopThatIsTooLongToExplore) {
  Case subject = litmus("contention-neighbours");
  subject.calls.erase(subject.calls.begin(), subject.calls.begin() + 2);
  EXPECT_FALSE(answer(subject).value().races.at(0).exhaustive);
  const Verdict verdict = verdictOf(subject, {"faulty:nand"});
  EXPECT_THAT(verdict.engines[0].disagreements.at(0).detail, HasSubstr("WRONG"));
}

TEST(RealThreads, SayWhenAPermittedOutcomeWasNotSeen) {
  EXPECT_THAT(verdictOf(litmus("mp-relaxed"), {"native:O0"}).engines[0].histogram,
              HasSubstr("never seen: {1, 0}, which is permitted, but which this code cannot give"));
}

} // namespace
} // namespace lockstep::oracle
