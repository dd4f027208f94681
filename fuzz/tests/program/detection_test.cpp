#include "fuzz/tests/support/program_test_base.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <csignal>
#include <set>

namespace lockstep::fuzz {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Detection : public ProgramTest {
protected:
  Ended fuzz(Arguments arguments) {
    arguments.insert(arguments.begin(), {"fuzz", "--seed", "1", "--json"});
    return lockstep(arguments);
  }

  /// Fuzzes by time, as people do, until each of the faults has been blamed.
  Ended fuzzUntilBlamed(const std::set<std::string> &faults, Arguments arguments = {}) {
    const std::string engine = fmt::format("faulty:{}", fmt::join(faults, ","));
    arguments.insert(arguments.begin(), {"fuzz", "--seed", "1", "--json", "-j", "1", "--time", "1h",
                                         "-e", engine, "--out", engine});
    const pid_t process = start(arguments);
    EXPECT_TRUE(oracle::eventually([&] {
      const auto records = filesUnder(engine + "/runs");
      return !records.empty() && std::ranges::all_of(faults, [&](const std::string &fault) {
        return records.begin()->second.contains(R"("blame": ")" + fault);
      });
    }));
    kill(process, SIGINT);
    return finish(process);
  }
};

TEST_F(Detection, FindsWrongCodeAndBlamesItsStep) {
  for (const auto &[fault, op] : std::map<std::string, std::string>{
           {"fold", "add"}, {"overflow", "sadd.overflow"}, {"nand", "atomicrmw nand"}}) {
    SCOPED_TRACE(fault);
    const Ended ended = fuzzUntilBlamed({fault});
    EXPECT_EQ(ended.status, 1);
    const auto isWrongCode = [](const ListedFinding &each) { return each.kind == "wrong-code"; };
    const std::vector<ListedFinding> findings = ended.findings();
    const auto finding = std::ranges::find_if(findings, isWrongCode);
    ASSERT_NE(finding, findings.end());
    EXPECT_EQ(finding->blame, fault);
    EXPECT_THAT(folder.read(finding->dir + "/case.lir"), HasSubstr(op));
  }
}

TEST_F(Detection, NamesCrashesAndHangsAndGoesOn) {
  folder.write("cases/a.lir", "; run: @f()\ndefine void @f() {\n  fence seq_cst\n  ret\n}\n");
  folder.write("cases/b.lir", caseWith("sub"));
  for (const std::string kind : {"compiler-crash", "compiler-hang", "run-crash", "run-hang"}) {
    SCOPED_TRACE(kind);
    const std::string engine = "faulty:" + kind + "=fence";
    const Ended ended =
        lockstep({"replay", "cases", "-e", engine, "-e", "native", "-j", "1", "--hang-after",
                  kind.ends_with("hang") ? "150ms" : "1m", "--json"});
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.findings(), ElementsAre(AllOf(Field(&ListedFinding::kind, kind),
                                                    Field(&ListedFinding::engine, engine))));
    EXPECT_EQ(ended.engineNumber(engine, "ran"), 2);
    EXPECT_EQ(ended.engineNumber("native", "ran"), 2);
  }
}

TEST_F(Detection, ADyingCompilersWordsGoToTheReportOnly) {
  folder.write("a.lir", caseWith("mul"));
  const Ended ended = lockstep({"reduce", "a.lir", "-e", "unruly:abort", "--json"});
  EXPECT_THAT(ended.err, Not(HasSubstr("no rule for mul")));
  EXPECT_THAT(folder.read(ended.findings().at(0).dir + "/report.md"), HasSubstr("no rule for mul"));
}

TEST_F(Detection, ReportsFiveFaultsWithinTenFindings) {
  const std::set<std::string> faults{"icmp-slt", "icmp-ugt", "ashr", "sub-swap", "overflow"};
  // These make no loop for a wrong comparison to keep going, which would take long to reduce.
  const Ended ended = fuzzUntilBlamed(faults, {"-g", "fold", "-g", "overflow"});
  EXPECT_EQ(ended.status, 1);
  std::set<std::string> blamed;
  for (const ListedFinding &finding : ended.findings()) {
    blamed.insert(finding.blame);
  }
  EXPECT_EQ(blamed, faults);
  EXPECT_LE(ended.findings().size(), 10U);
}

TEST_F(Detection, FindingsDoNotDependOnJobsOrEarlierRuns) {
  const Arguments common{"-e", "faulty:ashr,smin,codegen", "-g", "fold", "--programs", "12", "-j"};
  const auto withJobs = [&](const std::string &jobs) {
    Arguments arguments = common;
    arguments.push_back(jobs);
    return fuzz(arguments);
  };
  const Ended one = withJobs("1");
  const Ended three = withJobs("3");
  EXPECT_THAT(one.findingIds(), Not(IsEmpty()));
  EXPECT_EQ(one.findingIds(), three.findingIds());
  EXPECT_EQ(one.number("instructions"), three.number("instructions"));
  EXPECT_EQ(three.status, 1);
}

TEST_F(Detection, ShardsDivideThePrograms) {
  int64_t programs = 0;
  int64_t instructions = 0;
  for (const std::string shard : {"1/3", "2/3", "3/3"}) {
    const Ended ended = fuzz({"-e", "native", "--programs", "10", "--shard", shard});
    programs += ended.number("programs");
    instructions += ended.number("instructions");
  }
  EXPECT_EQ(programs, 10);
  EXPECT_EQ(instructions, fuzz({"-e", "native", "--programs", "10"}).number("instructions"));
  EXPECT_EQ(fuzz({"-e", "native", "--programs", "1", "--shard", "2/2"}).status, 0);
}

TEST_F(Detection, CountsABugOnceAndKeepsItsFolderWhole) {
  for (const std::string name : {"a", "b", "c"}) {
    folder.write("cases/" + name + ".lir", caseWith("ashr"));
  }
  const Ended ended = fuzz({"-e", "unruly:script=1,base=[faulty:ashr]", "--corpus", "cases",
                            "--programs", "1", "-g", "atomic"});
  const ListedFinding finding = ended.findings().at(0);
  EXPECT_EQ(ended.findings().size(), 1U);
  EXPECT_GE(finding.count, 3);
  EXPECT_THAT(folder.read(finding.dir + "/original.lir"), HasSubstr("or i32"));
  EXPECT_THAT(folder.read(finding.dir + "/case.lir"),
              AllOf(HasSubstr("=="), Not(HasSubstr("or i"))));
  EXPECT_THAT(folder.read(finding.dir + "/report.md"),
              AllOf(HasSubstr("expected: "), HasSubstr("got: "),
                    HasSubstr("| `native:O0` | right |"),
                    HasSubstr("-e 'unruly:script=1,base=[faulty:ashr]'"),
                    HasSubstr("it showed the failure")));
  const llvm::json::Object record = parseObject(folder.read(finding.dir + "/finding.json"));
  EXPECT_EQ(record.getInteger("format"), 1);
  EXPECT_EQ(record.getInteger("count"), finding.count);
  EXPECT_EQ(record.getInteger("repro_status"), 1);
  EXPECT_THAT(filesUnder("lockstep-out/unreduced"), IsEmpty());
}

TEST_F(Detection, SaysWhenTheScriptDoesNotShowTheFailure) {
  folder.write("a.lir", caseWith("ashr"));
  const Ended ended =
      lockstep({"reduce", "a.lir", "-e", "unruly:script=0,base=[faulty:ashr]", "--json"});
  EXPECT_THAT(folder.read(ended.findings().at(0).dir + "/report.md"), HasSubstr("did NOT show"));
}

TEST_F(Detection, TwoFamiliesThatAgreeMakeTheReferenceSuspect) {
  folder.write("a.lir", caseWith("ashr"));
  const Ended ended =
      lockstep({"replay", "a.lir", "-e", "faulty:ashr,family=one", "-e", "faulty:ashr,family=two",
                "-e", "native", "--fail-on", "native", "--json"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.findings(), Contains(AllOf(Field(&ListedFinding::kind, "reference-suspect"),
                                               Field(&ListedFinding::instructions, 2))));
}

TEST_F(Detection, TriesPairsOnCasesThatHaveCallees) {
  folder.write("a.lir", "; callees: @f\n; run: @g(1)\n" + caseWith("sub") +
                            "define i32 @g(i32 %x) {\nentry:\n"
                            "  %y = call i32 @f(i32 %x, i32 2)\n  ret i32 %y\n}\n");
  EXPECT_THAT(lockstep({"run", "a.lir", "-e", "native", "-e", "llvm:O0"}).out,
              AllOf(HasSubstr("native+llvm:O0: ok"), HasSubstr("llvm:O0+native: ok")));
  // What one engine gets wrong alone is not reported again for its pairs.
  EXPECT_THAT(
      lockstep({"run", "a.lir", "-e", "native", "-e", "faulty:sub-swap", "--json"}).findings(),
      AllOf(Not(IsEmpty()), Each(Field(&ListedFinding::engine, "faulty:sub-swap"))));
}

} // namespace
} // namespace lockstep::fuzz
