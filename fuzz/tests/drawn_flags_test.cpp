#include "fuzz/reduce/reducer.h"
#include "fuzz/sources/drawing_source.h"
#include "fuzz/tests/support/program_test_base.h"
#include "oracle/case/case_file.h"
#include "oracle/case/drawn.h"
#include "oracle/engine/call_judge.h"
#include "oracle/tests/support/faulty_engines.h"
#include "oracle/tests/support/optional_tools.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace lockstep::fuzz {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kSumsArray = R"(; language: llvm
; run: @sum(@numbers, 5)
@numbers = global [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8]
define i32 @sum(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %place = getelementptr inbounds i32, ptr %p, i64 %i
  %number = load i32, ptr %place
  %more = add i32 %total, %number
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
})";

oracle::Case withDrawn(std::string_view words, std::string_view text) {
  return oracle::parseCase(fmt::format("; drawn: {}\n{}", words, text)).value();
}

std::string optimizedBy(oracle::Engine &engine, const oracle::Case &subject) {
  return engine.compile(subject, {}).value()->callJudge()->text();
}

TEST(DrawnFlags, TheyAreReadBackAndNoOthersAre) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    generators::Random random(seed);
    oracle::Case subject = oracle::parseCase(kSumsArray).value();
    subject.drawn = drawFlags(subject, random);
    EXPECT_EQ(oracle::parseCase(oracle::formatCase(subject)).value().drawn, subject.drawn);
  }
  EXPECT_THAT(withDrawn("nothing", caseWith("add")).drawn.value(), ElementsAre());
  EXPECT_EQ(withDrawn("by lot", caseWith("add")).drawn, std::nullopt);
  EXPECT_THAT(
      oracle::parseCase("; drawn: pass=gvn -load=my.so\n" + caseWith("add")).error().message,
      HasSubstr("'-load=my.so'"));
}

TEST(DrawnFlags, AnEngineTakesThoseThatItsSpecAsksForAndForOneCaseOnly) {
  const auto registry = oracle::faultyRegistry();
  const oracle::Case wide = withDrawn("pass=loop-vectorize -force-vector-width=16", kSumsArray);
  for (const std::string name : {"llvm", "llvm-22"}) {
    const auto varied = registry.create(name + ":passes=random,vary,interpret").value();
    EXPECT_THAT(optimizedBy(*varied, wide), HasSubstr("<16 x i32>"));
    EXPECT_THAT(optimizedBy(*varied, withDrawn("pass=gvn", kSumsArray)), Not(HasSubstr("<")));
    EXPECT_THAT(optimizedBy(*registry.create(name + ":passes=random,interpret").value(), wide),
                AllOf(HasSubstr("<4 x i32>"), Not(HasSubstr("<16 x i32>"))));
  }
}

TEST(DrawnFlags, TheOldestAndTheLinkedReleaseTakeThemAll) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  std::string words;
  for (const oracle::DrawablePass &pass : oracle::drawablePasses()) {
    words += fmt::format("pass={} ", pass.name);
  }
  for (const oracle::DrawableOption &option : oracle::drawableOptions()) {
    words += fmt::format("-{}={} ", option.name, option.values.substr(0, option.values.find(' ')));
  }
  for (const std::string_view tuning : oracle::drawableTunings()) {
    words += fmt::format("attr=+{} ", tuning);
  }
  const oracle::Case subject = withDrawn(words, caseWith("sub"));
  for (const std::string name : {"llvm", "llvm-14"}) {
    const auto engine = oracle::faultyRegistry().create(name + ":passes=random,vary").value();
    const oracle::EngineVerdict verdict =
        oracle::check(subject, oracle::answer(subject).value(), std::array{engine.get()})
            .engines[0];
    EXPECT_EQ(verdict.unsupported, std::nullopt);
    EXPECT_THAT(verdict.disagreements, testing::IsEmpty());
  }
}

TEST(ChangeWatch, OnlyAFunctionThatNoPassChangedIsSpared) {
  const oracle::Case subject = oracle::parseCase(R"(; language: llvm
    ; run: @same(1)
    ; run: @flagged(1)
    ; run: @calls(1)
    define i8 @same(i8 %x) {
      %r = add i8 %x, 1
      ret i8 %r
    }
    define i8 @flagged(i8 %x) {
      %low = and i8 %x, 7
      %r = add i8 %low, 1
      ret i8 %r
    }
    define i8 @calls(i8 %x) {
      %r = call i8 @flagged(i8 %x)
      ret i8 %r
    })")
                                   .value();
  const auto engine = oracle::faultyRegistry().create("llvm:passes=instcombine,interpret").value();
  const auto artifact = engine->compile(subject, {}).value();
  // A function that is run does not meet this.
  oracle::Expectation wrong = oracle::answer(subject).value().expectations[0];
  ++wrong.results->bytes[0];
  using enum oracle::CallJudge::Ruling::Kind;
  EXPECT_EQ(artifact->callJudge()->judge(subject.calls[0], wrong).kind, Right);
  EXPECT_EQ(artifact->callJudge()->judge(subject.calls[1], wrong).kind, Wrong);
  EXPECT_EQ(artifact->callJudge()->judge(subject.calls[2], wrong).kind, Wrong);
}

using DrawnFinding = ProgramTest;

TEST_F(DrawnFinding, ItsFolderHasTheOnePassThatItNeeds) {
  folder.write("a.lir",
               R"(; drawn: pass=sroa pass=instcombine pass=dse attr=+slow-shld -unroll-count=2
    ; run: @f(435, -916, 3, 5)
    define i1 @f(i12 %x, i12 %y, i12 %m, i12 %n) {
    entry:
      %p = fshl i12 %x, %x, %m
      %q = fshl i12 %y, %y, %n
      %e = icmp eq i12 %p, %q
      ret i1 %e
    })");
  const std::string engine = "llvm:passes=random,vary";
  const Ended ended = lockstep({"reduce", "a.lir", "-e", engine, "--out", "out", "--json"});
  ASSERT_EQ(ended.status, 1) << ended.err;
  const std::string dir = ended.findings().at(0).dir;
  const auto files = filesUnder(dir);
  EXPECT_THAT(files.at(dir + "/case.lir"), HasSubstr("; drawn: pass=instcombine\n"));
  EXPECT_THAT(files.at(dir + "/report.md"), HasSubstr("| Drawn | `pass=instcombine` |"));
  EXPECT_THAT(files.at(dir + "/repro.sh"), HasSubstr("-passes=instcombine"));
  EXPECT_EQ(lockstep({"run", dir + "/case.lir", "-e", engine}).status, 1);
}

} // namespace
} // namespace lockstep::fuzz
