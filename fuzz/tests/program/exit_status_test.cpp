#include "fuzz/tests/support/program_test_base.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

// Each test is a way in which a broken compiler could pass for a sound one.
namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

/// tcc, after a script that is the test's own. It may edit `case.c`, or fail.
constexpr std::string_view kMockEngine = R"(version = 1
format = "c"
setup = [["tcc", "-c", "{driver}", "-o", "{cache}/driver.o"]]
compile = [
  ["{bin}", "{here}"],
  ["tcc", "-w", "{source}", "{cache}/driver.o", "-lm", "-o", "{work}/program"],
]
run = ["{work}/program"]
tools.bin = { program = "./mock.sh" }
)";

constexpr std::string_view kThreeIsTwo = R"(sed -i 's/\* ((u32)0x3u)/* 2/' case.c)";
constexpr std::string_view kThreeIsFour = R"(sed -i 's/\* ((u32)0x3u)/* 4/' case.c)";
constexpr std::string_view kMinusOneIsOne = R"(sed -i 's/\* ((u32)0xffffffffu)/* 1/' case.c)";

std::string oneOp(std::string_view op, std::string_view second = "%y",
                  std::string_view type = "i32") {
  return fmt::format("; run: @f(-5, 3)\ndefine {2} @f({2} %x, {2} %y) {{\n"
                     "  %r = {0} {2} %x, {1}\n  ret {2} %r\n}}\n",
                     op, second, type);
}

class ExitStatus : public ProgramTest {
protected:
  void SetUp() override {
    folder.write("my.toml", kMockEngine);
    folder.write("mock.sh", "#!/bin/sh\n. \"$1/fault.sh\"\nexit 0\n", true);
    breakWith("");
    folder.write("three.lir", oneOp("mul", "3"));
    folder.write("minus-one.lir", oneOp("mul", "-1"));
    folder.write("urem.lir", oneOp("urem"));
    folder.write("xor.lir", oneOp("xor"));
  }

  /// The compiler's file stays the same, as it does when a library behind it changes.
  void breakWith(std::string_view fault, std::string_view other = "") {
    folder.write("fault.sh", fmt::format("{}\n{}\n", fault, other));
  }

  /// For a fault that counts compiles, of which the wrappers' probe would be the first.
  void probeWhileSound() {
    const std::string fault = folder.read("fault.sh");
    breakWith("");
    ASSERT_EQ(lockstep({"run", "xor.lir", "-e", "my.toml"}).status, 0);
    breakWith(fault);
  }

  Ended replay(Arguments arguments) {
    arguments.insert(arguments.begin(), {"replay", "-j", "1", "--json"});
    arguments.insert(arguments.end(), {"-e", "my.toml"});
    return lockstep(arguments);
  }

  void makeKnown(const std::string &file, const std::string &engine = "my.toml") {
    ASSERT_EQ(lockstep({"reduce", file, "-e", engine, "--out", "known"}).status, 1);
  }

  /// That many copies of a case.
  void writeCases(int count, const std::string &text) {
    for (int index = 0; index < count; ++index) {
      folder.write(fmt::format("cases/{:03}.lir", index), text);
    }
  }

  void writeLlc(std::string_view fault) {
    folder.write(
        "new/llc",
        fmt::format("#!/bin/sh\nif [ -s case.ll ]; then {}; fi\nexec llc-22 \"$@\"\n", fault),
        true);
  }
};

TEST_F(ExitStatus, ABuildThatCrashesOnEverythingIsNotKnown) {
  writeLlc("kill -SEGV $$");
  const Ended ended = lockstep({"replay", "xor.lir",
                                fs::absolute("corpus/known/llvm-x86-frexp-v2f64-exponents.lir"),
                                "-j", "1", "-e", "llvm-22:O2,noopt,bin=new", "--json"});
  EXPECT_EQ(ended.status, 1) << ended.err;
  EXPECT_THAT(ended.findings(), Not(Contains(Field(&ListedFinding::known, true))));
}

TEST_F(ExitStatus, ABuiltInFindingCountsForOwnBuildOnlyIfTheStockReleaseIsWrongToo) {
  writeLlc(R"(sed -Ei 's/(select <4 x i1> [^,]+), (<4 x i32> [^,]+), (.*)/\1, \3, \2/' case.ll)");
  folder.write("select.lir", R"(; run: @f(<1, 0, 1, 0>, <1, 2, 3, 4>, <5, 6, 7, 8>)
define <4 x i32> @f(<4 x i1> %c, <4 x i32> %a, <4 x i32> %b) {
  %r = select <4 x i1> %c, <4 x i32> %a, %b
  ret <4 x i32> %r
})");
  const auto statusOf = [&](const std::string &file) {
    return lockstep({"replay", file, "-e", "llvm-22:O2,noopt,bin=new"}).status;
  };
  EXPECT_EQ(statusOf("select.lir"), 1);
  EXPECT_EQ(statusOf(fs::absolute("corpus/known/llvm-x86-frexp-v2f64-exponents.lir")), 0);
}

TEST_F(ExitStatus, AKnownBugHidesNoOtherInItsOp) {
  breakWith(kThreeIsTwo);
  makeKnown("three.lir");
  EXPECT_EQ(replay({"three.lir", "--known", "known"}).status, 0);
  breakWith(kMinusOneIsOne);
  EXPECT_EQ(replay({"minus-one.lir", "--known", "known"}).status, 1);
  breakWith(kThreeIsTwo, kMinusOneIsOne);
  EXPECT_EQ(replay({"minus-one.lir", "--known", "known"}).status, 1);
}

TEST_F(ExitStatus, AKnownBugIsToldFromAnotherInLlvmModulesToo) {
  folder.write("three.ll", oneOp("mul", "3"));
  folder.write("minus-one.ll", oneOp("mul", "-1"));
  breakWith(kThreeIsTwo);
  makeKnown("three.ll");
  breakWith(kThreeIsTwo, kMinusOneIsOne);
  EXPECT_EQ(replay({"minus-one.ll", "--known", "known"}).status, 1);
  breakWith(kThreeIsTwo);
  EXPECT_EQ(replay({"three.ll", "three.lir", "--known", "known"}).status, 0);
}

TEST_F(ExitStatus, ReductionDoesNotSlideIntoAKnownBug) {
  breakWith(kMinusOneIsOne);
  makeKnown("minus-one.lir");
  breakWith(kThreeIsTwo, kMinusOneIsOne);
  EXPECT_EQ(replay({"three.lir", "--known", "known"}).status, 1);
}

TEST_F(ExitStatus, AKnownCaseThatFailsInAnotherWayIsNewAndGetsAnotherFolder) {
  breakWith(kThreeIsTwo);
  makeKnown("three.lir");
  const Ended before = replay({"three.lir", "--known", "known"});
  for (const std::string_view fault : {kThreeIsFour, std::string_view("kill -SEGV $$")}) {
    breakWith(fault);
    const Ended after = replay({"three.lir", "--known", "known"});
    EXPECT_EQ(after.status, 1) << fault;
    EXPECT_NE(after.findingIds(), before.findingIds());
  }
}

TEST_F(ExitStatus, AKnownBugThatHasSpreadToOtherWidthsIsNew) {
  breakWith("sed -i '/(u32)(a/s/ ^ / | /' case.c");
  makeKnown("xor.lir");
  folder.write("wide.lir", oneOp("xor", "%y", "i64"));
  EXPECT_EQ(replay({"xor.lir", "wide.lir", "--known", "known"}).status, 0);
  breakWith("sed -Ei '/\\(u(32|64)\\)\\(a/s/ \\^ / | /' case.c");
  EXPECT_EQ(replay({"wide.lir", "--known", "known"}).status, 1);
}

TEST_F(ExitStatus, AKnownCrashCountsOnlyWhileTheCompilerWorksAtAll) {
  breakWith("! grep -q ' % ' case.c || kill -SEGV $$");
  makeKnown("urem.lir");
  EXPECT_EQ(replay({"urem.lir", "--known", "known"}).status, 0);
  breakWith("kill -SEGV $$");
  EXPECT_EQ(replay({"urem.lir", "--known", "known"}).status, 1);
}

TEST_F(ExitStatus, AKnownBugHidesNoOtherInTheSameCase) {
  const std::string engine = "faulty:ashr,smin,codegen";
  for (const std::string op : {"ashr", "smin"}) {
    fs::remove_all(folder / "known");
    folder.write("one.lir", oneOp(op));
    makeKnown("one.lir", engine);
    folder.write("both.lir", "; run: @f(-5, 3)\ndefine i32 @f(i32 %x, i32 %y) {\n"
                             "  %a = ashr i32 %x, %y\n  %b = smin i32 %x, %y\n"
                             "  %r = add i32 %a, %b\n  ret i32 %r\n}\n");
    EXPECT_EQ(lockstep({"replay", "both.lir", "-e", engine, "--known", "known"}).status, 1) << op;
  }
}

TEST_F(ExitStatus, AKnownFunctionHidesNoOtherWhenFuzzing) {
  const std::string engine = "faulty:ashr,smin";
  folder.write("one.lir", oneOp("ashr"));
  makeKnown("one.lir", engine);
  folder.write("cases/both.lir", oneOp("ashr") +
                                     "; run: @g(-5, 3)\ndefine i32 @g(i32 %x, i32 %y) {\n"
                                     "  %r = smin i32 %x, %y\n  ret i32 %r\n}\n");
  EXPECT_EQ(lockstep({"fuzz", "--corpus", "cases", "-g", "atomic", "--programs", "1", "--seed", "1",
                      "-e", engine, "--known", "known"})
                .status,
            1);
}

TEST_F(ExitStatus, FuzzingChecksNothingIfAKnownCrashEndsEveryCase) {
  makeKnown("xor.lir", "unruly:abort,always");
  const Ended ended = lockstep({"fuzz", "-e", "unruly:abort,always", "--known", "known", "-g",
                                "fold", "--programs", "1", "--seed", "1"});
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.err, HasSubstr("got through only 0 of 1 cases"));
}

TEST_F(ExitStatus, PanicsAtTwoPlacesAreTwoFindings) {
  breakWith(
      R"(panic() { printf "note: hello\nthread 'main' panicked at src/lower.rs:$1:9:\n$2\n"; exit 101; })",
      "! grep -q ' % ' case.c || panic 120 'no rule'; ! grep -q ' ^ ' case.c || panic 977 'no "
      "rule'");
  EXPECT_THAT(replay({"urem.lir", "xor.lir"}).findings(), SizeIs(2));
}

TEST_F(ExitStatus, OnlyAPlainStatusOfOneIsARefusal) {
  const auto statusAfter = [&](std::string_view failure) {
    breakWith(fmt::format("if grep -q ' % ' case.c; then {}; fi", failure));
    return lockstep({"run", "urem.lir", "-e", "my.toml"}).status;
  };
  EXPECT_EQ(statusAfter("exit 1"), 2);
  for (const char *failure :
       {"exit 2", "exit 101", "exit 139", "echo Segmentation fault; exit 1",
        "echo 'Traceback (most recent call last):'; exit 1", "sed -i '/^u32 .*{$/,/^}/d' case.c"}) {
    EXPECT_EQ(statusAfter(failure), 1) << failure;
  }
}

TEST_F(ExitStatus, ACompilerThatStartsToRefuseIsAnError) {
  breakWith(R"(if [ -e "$1/used" ]; then echo licence expired; exit 1; fi; : >"$1/used")");
  probeWhileSound();
  writeCases(70, oneOp("xor"));
  const Ended ended = replay({"cases"});
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.err, AllOf(HasSubstr("took before"), HasSubstr("licence expired")));
}

TEST_F(ExitStatus, ANewBuildMustTakeWhatItsBaseTakes) {
  folder.write("new.sh", "#!/bin/sh\n! grep -q ' % ' case.c\n", true);
  const Ended ended = lockstep(
      {"replay", "urem.lir", "xor.lir", "-e", "my.toml:bin=./new.sh", "--base", "my.toml"});
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.err, HasSubstr("refuses urem.lir, which its base takes"));
}

TEST_F(ExitStatus, OnlyABaseThatGetsTheCaseWrongExcusesIt) {
  folder.write("a.lir", caseWith("ashr"));
  const auto statusWith = [&](const std::string &base) {
    return lockstep({"replay", "a.lir", "-e", "faulty:ashr", "--base", base}).status;
  };
  EXPECT_EQ(statusWith("faulty:ashr,smin"), 0);
  EXPECT_EQ(statusWith("unruly:quit=0,always"), 1);
  // It fails the case as found, through an op that the reduced one lacks.
  EXPECT_EQ(statusWith("faulty:compiler-crash=or"), 1);
  EXPECT_EQ(statusWith("unruly:abort,always"), 2);
}

TEST_F(ExitStatus, WhatTheTimeLeavesUnreducedCounts) {
  // It answers once, and never again.
  breakWith(R"(if [ -e "$1/used" ]; then exec sleep 100; fi; : >"$1/used")", kThreeIsTwo);
  probeWhileSound();
  const pid_t process =
      start({"reduce", "three.lir", "-e", "my.toml", "--hang-after", "1h", "--json"});
  ASSERT_TRUE(oracle::eventually([&] { return !filesUnder("lockstep-out/unreduced").empty(); }));
  ASSERT_TRUE(oracle::eventually([&] {
    return filesUnder("lockstep-out/runs").begin()->second.contains(R"("unfinished": 1)");
  }));
  EXPECT_EQ(lockstep({"merge", "lockstep-out", "--out", "while-running"}).status, 1);
  kill(process, SIGTERM);
  const Ended ended = finish(process);
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.findings(), ElementsAre(Field(&ListedFinding::kind, "wrong-code")));
  EXPECT_EQ(lockstep({"merge", "lockstep-out", "--out", "afterwards"}).status, 1);
}

TEST_F(ExitStatus, IfOnlyTheBundleFailsItIsTheCase) {
  writeCases(8, oneOp("mul", "3"));
  for (const auto &[kind, fault] : std::map<std::string, std::string_view>{
           {"wrong-code", kThreeIsTwo}, {"compiler-crash", "kill -SEGV $$"}}) {
    breakWith(fmt::format("if [ $(grep -c 0x3u case.c) -gt 3 ]; then {}; fi", fault));
    const Ended ended = replay({"cases"});
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.findings(), ElementsAre(AllOf(Field(&ListedFinding::kind, kind),
                                                    Field(&ListedFinding::flaky, false))));
  }
}

TEST_F(ExitStatus, AFaultThatStrikesNowAndThenIsNotFlaky) {
  breakWith(R"(echo >>"$1/count")",
            fmt::format(R"(if [ $(($(wc -l <"$1/count") % 5)) = 1 ]; then {}; fi)", kThreeIsTwo));
  probeWhileSound();
  EXPECT_EQ(lockstep({"run", "three.lir", "-e", "my.toml"}).status, 1);
}

TEST_F(ExitStatus, AMachineThatCannotWriteIsNamedAsTheCause) {
  for (const uint64_t limit : {200, 5000}) {
    const Ended ended = finish(start({"run", "xor.lir", "-e", "my.toml"}, {.maxFileSize = limit}));
    EXPECT_EQ(ended.status, 2) << limit;
    EXPECT_THAT(ended.err, HasSubstr("File too large"));
  }
  breakWith("echo 'ld: final link failed: No space left on device'; exit 1");
  const Ended full = replay({"xor.lir"});
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.err, HasSubstr("TMPDIR"));
}

TEST_F(ExitStatus, AFileOfTheCorpusThatCannotRunIsNamed) {
  folder.write("cases/never.lir",
               "define i32 @f(i32 %x) {\n  %r = udiv i32 %x, 0\n  ret i32 %r\n}\n");
  const Arguments fuzz{"fuzz", "-e", "native", "--corpus", "cases", "--programs", "2"};
  const Ended alone = lockstep(fuzz);
  EXPECT_EQ(alone.status, 2);
  EXPECT_THAT(alone.err, AllOf(HasSubstr("cases/never.lir"), HasSubstr("division by zero")));
  folder.write("cases/sound.lir", oneOp("xor"));
  const Ended among = lockstep(fuzz);
  EXPECT_EQ(among.status, 0);
  EXPECT_THAT(among.err, HasSubstr("cases/never.lir"));
}

TEST_F(ExitStatus, AnInterruptedSweepKeepsWhatItFound) {
  // Compilations after a wrong one show that the sweep has seen it.
  breakWith(R"(if [ -e "$1/wrong" ]; then echo >>"$1/after"; fi)",
            R"(if grep -q ' ^ ' case.c; then sed -i 's/ ^ / | /' case.c; : >"$1/wrong"; fi)");
  const pid_t process = start({"conform", "-e", "my.toml", "--op", "xor", "--type", "i16", "--type",
                               "i32", "--type", "i64", "-j", "1"});
  ASSERT_TRUE(oracle::eventually([&] { return folder.read("after").size() > 3; }));
  kill(process, SIGINT);
  EXPECT_EQ(finish(process).status, 1);
  EXPECT_THAT(folder.read("lockstep-out/scorecard.json"), HasSubstr("\"fail\""));
  EXPECT_GT(
      filesUnder("lockstep-out/findings").size() + filesUnder("lockstep-out/unreduced").size(), 0U);
}

TEST_F(ExitStatus, AKnownCellDoesNotSpeakForThoseThatLookLikeIt) {
  breakWith(kMinusOneIsOne);
  makeKnown("minus-one.lir");
  const Arguments conform{"conform", "-e",      "my.toml", "--op", "mul", "--type",
                          "i32",     "--known", "known",   "-j",   "1"};
  EXPECT_EQ(lockstep(conform).status, 0);
  breakWith(kMinusOneIsOne, kThreeIsTwo);
  EXPECT_EQ(lockstep(conform).status, 1);
}

TEST_F(ExitStatus, MergeNamesAShardThatFailedOrIsDamaged) {
  folder.write("cases/a.lir", caseWith("ashr"));
  const auto shard = [&](const std::string &out, const std::string &engine) {
    return lockstep({"fuzz", "-e", engine, "--corpus", "cases", "-g", "atomic", "--programs", "1",
                     "--out", out, "--json"});
  };
  shard("sound", "native");
  lockstep({"fuzz", "-e", "unruly:quit=0,always", "--programs", "1", "--out", "refusing"});
  shard("unstarted", "no-such-engine");
  shard("emptied", "faulty:ashr");
  fs::remove_all(folder / "emptied/findings");
  folder.write(shard("cut", "faulty:ashr").findings().at(0).dir + "/finding.json", "{\"form");
  for (const std::string bad : {"refusing", "unstarted", "emptied", "cut"}) {
    const Ended merged = lockstep({"merge", "sound", bad, "--out", "with-" + bad, "--json"});
    EXPECT_EQ(merged.status, 2) << bad;
    EXPECT_THAT(merged.err, HasSubstr(bad));
    EXPECT_EQ(merged.engineNumber("native", "ran"), 2);
    EXPECT_THAT(filesUnder("with-" + bad + "/runs"), Not(IsEmpty()));
  }
}

TEST_F(ExitStatus, JsonListsEveryError) {
  writeCases(120, "nonsense");
  EXPECT_THAT(*lockstep({"replay", "cases", "-e", "native", "--json"}).json().getArray("errors"),
              SizeIs(120));
}

TEST_F(ExitStatus, DeeplyNestedLoopsAreNoHang) {
  constexpr int kDepth = 2000;
  std::string text = "; run: @f(1)\n@g = global i32 0, align 4\ndefine i32 @f(i32 %n) {\nh0:\n";
  for (int loop = 1; loop <= kDepth; ++loop) {
    text += fmt::format("br label %h{0}\nh{0}:\n%i{0} = phi i32 [0, %h{1}], [%n{0}, %l{0}]\n", loop,
                        loop - 1);
  }
  text += fmt::format("br label %l{}\n", kDepth);
  for (int loop = kDepth; loop >= 1; --loop) {
    text +=
        fmt::format("l{0}:\n%n{0} = add i32 %i{0}, 1\nstore volatile i32 %n{0}, ptr @g\n"
                    "%c{0} = icmp ult i32 %n{0}, %n\nbr.if i1 %c{0}, label %h{0}, label %l{1}\n",
                    loop, loop - 1);
  }
  folder.write("nested.lir", text + "l0:\nret i32 %n\n}\n");
  EXPECT_EQ(lockstep({"run", "nested.lir", "-e", "native", "-e", "native:O0"}).status, 0);
}

TEST_F(ExitStatus, AConstantNestedTooDeeplyIsRefused) {
  std::string constant;
  for (int depth = 0; depth < 100'000; ++depth) {
    constant += "add (i64 1, i64 ";
  }
  folder.write("deep.ll", "define i64 @main() {\n  ret i64 " + constant + "1" +
                              std::string(100'000, ')') + "\n}\n");
  for (const std::string command : {"run", "convert"}) {
    const Ended ended = lockstep({command, "deep.ll"});
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.err, HasSubstr("nest"));
  }
}

} // namespace
} // namespace lockstep::fuzz
