#include "fuzz/cli/command.h"
#include "fuzz/tests/support/program_test_base.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <unistd.h>

#include <csignal>

namespace lockstep::fuzz {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

using Commands = ProgramTest;

constexpr std::string_view kGreeting = R"(; run: @greet(20) == 21
@text = private constant [6 x i8] c"hello\00", align 1
@calls = global i32 0, align 4
declare i32 @puts(ptr)
define i32 @greet(i32 %x) {
entry:
  %ignored = call i32 @puts(ptr @text)
  store i32 1, ptr @calls, align 4
  %y = add i32 %x, 1
  ret i32 %y
}
)";

TEST_F(Commands, RunShowsResultsOutputAndVerdicts) {
  folder.write("a b é.lir", kGreeting);
  const Ended ended = lockstep({"run", "a b é.lir"});
  EXPECT_EQ(ended.status, 0);
  EXPECT_EQ(ended.out, "@greet(20) == 21, @calls = 1\nhello\n"
                       "native: ok\nllvm:O0: ok\nllvm:O2: ok\n");
  EXPECT_EQ(ended.err, "");
  EXPECT_EQ(filesUnder(".").size(), 1U);
}

TEST_F(Commands, RunShowsWhatWasExpectedAndGot) {
  folder.write("a.lir", caseWith("ashr"));
  const Ended ended = lockstep({"run", "-e", "faulty:ashr", "a.lir", "-e", "native"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.out, AllOf(HasSubstr("faulty:ashr: wrong-code in @f(-100, 2)"),
                               ContainsRegex("expected: .*-21\n"), HasSubstr("native: ok")));
}

TEST_F(Commands, AWrongExpectationIsAFinding) {
  folder.write("a.lir", "; run: @f() == 2\ndefine i32 @f() {\nentry:\n  ret i32 1\n}\n");
  const Ended ended = lockstep({"run", "a.lir", "-e", "native", "--json"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_EQ(ended.findings().at(0).kind, "wrong-expectation");
}

TEST_F(Commands, GenPrintsCasesThatRunInBothFormats) {
  for (const std::string format : {"lir", "ll"}) {
    const Arguments arguments{"gen", "-g", "overflow", "--seed", "010", "--emit", format};
    const std::string text = lockstep(arguments).out;
    EXPECT_THAT(text, AllOf(HasSubstr("seed=10 "), testing::ContainsRegex(" == |@out = ")));
    folder.write("a." + format, text);
    EXPECT_EQ(lockstep({"run", "a." + format, "-e", "native"}).status, 0);
  }
}

TEST_F(Commands, ConvertKeepsRunLinesAndShowsMachineCode) {
  folder.write("a.lir", kGreeting);
  folder.write("a.ll", lockstep({"convert", "a.lir", "--emit", "ll"}).out);
  EXPECT_THAT(lockstep({"convert", "a.ll", "--emit", "lir"}).out, HasSubstr("@greet(20) == 21"));
  EXPECT_THAT(lockstep({"convert", "a.ll", "--emit", "asm"}).out,
              AllOf(HasSubstr("greet:\n"), HasSubstr("  call "), HasSubstr("  ret\n")));
}

TEST_F(Commands, ReduceWritesAFindingThatFailsAgain) {
  folder.write("a.lir", caseWith("ashr"));
  folder.write("a.ll", lockstep({"convert", "a.lir", "--emit", "ll"}).out);
  const Ended ended = lockstep({"reduce", "a.ll", "-e", "faulty:ashr", "--out", "out", "--json"});
  EXPECT_EQ(ended.status, 1);
  const ListedFinding finding = ended.findings().at(0);
  EXPECT_EQ(finding.instructions, 2);
  EXPECT_EQ(finding.blame, "ashr");
  const Ended again = lockstep({"run", finding.dir + "/case.ll", "-e", "faulty:ashr", "--json"});
  EXPECT_EQ(again.findingIds(), ended.findingIds());
  EXPECT_EQ(lockstep({"replay", "out", "-e", "native"}).status, 0);
}

TEST_F(Commands, EnginesListsEnginesAndGenerators) {
  EXPECT_THAT(lockstep({"engines"}).out, AllOf(HasSubstr("native"), HasSubstr("overflow")));
  const llvm::json::Object listing = lockstep({"engines", "--json"}).json();
  EXPECT_EQ(listing.getArray("engines")->front().getAsObject()->getString("name"), "native");
}

TEST_F(Commands, VersionNamesLockstepAndLlvm) {
  EXPECT_THAT(lockstep({"--version"}).out, ContainsRegex("^lockstep [0-9.]+ \\(LLVM [0-9]"));
}

TEST_F(Commands, EachHelpHasAnExampleThatIsAccepted) {
  for (const Command &command : allCommands()) {
    const Ended help = lockstep({std::string(command.name), "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, HasSubstr(command.example));
    for (const llvm::StringRef word : llvm::split(command.example, ' ')) {
      const auto isThatFlag = [&](const Option &option) { return option.flags.contains(word); };
      EXPECT_TRUE(!word.starts_with("-") || std::ranges::any_of(command.options, isThatFlag));
    }
  }
}

TEST_F(Commands, ReplayWritesJunitWithTextAsText) {
  folder.write("cases/<a&\"b>.lir", caseWith("ashr"));
  folder.write("cases/deeper/mul.lir", caseWith("mul"));
  folder.write("cases/sub.lir", caseWith("sub"));
  folder.write("cases/notes.txt", "no case");
  const Ended ended =
      lockstep({"replay", "-e", "faulty:ashr,unsupported", "cases", "--junit", "j"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.out, HasSubstr("mul.lir: faulty:ashr,unsupported: unsupported: cannot do mul"));
  EXPECT_THAT(folder.read("j"),
              AllOf(HasSubstr(R"(tests="3" failures="1" errors="0" skipped="1")"),
                    HasSubstr("cases/&lt;a&amp;&quot;b&gt;.lir"), HasSubstr("<failure message=")));
}

TEST_F(Commands, TheCorpusReplaysClean) {
  const Ended ended = lockstep({"replay", std::filesystem::absolute("corpus"), "--json"});
  EXPECT_EQ(ended.status, 0) << ended.out << ended.err;
  EXPECT_GT(ended.engineNumber("native", "ran"), 0);
}

TEST_F(Commands, ProgressIsLiveOnlyOnATerminal) {
  const Arguments arguments{"fuzz", "-e", "unruly:block", "--corpus", "cases", "-j", "1"};
  folder.write("cases/a.lir", caseWith("mul"));
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  ASSERT_EQ(unlockpt(terminal), 0);
  const pid_t process = start(arguments, {.terminal = ptsname(terminal)});
  std::string shown;
  EXPECT_TRUE(oracle::eventually([&] {
    for (char letter = 0; read(terminal, &letter, 1) == 1;) {
      shown += letter;
    }
    return std::ranges::count(shown, '\r') >= 2;
  }));
  EXPECT_THAT(shown, AllOf(HasSubstr("0 cases"), Not(HasSubstr("\n"))));
  kill(process, SIGINT);
  finish(process);
  close(terminal);

  const Ended plain = lockstep({"fuzz", "-e", "unruly:block", "--corpus", "cases", "-j", "1",
                                "--time", "2.6s", "--hang-after", "1m"});
  EXPECT_THAT(plain.err, AllOf(HasSubstr("0 cases"), Not(HasSubstr("\r")), Not(HasSubstr("\x1b"))));
}

} // namespace
} // namespace lockstep::fuzz
