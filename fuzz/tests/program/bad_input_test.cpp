#include "fuzz/tests/support/program_test_base.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace lockstep::fuzz {
namespace {

using testing::HasSubstr;

class BadInput : public ProgramTest {
protected:
  /// Status 2, nothing on standard output, and one line that has every part.
  void expectRefusal(const Arguments &arguments, const std::vector<std::string> &parts) {
    const Ended ended = lockstep(arguments);
    SCOPED_TRACE(testing::PrintToString(arguments));
    EXPECT_EQ(ended.status, 2);
    EXPECT_EQ(ended.out, "");
    EXPECT_EQ(std::ranges::count(ended.err, '\n'), 1) << ended.err;
    for (const std::string &part : parts) {
      EXPECT_THAT(ended.err, HasSubstr(part));
    }
  }

  void writeFunction(std::string_view runLine, std::string_view instruction) {
    folder.write("a.lir", std::string(runLine) + "\ndefine i32 @f(i32 %x) {\nentry:\n  %y = " +
                              std::string(instruction) + "\n  ret i32 %y\n}\n");
  }
};

TEST_F(BadInput, MissingFiles) {
  for (const std::string command : {"run", "replay", "convert"}) {
    expectRefusal({command, "gone.lir"}, {"gone.lir: ", "No such file"});
  }
  expectRefusal({"reduce", "gone.lir", "-e", "native"}, {"gone.lir: ", "No such file"});
  expectRefusal({"fuzz", "--corpus", "gone"}, {"gone: ", "No such file"});
  expectRefusal({"fuzz", "--known", "gone"}, {"gone: ", "No such file"});
  expectRefusal({"replay", "."}, {"no case"});
}

TEST_F(BadInput, SyntaxAndTypeErrors) {
  writeFunction("; run: @f(1)", "frobnicate i32 %x");
  expectRefusal({"run", "a.lir"}, {"a.lir:4:", "frobnicate"});
  writeFunction("; run: @f(1)", "fadd i32 %x, 1");
  expectRefusal({"convert", "a.lir"}, {"a.lir:4:", "fadd"});
  writeFunction("; run: @f(1", "add i32 %x, 1");
  expectRefusal({"run", "a.lir"}, {"a.lir:1:"});
}

TEST_F(BadInput, UndefinedBehaviour) {
  writeFunction("; run: @f(1)\n; run: @f(0)", "udiv i32 1, %x");
  expectRefusal({"run", "a.lir"}, {"a.lir:5: ", "@f(0) has undefined behaviour", "zero"});
}

TEST_F(BadInput, ACaseThatNeverEnds) {
  writeFunction("; run: @f(1)", "call i32 @f(i32 %x)");
  expectRefusal({"run", "a.lir"}, {"a.lir:4: ", "@f(1) goes over a limit"});
}

TEST_F(BadInput, UnknownNames) {
  writeFunction("; run: @f(1)", "add i32 %x, 1");
  expectRefusal({"run", "a.lir", "-e", "nonesuch"}, {"nonesuch"});
  expectRefusal({"run", "a.lir", "-e", "llvm:O7"}, {"O7"});
  expectRefusal({"replay", "a.lir", "--base", "nonesuch"}, {"nonesuch"});
  expectRefusal({"replay", "a.lir", "--fail-on", "nonesuch"}, {"nonesuch"});
  expectRefusal({"fuzz", "-g", "nonesuch"}, {"nonesuch", "overflow"});
  expectRefusal({"fuzz", "--nonesuch"}, {"--nonesuch"});
  expectRefusal({"nonesuch"}, {"nonesuch"});
  expectRefusal({"convert", "a.lir", "--emit", "nonesuch"}, {"--emit", "nonesuch"});
  expectRefusal({}, {"--help"});
}

TEST_F(BadInput, OptionValues) {
  expectRefusal({"fuzz", "--time", "soon"}, {"--time", "soon", "90s"});
  expectRefusal({"fuzz", "--time", "1s", "--programs", "1"}, {"--time", "--programs"});
  expectRefusal({"fuzz", "--seed", "-1"}, {"--seed"});
  expectRefusal({"fuzz", "--seed", "1", "--seed", "2"}, {"--seed"});
  expectRefusal({"fuzz", "--jobs", "0"}, {"--jobs"});
  expectRefusal({"fuzz", "--shard", "0/2"}, {"--shard"});
  expectRefusal({"fuzz", "--shard", "3/2"}, {"--shard"});
  expectRefusal({"gen"}, {"--seed"});
  expectRefusal({"reduce", "a.lir"}, {"--engine"});
  folder.write("file", "");
  expectRefusal({"fuzz", "--out", "file"}, {"cannot write file"});
  EXPECT_FALSE(std::filesystem::exists(folder / "lockstep-out"));
}

TEST_F(BadInput, JsonStillGivesOneObject) {
  for (const Arguments &arguments :
       {Arguments{"run", "\xff.lir", "--json"}, Arguments{"fuzz", "--json", "-e", "nonesuch"}}) {
    const Ended ended = lockstep(arguments);
    EXPECT_EQ(ended.status, 2);
    EXPECT_EQ(ended.json().getArray("errors")->size(), 1U);
  }
}

TEST_F(BadInput, ReplayGoesOnAfterABadFile) {
  folder.write("a.lir", "nonsense");
  folder.write("b.lir", caseWith("sub"));
  const Ended ended = lockstep({"replay", ".", "-e", "native", "--json", "--junit", "j"});
  EXPECT_EQ(ended.status, 2);
  EXPECT_EQ(ended.engineNumber("native", "ran"), 1);
  EXPECT_THAT(folder.read("j"), HasSubstr(R"(errors="1")"));
}

TEST_F(BadInput, ANamedEngineThatCanRunNothing) {
  const std::string engine = "faulty:unsupported=ret";
  const Ended ended = lockstep({"fuzz", "--programs", "3", "-e", "native", "-e", engine, "--json"});
  EXPECT_EQ(ended.status, 2);
  EXPECT_EQ(ended.engineNumber(engine, "unsupported"), ended.engineNumber("native", "ran"));
  EXPECT_THAT(ended.err, HasSubstr("could run nothing: cannot do ret"));
}

} // namespace
} // namespace lockstep::fuzz
