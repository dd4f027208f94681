#include "fuzz/store/known_case.h"
#include "fuzz/tests/support/program_test_base.h"

#include <gmock/gmock.h>

namespace lockstep::fuzz {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Judging : public ProgramTest {
protected:
  Ended replay(std::string_view op, Arguments arguments) {
    folder.write("a.lir", caseWith(op));
    arguments.insert(arguments.begin(), {"replay", "a.lir", "--json"});
    return lockstep(arguments);
  }
};

constexpr std::string_view kSmallShift = R"(; run: @g(-1, 1)
define i8 @g(i8 %x, i8 %y) {
entry:
  %z = ashr i8 %x, %y
  ret i8 %z
}
)";

TEST_F(Judging, ACopiedFolderMakesAFindingKnownAndNoOther) {
  const std::string engine = "faulty:ashr,smin,codegen";
  folder.write("b.lir", kSmallShift);
  const Ended found = lockstep({"reduce", "b.lir", "-e", engine, "--json"});
  std::filesystem::create_directory(folder / "known");
  std::filesystem::copy(folder / found.findings().at(0).dir, folder / "known/renamed");

  const Ended known = replay("ashr", {"-e", "faulty:smin,codegen,ashr", "--known", "known"});
  EXPECT_EQ(known.status, 0);
  EXPECT_THAT(known.findings(), ElementsAre(Field(&ListedFinding::known, true)));
  EXPECT_EQ(replay("smin", {"-e", engine, "--known", "known"}).status, 1);
  EXPECT_EQ(replay("ashr", {"-e", engine, "--known", "known", "--no-known"}).status, 1);
}

TEST_F(Judging, AKnownCaseHoldsOnlyForItsEnginesAndVersions) {
  const auto statusWith = [&](const std::string &comments) {
    folder.write("known/k.lir", comments + std::string(kSmallShift));
    return replay("ashr", {"-e", "faulty:ashr", "--known", "known"}).status;
  };
  EXPECT_EQ(statusWith("\xEF\xBB\xBF; known: faulty:ashr\r\n"), 0);
  EXPECT_EQ(statusWith("; known: faulty:ashr\n; versions: 77\n"), 1);
  EXPECT_EQ(statusWith("; known: llvm:O2\n; blame: ashr\n"), 1);
  EXPECT_EQ(statusWith("; known: faulty:ashr,smin\n"), 1);
  EXPECT_EQ(statusWith("; known: faulty:ashr,smin\n; blame: ashr\n"), 0);
  EXPECT_EQ(statusWith("; known: faulty:ashr\n; fails: wrong-code\n"), 0);
  EXPECT_EQ(statusWith("; known: faulty:ashr\n; fails: run-crash\n"), 1);
  EXPECT_EQ(statusWith("; known: faulty:ashr\n; fails: badly\n"), 2);
  EXPECT_EQ(statusWith(""), 2);
}

TEST_F(Judging, AKnownCaseNeedNotBeReduced) {
  folder.write("known/k.lir", "; known: faulty:ashr\n; link: bug 12\n" + caseWith("ashr"));
  folder.write("b.lir", kSmallShift);
  const Ended ended = lockstep({"replay", "b.lir", "-e", "faulty:ashr", "--known", "known"});
  EXPECT_EQ(ended.status, 0);
  EXPECT_THAT(ended.out, HasSubstr("bug 12"));
}

TEST_F(Judging, ReplaySaysWhenAKnownFindingPasses) {
  folder.write("known/k.lir", "; known: native:O0\n" + std::string(kSmallShift));
  const Ended ended =
      lockstep({"replay", "known", "--known", "known", "-e", "native:O0", "-e", "native"});
  EXPECT_EQ(ended.status, 0);
  EXPECT_THAT(ended.out, HasSubstr("known/k.lir: a known finding that now passes on native:O0\n"));
  EXPECT_THAT(ended.out, Not(HasSubstr("passes on native\n")));
}

TEST_F(Judging, BaseLeavesOutWhatItGetsWrongToo) {
  const Ended old = replay("ashr", {"-e", "faulty:ashr,smin", "--base", "faulty:ashr"});
  EXPECT_EQ(old.status, 0);
  EXPECT_THAT(old.findings(), IsEmpty());
  EXPECT_EQ(old.number("excused"), 1);
  EXPECT_EQ(replay("smin", {"-e", "faulty:ashr,smin", "--base", "faulty:ashr"}).status, 1);
}

TEST_F(Judging, FailOnChoosesWhoseFindingsFail) {
  const Ended other = replay("ashr", {"-e", "faulty:ashr", "-e", "native", "--fail-on", "native"});
  EXPECT_EQ(other.status, 0);
  EXPECT_EQ(other.findings().size(), 1U);
  EXPECT_EQ(replay("ashr", {"-e", "faulty:ashr", "--fail-on", "faulty:ashr"}).status, 1);
  EXPECT_EQ(replay("ashr", {"-e", "faulty:ashr", "--fail-on", "faulty"}).status, 1);
}

TEST_F(Judging, AFlakyFindingIsKeptAndFailsOnlyWhenStrict) {
  folder.write("a.lir", caseWith("mul"));
  const Ended kept = lockstep({"reduce", "a.lir", "-e", "unruly:once=first", "--json"});
  EXPECT_EQ(kept.status, 0);
  ASSERT_THAT(kept.findings(), ElementsAre(Field(&ListedFinding::flaky, true)));
  EXPECT_THAT(folder.read(kept.findings()[0].dir + "/report.md"), HasSubstr("Flaky"));
  EXPECT_EQ(replay("mul", {"-e", "unruly:once=second", "--strict"}).status, 1);
}

TEST(KnownCase, VersionsMatchByWholeNumbers) {
  const KnownCase known{.wrongIn = {{"llvm-19:O2,noopt", {"1", "22.1"}}}};
  EXPECT_TRUE(known.lists({.spec = "llvm:noopt,O2", .version = "LLVM 22.1.8"}));
  EXPECT_FALSE(known.lists({.spec = "llvm:noopt,O2", .version = "LLVM 22.10.0"}));
  EXPECT_FALSE(known.lists({.spec = "llvm-19:noopt,O2", .version = "LLVM 19.1.0"}));
  EXPECT_FALSE(known.lists({.spec = "llvm:O2", .version = "LLVM 22.1.8"}));
}

TEST(KnownCase, TheBuiltInOnesAreThoseOfTheCorpus) {
  const std::vector<KnownCase> builtIn = builtInKnownCases().value();
  const std::vector<KnownCase> stored = loadKnownCases("corpus/known").value();
  ASSERT_EQ(builtIn.size(), stored.size());
  for (const KnownCase &known : stored) {
    EXPECT_EQ(std::ranges::count(builtIn, known.contents, &KnownCase::contents), 1) << known.name;
    EXPECT_TRUE(known.saysHowItFails()) << known.name;
  }
}

} // namespace
} // namespace lockstep::fuzz
