#include "fuzz/tests/support/program_test_base.h"
#include "oracle/system/process_tree.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <csignal>

// Crosses every kind of broken engine with every command and every way to end.
namespace lockstep::fuzz {
namespace {

struct Breakage {
  std::string name;
  std::string engine;
  /// Whether it gets its first case right.
  bool startsWell = false;
};

std::ostream &operator<<(std::ostream &stream, const Breakage &breakage) {
  return stream << breakage.engine;
}

enum class Ending : uint8_t { Count, Time, Signal };

struct Way {
  std::string command;
  Ending ending = Ending::Count;
  bool hasOneCase = false;
};

const std::vector<Way> &allWays() {
  static const std::vector<Way> ways{
      {"fuzz --corpus cases -g atomic --seed 1 --programs 1 -j 1"},
      {"fuzz --corpus cases -g atomic --seed 1 --time 300ms -j 1", Ending::Time},
      {"fuzz --corpus cases -g atomic --seed 1 --time 1h -j 1", Ending::Signal},
      {"fuzz --corpus cases -g atomic --seed 1 --programs 1000000 -j 1", Ending::Signal},
      {"replay cases -j 1"},
      {"replay cases -j 1", Ending::Signal},
      {"conform --op ashr --type i16 --type i32 -j 1"},
      {"conform --type i16 --type i32 -j 1", Ending::Signal},
      {"atomics --only fences -j 1"},
      {"atomics -j 1", Ending::Signal},
      {"run cases/a.lir", Ending::Count, true},
      {"run cases/a.lir", Ending::Signal, true},
      {"reduce cases/a.lir", Ending::Count, true},
      {"reduce cases/a.lir --time 20ms", Ending::Time, true},
      {"reduce cases/a.lir", Ending::Signal, true},
      {"bench cases/a.lir --rounds 3"},
      {"bench cases/a.lir --rounds 3", Ending::Signal},
  };
  return ways;
}

class BrokenEngine : public ProgramTest, public testing::WithParamInterface<Breakage> {
protected:
  /// A run without end is stopped once it has met the fault, and any other once it has begun.
  bool isTimeToSignal(pid_t process, const Way &way) const {
    if (!way.command.contains("--time 1h")) {
      return !oracle::childrenOf(process).empty();
    }
    const llvm::Regex fault(R"re("(unsupported|unfinished|count)": [1-9])re");
    const auto records = filesUnder("lockstep-out/runs");
    return !records.empty() && fault.match(records.begin()->second);
  }

  Ended runTo(const Way &way) {
    Arguments arguments;
    for (const llvm::StringRef word : llvm::split(way.command, ' ')) {
      arguments.push_back(word.str());
    }
    arguments.insert(arguments.end(), {"-e", GetParam().engine, "--json"});
    if (GetParam().name == "Hanging") {
      arguments.insert(arguments.end(), {"--hang-after", "10ms"});
    }
    const pid_t process = start(arguments);
    if (way.ending == Ending::Signal) {
      EXPECT_TRUE(oracle::eventually(
          [&] { return !oracle::isAlive(process) || isTimeToSignal(process, way); }));
      kill(process, SIGTERM);
    }
    return finish(process);
  }
};

TEST_P(BrokenEngine, NeverGivesExitZero) {
  folder.write("cases/a.lir", caseWith("ashr"));
  folder.write("cases/b.lir", caseWith("ashr"));
  for (const Way &way : allWays()) {
    if (way.hasOneCase && GetParam().startsWell) {
      continue;
    }
    SCOPED_TRACE(way.command);
    std::filesystem::remove_all(folder / "lockstep-out");
    std::filesystem::remove_all(folder / "merged");
    const Ended ended = runTo(way);
    // On a busy machine the time may be over before the engine has had a chance to break.
    if (way.ending == Ending::Time && GetParam().startsWell && ended.number("programs") == 1) {
      continue;
    }
    // The signal may come just after the run has stopped listening for it.
    EXPECT_THAT(ended.status, testing::AnyOf(1, 2, -SIGTERM)) << ended.out << ended.err;
    EXPECT_THAT(ended.err, testing::Not(testing::HasSubstr("--help")));
    if (!filesUnder("lockstep-out/runs").empty()) {
      EXPECT_NE(lockstep({"merge", "lockstep-out", "--out", "merged"}).status, 0);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Every, BrokenEngine,
                         testing::Values(Breakage{"Wrong", "faulty:ashr,no-fence"},
                                         Breakage{"Crashing", "unruly:abort,always"},
                                         Breakage{"Trapping", "faulty:run-crash=ret"},
                                         Breakage{"Hanging", "unruly:block,always"},
                                         Breakage{"Refusing", "unruly:quit=0,always"},
                                         Breakage{"DyingHalfWay", "unruly:worn=1,always", true},
                                         Breakage{"RefusingHalfWay", "unruly:quit=1,always", true}),
                         [](const auto &info) { return info.param.name; });

} // namespace
} // namespace lockstep::fuzz
