#include "fuzz/abilities/interview.h"
#include "fuzz/sources/sources.h"
#include "fuzz/tests/support/program_test_base.h"
#include "generators/edit/walk.h"
#include "oracle/case/case_file.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

namespace lockstep::fuzz {
namespace {

using oracle::parseProfile;
using oracle::Probe;
using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

bool has(const ir::Body &body, const oracle::Profile &ops) {
  return std::ranges::any_of(generators::instructionsOf(body), [&](Value value) {
    return ops.avoids(body, body.op(value), body.operands(value), body.resultTypes(value));
  });
}

/// Compiles nothing: its faults are profiles.
class PretendCompiler final : public oracle::Prober {
public:
  Probe probe(const oracle::Case &subject, const std::string & /*engine*/,
              const oracle::ProbeOptions &options) override {
    ++compiles;
    if (hangsOn.firstAvoidedIn(subject.module)) {
      longWaits += options.hangSeconds ? 0 : 1;
      return {Probe::Status::Failed, {.kind = oracle::FindingKind::CompilerHang}};
    }
    if (crashesOn.firstAvoidedIn(subject.module)) {
      return {Probe::Status::Failed, {.kind = oracle::FindingKind::CompilerCrash}};
    }
    if (refuses.firstAvoidedIn(subject.module) || compiles > lastWorkingCompile) {
      return {.status = Probe::Status::Unsupported, .reason = "no"};
    }
    Probe probe;
    for (const FunctionId function : ir::functionsOf(subject.module)) {
      if (has(subject.module.body(function), handsOn)) {
        probe.fellBack.push_back(function);
      }
    }
    for (uint32_t call = 0; call < subject.calls.size(); ++call) {
      if (has(subject.module.body(subject.calls[call].function), miscompiles)) {
        probe.status = Probe::Status::Failed;
        probe.disagreement = {.call = call};
        break;
      }
    }
    return probe;
  }

  oracle::Profile refuses;
  oracle::Profile miscompiles;
  oracle::Profile crashesOn;
  oracle::Profile hangsOn;
  oracle::Profile handsOn;
  unsigned longWaits = 0;
  unsigned lastWorkingCompile = UINT_MAX;
  unsigned compiles = 0;
};

TEST(Interview, TellsRefusalsFromFaultsInFewCompiles) {
  PretendCompiler compiler;
  compiler.refuses = *parseProfile("f16,musttail,udiv:65-128,vector.ctpop,frem");
  compiler.miscompiles = *parseProfile("mul:16-32,sdiv:64-64");
  compiler.crashesOn = *parseProfile("udiv:8-8");
  const Abilities abilities =
      interview(compiler, "", *parseProfile("fence"), Thoroughness::EveryOp).value();

  EXPECT_EQ(formatProfile(abilities.cannot),
            "f16,musttail,fence,udiv:65-128,vector.udiv:65-128,vector.ctpop:0-128,frem");
  EXPECT_THAT(abilities.failures, ElementsAre(Field(&FailedProbe::name, StartsWith("mul i16 ")),
                                              Field(&FailedProbe::name, StartsWith("udiv i8 ")),
                                              Field(&FailedProbe::name, StartsWith("sdiv i64 "))));
  for (const FailedProbe &failure : abilities.failures) {
    EXPECT_EQ(compiler.probe(oracle::parseCase(failure.text).value(), "", {}).status,
              Probe::Status::Failed);
  }
  EXPECT_LT(compiler.compiles, 120);
}

TEST(Interview, LearnsWhatIsHandedOnWithNoMoreCompiles) {
  PretendCompiler plain;
  ASSERT_TRUE(interview(plain, "", {}, Thoroughness::EveryOp));
  PretendCompiler compiler;
  compiler.handsOn = *parseProfile("vector.ctpop,frem");
  const Abilities abilities = interview(compiler, "", {}, Thoroughness::EveryOp).value();
  EXPECT_EQ(formatProfile(abilities.handsOn), "vector.ctpop:0-128,frem");
  EXPECT_TRUE(abilities.cannot.isEmpty());
  EXPECT_EQ(compiler.compiles, plain.compiles);
}

TEST(Interview, FindsWhatAHangHidesWithoutWaitingOutEachPart) {
  PretendCompiler compiler;
  compiler.hangsOn = *parseProfile("udiv:8-32,srem:8-8");
  compiler.refuses = *parseProfile("sdiv");
  const Abilities abilities = interview(compiler, "", {}, Thoroughness::EveryOp).value();
  EXPECT_EQ(formatProfile(abilities.cannot), "sdiv");
  EXPECT_THAT(abilities.failures, ElementsAre(Field(&FailedProbe::name, StartsWith("udiv i8 "))));
  EXPECT_EQ(compiler.longWaits, 2);
}

TEST(Interview, AsksAboutFallBacksAloneWithoutWaitingOrReporting) {
  PretendCompiler compiler;
  compiler.hangsOn = *parseProfile("udiv:8-32");
  compiler.handsOn = *parseProfile("sdiv");
  const Abilities abilities = interview(compiler, "", {}, Thoroughness::FallBacks).value();
  EXPECT_EQ(formatProfile(abilities.handsOn), "sdiv");
  EXPECT_THAT(abilities.failures, IsEmpty());
  EXPECT_EQ(compiler.longWaits, 0);
}

TEST(Interview, AsksNoMoreAboutATypeThatIsReturnedWrongly) {
  PretendCompiler compiler;
  compiler.miscompiles = *parseProfile("ret:16-16,mul:16-16");
  const Abilities abilities =
      interview(compiler, "", *parseProfile("vector"), Thoroughness::EveryOp).value();
  EXPECT_THAT(abilities.failures,
              testing::Not(testing::Contains(Field(&FailedProbe::name, StartsWith("mul")))));
  EXPECT_THAT(abilities.failures, testing::Contains(Field(&FailedProbe::name, StartsWith("ret "))));
}

TEST(Interview, StopsAtACompilerThatGetsNothingRight) {
  PretendCompiler compiler;
  compiler.crashesOn = *parseProfile("ret");
  const Abilities abilities = interview(compiler, "", {}, Thoroughness::EveryOp).value();
  EXPECT_TRUE(abilities.cannot.isEmpty());
  EXPECT_EQ(abilities.failures.size(), 1);
  EXPECT_EQ(compiler.compiles, 1);
}

TEST(Interview, GivesNoAnswersIfTheCompilerStopsWorking) {
  PretendCompiler compiler;
  compiler.lastWorkingCompile = 1;
  EXPECT_FALSE(interview(compiler, "", {}, Thoroughness::Abilities));
}

TEST(Interview, KeepsWhatItHasWhenTimeRunsOut) {
  PretendCompiler compiler;
  compiler.refuses = *parseProfile("f16,frem");
  compiler.miscompiles = *parseProfile("ret:128-128");
  const auto onlyTheFirst = [](const Round &round) -> Result<std::optional<Abilities>> {
    return round.number == 0 ? std::optional(round.ask().value()) : std::nullopt;
  };
  const Abilities abilities =
      interview(compiler, "", {}, Thoroughness::EveryOp, onlyTheFirst).value();
  EXPECT_EQ(formatProfile(abilities.cannot), "f16");
  EXPECT_THAT(abilities.refusals, ElementsAre(testing::Pair("f16", "no")));
  EXPECT_EQ(formatProfile(abilities.broken), "i128");
}

TEST(Limitations, MostCasesKeepAwayFromWhatIsHandedOnAndAllFromWhatIsRefused) {
  constexpr int kCases = 60;
  GeneratedSource source({generators::findGenerator("fold")}, 1, {}, kCases);
  const Limitations limitations{*parseProfile("mul"), *parseProfile("xor")};
  source.suit({&limitations, 1});
  int handedOn = 0;
  for (int position = 0; position < kCases; ++position) {
    const Module module = source.make(position, "").value().subject.module;
    EXPECT_FALSE(limitations.cannot.firstAvoidedIn(module));
    handedOn += limitations.handsOn.firstAvoidedIn(module) ? 1 : 0;
  }
  EXPECT_GT(handedOn, 0);
  EXPECT_LT(handedOn, kCases / 2);
}

class CEngines : public ProgramTest {
protected:
  void SetUp() override { setenv("XDG_CACHE_HOME", (folder / "cache").c_str(), 1); }
  void TearDown() override {
    unsetenv("XDG_CACHE_HOME");
    ProgramTest::TearDown();
  }
};

TEST_F(CEngines, FuzzingStaysInsideWhatTheCompilerCanDo) {
  constexpr int64_t kPrograms = 20;
  const Ended run = lockstep({"fuzz", "-e", "tcc", "--seed", "1", "--programs",
                              std::to_string(kPrograms), "--jobs", "1", "--json"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_GE(run.engineNumber("tcc", "ran"), kPrograms);
  EXPECT_EQ(run.engineNumber("tcc", "unsupported"), 0);

  const Ended listing = lockstep({"engines", "-e", "tcc"});
  EXPECT_THAT(listing.out, AllOf(HasSubstr("tcc version"), HasSubstr("i128"), HasSubstr("cmpxchg"),
                                 Not(HasSubstr("udiv"))));
  EXPECT_THAT(listing.err, IsEmpty());
}

TEST_F(CEngines, AWrongProbeIsAFindingWhateverTheCacheHolds) {
  folder.write("broken-cc", R"(#!/bin/sh
for word; do
  shift
  case $word in
    */case.c | */repro.c) sed 's/(ceil(/(-ceil(/' "$word" >bent.c && word=bent.c ;;
  esac
  set -- "$@" "$word"
done
exec tcc "$@"
)",
               true);
  // This generator has no floats.
  const Arguments arguments = {
      "fuzz", "-e", "tcc:bin=./broken-cc", "-g", "dense", "--seed=1", "--programs", "1", "--json"};
  const Ended cold = lockstep(arguments);
  ASSERT_EQ(cold.status, 1) << cold.out << cold.err;
  EXPECT_THAT(cold.err, HasSubstr("probing"));
  auto findings = cold.findings();
  std::erase_if(findings, [](const auto &finding) { return finding.known; });
  ASSERT_EQ(findings.size(), 1);
  const std::string dir = findings.front().dir;
  EXPECT_THAT(folder.read(dir + "/repro.c"), HasSubstr("ceil("));
  EXPECT_EQ(folder.run(dir + "/repro.sh"), 1) << folder.output();
  EXPECT_EQ(folder.run(fmt::format("BIN=gcc {}/repro.sh", dir)), 0) << folder.output();

  const Ended warm = lockstep(arguments);
  EXPECT_THAT(warm.err, Not(HasSubstr("probing")));
  EXPECT_EQ(warm.findingIds(), cold.findingIds());
  EXPECT_EQ(warm.number("instructions"), cold.number("instructions"));

  folder.write("broken-cc", "#!/bin/sh\nexec tcc \"$@\"\n", true);
  EXPECT_EQ(lockstep(arguments).status, 0);
}

TEST_F(CEngines, GccRunsACase) {
  folder.write("case.lir", caseWith("sdiv"));
  const Ended run = lockstep({"run", "case.lir", "-e", "gcc:O2", "--json"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_EQ(run.engineNumber("gcc:O2", "ran"), 1);
}

} // namespace
} // namespace lockstep::fuzz
