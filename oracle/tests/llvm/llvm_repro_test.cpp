#include "oracle/engines/llvm/llvm_repro.h"
#include "oracle/engines/registry.h"
#include "oracle/tests/support/cases.h"
#include "oracle/tests/support/scratch_folder.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace lockstep::oracle {
namespace {

using testing::HasSubstr;
using testing::Not;
using Kind = Failure::Kind;

/// A stated outcome that is not the real one looks to the script just as wrong code does.
Case caseStating(std::string_view outcome) {
  return caseOf(fmt::format(R"(; run: @f(65) == {}
declare i32 @putchar(i32)
declare i64 @lockstep.exit(i32, ptr, i64)
define i32 @f(i32 %x) {{
entry:
  %printed = call i32 @putchar(i32 %x)
  %answer = exitcall ptr @lockstep.exit, i32 %x, exit 2
  %six = mul i32 2, 3
  ret i32 %six
}})",
                            outcome));
}

class LlvmRepro : public testing::Test {
protected:
  void save(const std::vector<ReproFile> &files) {
    for (const ReproFile &file : files) {
      folder.write(file.name, file.contents, file.executable);
    }
  }
  void save(std::string_view spec, const ReproRequest &request) {
    save(EngineRegistry::builtIn().create(spec).value()->reproduce(request));
  }
  /// From another folder, as `git bisect run` would.
  int runScript(std::string_view environment = "") {
    return folder.run(fmt::format(R"(here=$PWD; cd /; {} "$here/repro.sh")", environment));
  }
  /// Runs the script with a stand-in for one tool.
  int runWith(std::string_view tool, std::string_view script) {
    folder.write("tool", fmt::format("#!/bin/sh\n{}\n", script), true);
    return runScript(fmt::format(R"({}="$here/tool" CPU_SECONDS=1)", tool));
  }
  std::string script() const { return contentsOf(folder.path() / "repro.sh"); }

  const Case right = caseStating(R"(6, output "A", exit 2 (i32 65))");
  ScratchFolder folder;
};

TEST_F(LlvmRepro, TellsRightFromWrongInEachPartOfTheOutcome) {
  save("llvm", {.subject = right, .step = "instcombine"});
  EXPECT_EQ(runScript(), 0) << folder.output();
  for (const std::string_view wrong : {"7", R"(6, output "B")", "6, exit 2 (i32 66)"}) {
    save("llvm:O0", {.subject = caseStating(wrong)});
    EXPECT_EQ(runScript(), 1) << wrong << folder.output();
  }
}

TEST_F(LlvmRepro, RunsTheOptimiserOnlyIfAPassIsBlamed) {
  save("llvm:O3,isel=global,attr=+sse3", {.subject = right});
  EXPECT_THAT(script(), Not(HasSubstr("OPT")));
  EXPECT_THAT(script(), HasSubstr("-mattr=+sse3 -O3 -relocation-model=pic -global-isel"));
  save("llvm:passes=[instcombine,gvn]", {.subject = right, .step = "gvn"});
  EXPECT_THAT(script(), HasSubstr("'-passes=instcombine<no-verify-fixpoint>,gvn'"));
  EXPECT_EQ(runScript(), 0) << folder.output();
}

TEST_F(LlvmRepro, GivesABlamedPassWhatTheFolderGaveIt) {
  const auto programFor = [&](std::string_view spec, std::string_view step) {
    save(spec, {.subject = right, .step = std::string(step)});
    return contentsOf(folder.path() / "repro.ll");
  };
  constexpr std::string_view kUnfolded = "mul i32 2, 3";
  EXPECT_THAT(programFor("llvm:O2", "instcombine"), Not(HasSubstr(kUnfolded)));
  EXPECT_THAT(programFor("llvm:O2,folder=none", "instcombine"), HasSubstr(kUnfolded));
  EXPECT_THAT(programFor("llvm:O2", ""), HasSubstr(kUnfolded));
}

TEST_F(LlvmRepro, CountsOnlyTheRecordedFailure) {
  constexpr std::string_view kCrash = "kill -SEGV $$";
  save("llvm:O0", {.subject = right, .failure = Failure{Kind::CompilerCrash}});
  EXPECT_EQ(runScript(), 0);
  EXPECT_EQ(runWith("LLC", kCrash), 1);
  EXPECT_EQ(runWith("LLC", "echo 'LLVM ERROR: Cannot select' >&2; exit 1"), 1);
  EXPECT_EQ(runWith("LLC", "echo 'unknown option' >&2; exit 1"), 125);
  EXPECT_EQ(runScript("LLC=/not/there"), 125);
  save("llvm:O0", {.subject = right});
  EXPECT_EQ(runWith("LLC", kCrash), 125);
  save("llvm:O0", {.subject = right, .failure = Failure{Kind::CompilerHang}});
  EXPECT_EQ(runWith("LLC", "while :; do :; done"), 1);
}

TEST_F(LlvmRepro, ShowsACrashOfTheCode) {
  const Case crashing = caseOf(R"(; run: @f(null)
define void @f(ptr %p) {
entry:
  store i8 0, ptr %p
  ret
})");
  save("llvm:O0", {.subject = crashing, .failure = Failure{Kind::RunCrash}});
  EXPECT_EQ(runScript(), 1) << folder.output();
  save("llvm:O0", {.subject = crashing, .failure = Failure{Kind::RunHang}});
  EXPECT_EQ(runScript(), 125) << folder.output();
}

TEST_F(LlvmRepro, ReplaysTheFolderWithAProgramOfItsOwn) {
  save("llvm:folder=simplify", {.subject = right, .step = stepOf(LlvmFolder::Simplify)});
  EXPECT_EQ(runScript("CXX=clang++-22"), 0) << folder.output();
  EXPECT_THAT(folder.output(), HasSubstr("mul i32 2, 3\n    folds to i32 6"));
}

TEST_F(LlvmRepro, KeepsUsersTextAsText) {
  const std::string name = "it's $(touch planted) `touch planted` }\"";
  std::filesystem::create_directory(folder.path() / name);
  folder.write(name + "/llc", "#!/bin/sh\nprintf '%s\\n' \"$@\"; exit 1\n", true);
  save(reproduceWithLlvm({.subject = right}, {.cpu = name}, {22, folder.path() / name}));
  EXPECT_EQ(folder.run("./repro.sh"), 125);
  EXPECT_THAT(folder.output(), HasSubstr("-mcpu=" + name + "\n"));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "planted"));
}

} // namespace
} // namespace lockstep::oracle
