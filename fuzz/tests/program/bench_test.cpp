// No test here depends on how long anything takes.

#include "fuzz/performance/baseline.h"
#include "fuzz/performance/measure.h"
#include "fuzz/performance/table.h"
#include "fuzz/tests/support/program_test_base.h"

#include <gmock/gmock.h>

#include <csignal>

namespace lockstep::fuzz {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

/// Programs named "a", "b" and so on, which `other` compiles in 100 us, and both run in 10.
BenchRun runWithCompileTimes(const std::vector<double> &times, double spread = 0) {
  BenchRun run{.cpu = "some-cpu", .rounds = 3, .engines = {"first", "other"}};
  for (size_t index = 0; index < times.size(); ++index) {
    const std::string program(1, static_cast<char>('a' + index));
    run.results.push_back({program, "first", 20, {times[index], spread}, {10, 0}, 50});
    run.results.push_back({program, "other", 20, {100, spread}, {10, 0}, 25});
  }
  return run;
}

auto isSlowdownOf(const std::string &program) {
  return AllOf(Field(&Slowdown::program, program), Field(&Slowdown::measure, "compile"),
               Field(&Slowdown::against, "other"));
}

TEST(BenchResults, AnOutlierMovesNeitherMedianNorSpread) {
  const Timing timing = summarize({11, 9, 5000, 10, 10});
  EXPECT_DOUBLE_EQ(timing.microseconds, 10);
  EXPECT_DOUBLE_EQ(timing.spread, 0.1);
}

TEST(BenchResults, AreReadBackFromTheirJson) {
  const std::string json = benchJson(runWithCompileTimes({12.5, 40}, 0.25));
  EXPECT_EQ(benchJson(parseBenchJson(json).value()), json);
}

TEST(BenchResults, AreShownAsRatiosToTheFirstEngine) {
  EXPECT_THAT(formatBenchTables(runWithCompileTimes({50, 12.5}, 0.03)),
              AllOf(ContainsRegex("\na +20 +50.0 +~3% +100 +~3% +2.00\n"),
                    ContainsRegex("\ngeometric mean +4.00\n"),
                    ContainsRegex("\nb +20 +50 +25 +0.500\n")));
}

TEST(BenchBaseline, NamesTheProgramThatIsSlower) {
  const std::vector<double> before(12, 10);
  std::vector<double> after = before;
  after[1] = 20;
  EXPECT_THAT(
      compareWithBaseline(runWithCompileTimes(before), runWithCompileTimes(after)).slowdowns,
      ElementsAre(isSlowdownOf("b")));
}

TEST(BenchBaseline, SeesInTheMeanWhatIsNoiseInOneProgram) {
  const BenchRun before = runWithCompileTimes(std::vector<double>(12, 10));
  const BenchRun after = runWithCompileTimes(std::vector<double>(12, 13));
  EXPECT_THAT(compareWithBaseline(before, after).slowdowns, ElementsAre(isSlowdownOf("")));
}

TEST(BenchBaseline, ExcusesASlowerMachineAndAWideSpread) {
  BenchRun slowerMachine = runWithCompileTimes({10});
  for (BenchResult &result : slowerMachine.results) {
    result.compile.microseconds *= 3;
  }
  EXPECT_THAT(compareWithBaseline(runWithCompileTimes({10}), slowerMachine).slowdowns, IsEmpty());
  EXPECT_THAT(
      compareWithBaseline(runWithCompileTimes({10}, 0.2), runWithCompileTimes({18}, 0.2)).slowdowns,
      IsEmpty());
}

TEST(BenchBaseline, LeavesOutAProgramThatHasChanged) {
  BenchRun after = runWithCompileTimes({10, 90});
  after.results[2].instructions = 200;
  const BaselineComparison comparison = compareWithBaseline(runWithCompileTimes({10, 10}), after);
  EXPECT_EQ(comparison.programs, 1U);
  EXPECT_THAT(comparison.slowdowns, IsEmpty());
}

TEST(BenchSetUp, SwitchesOffTheVerifiersOfBothSides) {
  EXPECT_EQ(specForTiming("native"), "native:nocheck");
  EXPECT_EQ(specForTiming("llvm:O0"), "llvm:O0,nocheck");
  EXPECT_EQ(specForTiming("gcc:O2"), "gcc:O2");
}

class Bench : public ProgramTest {
protected:
  void SetUp() override { folder.write("shift.lir", caseWith("ashr")); }

  Ended bench(Arguments arguments) {
    arguments.insert(arguments.begin(), {"bench", "--rounds", "1"});
    return lockstep(arguments);
  }

  /// Against a baseline in which `native` took that many times as long as `native:O0`.
  Ended benchAfter(double ratio) {
    BenchRun baseline{.engines = {"native", "native:O0"}};
    baseline.results = {{"shift.lir", "native", 6, {1e5 * ratio}, {1e9}},
                        {"shift.lir", "native:O0", 6, {1e5}, {1}}};
    folder.write("before.json", benchJson(baseline));
    return bench({"shift.lir", "-e", "native", "-e", "native:O0", "--baseline", "before.json"});
  }

  static std::vector<std::string> timedPairs(const Ended &ended) {
    const BenchRun run = parseBenchJson(ended.out).value();
    std::vector<std::string> pairs;
    pairs.reserve(run.results.size());
    for (const BenchResult &result : run.results) {
      pairs.push_back(result.program + " " + result.engine);
    }
    return pairs;
  }
};

TEST_F(Bench, GivesEveryFieldForEachDefaultEngine) {
  const Ended ended = bench({"--only", "fib", "--json", "--out", "out"});
  ASSERT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(timedPairs(ended), ElementsAre("fib native", "fib llvm:O0", "fib llvm:O2"));
  const llvm::json::Object json = ended.json();
  for (const llvm::json::Value &row : *json.getArray("results")) {
    EXPECT_EQ(row.getAsObject()->getInteger("instructions"), 9);
    for (const char *field : {"compile_us", "run_us", "code_bytes"}) {
      EXPECT_GT(row.getAsObject()->getNumber(field).value_or(0), 0) << field;
    }
  }
  EXPECT_EQ(folder.read("out/bench.json"), ended.out);
}

TEST_F(Bench, GetsEveryBuiltInProgramRight) {
  const Ended ended = bench({"-e", "native", "--json"});
  EXPECT_EQ(ended.status, 0) << ended.out << ended.err;
  EXPECT_THAT(
      timedPairs(ended),
      AllOf(SizeIs(testing::Ge(10)), testing::IsSupersetOf({"straight native", "branchy native"})));
}

TEST_F(Bench, TakesAUsersFiles) {
  folder.write("my code/twice.ll", "\xEF\xBB\xBF; run: @twice(4) == 8\r\n"
                                   "define internal i32 @twice(i32 %x) {\r\n"
                                   "  %y = add i32 %x, %x\r\n  ret i32 %y\r\n}\r\n");
  folder.write("my code/square.ks", "def square(x) x * x;\nsquare(3);\n");
  const Ended ended = bench({"shift.lir", "my code", "-e", "native", "--json"});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(timedPairs(ended), ElementsAre("shift.lir native", "my code/square.ks native",
                                             "my code/twice.ll native"));
}

TEST_F(Bench, DoesNotTimeAnEngineThatIsWrongOrCrashes) {
  for (const std::string faulty : {"faulty:ashr", "faulty:run-crash=ret"}) {
    const Ended ended = bench({"shift.lir", "-e", faulty, "-e", "native", "--json"});
    EXPECT_EQ(ended.status, 1) << faulty;
    EXPECT_THAT(timedPairs(ended), ElementsAre("shift.lir native")) << faulty;
    EXPECT_THAT(*ended.json().getArray("failures"), SizeIs(1)) << faulty;
  }
}

TEST_F(Bench, DoesNotPassAnEngineThatCanRunNothing) {
  for (const std::string engine : {"faulty:unsupported=ret", "native:interpret"}) {
    const Ended ended = bench({"shift.lir", "-e", "native", "-e", engine});
    EXPECT_EQ(ended.status, 2) << engine;
    EXPECT_THAT(ended.err, HasSubstr(engine + "' could run nothing"));
  }
}

TEST_F(Bench, ExitsWithOneOnlyWhenSlowerThanTheBaseline) {
  const Ended slower = benchAfter(1e-6);
  EXPECT_EQ(slower.status, 1) << slower.err;
  EXPECT_THAT(slower.out, HasSubstr("slower: shift.lir: compile time of native against native:O0"));
  const Ended faster = benchAfter(1e6);
  EXPECT_EQ(faster.status, 0) << faster.err;
  EXPECT_THAT(faster.out, AllOf(HasSubstr("no slowdown"), Not(HasSubstr("slower:"))));
}

TEST_F(Bench, EndsOnCtrlCWithWhatItHas) {
  folder.write("stuck.lir", caseWith("mul"));
  const pid_t process = start({"bench", "shift.lir", "stuck.lir", "-e", "unruly:child=id", "--json",
                               "--rounds", "1", "--hang-after", "1h", "--out", "out"});
  ASSERT_TRUE(oracle::eventually([&] { return !folder.read("id").empty(); }));
  kill(process, SIGINT);
  const Ended ended = finish(process);
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.err, HasSubstr("interrupted in stuck.lir"));
  EXPECT_THAT(timedPairs(ended), ElementsAre("shift.lir unruly:child=id"));
  EXPECT_THAT(filesUnder("out"), IsEmpty());
}

TEST_F(Bench, NamesTheCauseOfBadInputAndKeepsEarlierResults) {
  folder.write("out/bench.json", "earlier");
  folder.write("text.json", "fast");
  folder.write("newer.json", R"({"format": 2, "results": []})");
  folder.write("other.json", benchJson(runWithCompileTimes({10})));
  folder.write("undefined.lir",
               "; run: @f(0)\ndefine i8 @f(i8 %x) {\n%y = udiv i8 1, %x\nret i8 %y\n}\n");
  const std::vector<std::pair<Arguments, std::string>> attempts{
      {{"missing.lir", "--out", "out"}, "missing.lir"},
      {{"undefined.lir", "--out", "out"}, "division by zero"},
      {{"--only", "nothing"}, "--only"},
      {{"shift.lir", "--baseline", "text.json"}, "text.json: not the JSON"},
      {{"shift.lir", "--baseline", "newer.json"}, "newer Lockstep"},
      {{"shift.lir", "--baseline", "other.json"}, "shares no program"},
      {{"shift.lir", "--baseline", "other.json", "-e", "native"}, "two engines"},
  };
  for (const auto &[arguments, cause] : attempts) {
    const Ended ended = bench(arguments);
    EXPECT_EQ(ended.status, 2) << cause;
    EXPECT_THAT(ended.err, HasSubstr(cause));
  }
  EXPECT_EQ(folder.read("out/bench.json"), "earlier");
}

} // namespace
} // namespace lockstep::fuzz
