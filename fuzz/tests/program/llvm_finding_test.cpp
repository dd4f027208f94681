#include "fuzz/tests/support/program_test_base.h"
#include "oracle/tests/support/optional_tools.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/Config/llvm-config.h>

namespace lockstep::fuzz {
namespace {

using testing::HasSubstr;
using testing::Not;

class LlvmFinding : public ProgramTest {
protected:
  /// The folder of the one finding of reducing `case.ll`.
  std::string reduceOn(const std::string &engine, const std::string &blame) {
    const Ended ended = lockstep({"reduce", "case.ll", "-e", engine, "--out", "out", "--json"});
    EXPECT_EQ(ended.status, 1) << ended.err;
    const std::vector<ListedFinding> findings = ended.findings();
    EXPECT_EQ(findings.size(), 1);
    EXPECT_EQ(findings.at(0).kind, "wrong-code");
    EXPECT_THAT(findings.at(0).blame, HasSubstr(blame));
    return findings.at(0).dir;
  }

  int runScriptWith(const std::string &finding, unsigned release) {
    return folder.run(fmt::format("OPT=opt-{0} LLC=llc-{0} {1}/repro.sh", release, finding));
  }
};

/// LLVM 14 says that the result is never null. Only a later pass acts on that.
TEST_F(LlvmFinding, AFalsePromiseIsBlamedOnThePassThatMadeIt) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  folder.write("case.ll", R"(; A comment of the user's.
@input = global i64 4096
@noise = global i64 0
declare void @use(i64)
define ptr @moved(i64 %n, i64 %by) noinline {
  %odd = or i64 %n, 1
  %base = inttoptr i64 %odd to ptr
  %q = getelementptr i8, ptr %base, i64 %by
  ret ptr %q
}
define i1 @main() {
  %n = load volatile i64, ptr @input
  %square = mul nsw i64 %n, %n
  store i64 %square, ptr @noise
  call void @use(i64 %square)
  %by = sub i64 -1, %n
  %q = call ptr @moved(i64 %n, i64 %by)
  %r = icmp eq ptr %q, null
  ret i1 %r
})");
  const std::string finding = reduceOn("llvm-14:O2", "FunctionAttrs");
  const std::string reduced = folder.read(finding + "/case.ll");
  EXPECT_THAT(reduced, HasSubstr("getelementptr"));
  EXPECT_THAT(reduced, Not(HasSubstr("@use")));
  EXPECT_THAT(reduced, Not(HasSubstr("@noise")));
  EXPECT_THAT(folder.read(finding + "/original.ll"), HasSubstr("; A comment of the user's."));
  EXPECT_THAT(folder.read(finding + "/pair.ll"),
              testing::AllOf(HasSubstr("@src("), HasSubstr("@tgt(")));
  EXPECT_THAT(folder.read(finding + "/report.md"), HasSubstr("lockstep run case.ll"));
  EXPECT_EQ(runScriptWith(finding, 14), 1) << folder.output();
  EXPECT_EQ(runScriptWith(finding, LLVM_VERSION_MAJOR), 0) << folder.output();

  const Ended known = lockstep({"replay", "case.ll", "-e", "llvm-14:O2", "--known", finding});
  EXPECT_EQ(known.status, 0) << known.out;
  const Ended merged = lockstep({"merge", "out", "--out", "merged", "--json"});
  EXPECT_EQ(folder.read(merged.findings().at(0).dir + "/case.ll"), reduced);
}

/// The compiler fails on a function that no run line calls.
TEST_F(LlvmFinding, ACrashIsReducedToTheFunctionThatCausesIt) {
  folder.write("case.ll", R"(; run: @fine(1)
define i32 @fine(i32 %x) { ret i32 %x }
define i32 @fatal(i32 %x) {
  %a = xor i32 %x, 77
  %b = udiv i32 %a, 12345
  ret i32 %b
})");
  folder.write("opt",
               fmt::format(R"(#!/bin/bash
for word; do
  [[ $word == *.ll ]] && grep -q 'udiv.*12345' "$word" && kill -ABRT $$
done
exec opt-{} "$@"
)",
                           LLVM_VERSION_MAJOR),
               true);
  folder.write("llc", fmt::format("#!/bin/sh\nexec llc-{} \"$@\"\n", LLVM_VERSION_MAJOR), true);
  const Ended ended =
      lockstep({"reduce", "case.ll", "--out", "out", "--json", "-e",
                fmt::format("llvm-{}:passes=dce,interpret,bin=.", LLVM_VERSION_MAJOR)});
  const ListedFinding finding = ended.findings().at(0);
  EXPECT_EQ(finding.kind, "compiler-crash");
  EXPECT_EQ(finding.instructions, 2);
  EXPECT_THAT(folder.read(finding.dir + "/case.ll"), HasSubstr("; run: @fatal("));
}

/// LLVM 14 keeps `inbounds` as it merges the two addresses, which machine code does not show.
TEST_F(LlvmFinding, AScriptShowsPoisonThatMachineCodeHides) {
  LOCKSTEP_SKIP_WITHOUT("llc-14");
  folder.write("case.ll", R"(; run: @f(@row, false, -997)
@row = global [8 x i8] zeroinitializer
define ptr @f(ptr %p, i1 %short, i64 %back) {
entry:
  br i1 %short, label %near, label %far
near:
  %a = getelementptr inbounds i8, ptr %p, i64 2
  br label %meet
far:
  %b = getelementptr i8, ptr %p, i64 1000
  br label %meet
meet:
  %either = phi ptr [ %a, %near ], [ %b, %far ]
  %r = getelementptr i8, ptr %either, i64 %back
  ret ptr %r
})");
  const std::string finding = reduceOn("llvm-14:passes=instcombine,interpret", "InstCombine");
  EXPECT_THAT(folder.read(finding + "/after.ll"), HasSubstr("getelementptr inbounds"));
  EXPECT_EQ(runScriptWith(finding, 14), 1) << folder.output();
  // Another build may name its values otherwise, and is no less wrong for that.
  folder.write("nameless-opt", "#!/bin/bash\nexec opt-14 -strip \"${@/-passes=/-}\"\n", true);
  EXPECT_EQ(folder.run(fmt::format("OPT=./nameless-opt {}/repro.sh", finding)), 1)
      << folder.output();
  EXPECT_THAT(folder.output(), HasSubstr("false promise"));
  folder.write("harmless-opt", R"(#!/bin/bash
exec opt-14 "${@/=instcombine/=verify}"
)",
               true);
  EXPECT_EQ(folder.run(fmt::format("OPT=./harmless-opt {}/repro.sh", finding)), 0)
      << folder.output();
}

} // namespace
} // namespace lockstep::fuzz
