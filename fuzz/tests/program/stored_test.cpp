#include "fuzz/tests/support/program_test_base.h"

#include <gmock/gmock.h>

// `fuzz/tests/stored/VERSION/` holds what that release wrote, and what a user wrote for it.
namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

using testing::AllOf;
using testing::Each;
using testing::Field;
using testing::HasSubstr;
using testing::SizeIs;

class StoredByRelease : public ProgramTest, public testing::WithParamInterface<std::string> {
protected:
  void SetUp() override {
    fs::copy("fuzz/tests/stored/" + GetParam(), folder.path(), fs::copy_options::recursive);
  }
};

TEST_P(StoredByRelease, FindingsStillFailWithTheirEngineFile) {
  const Ended ended = lockstep({"replay", "campaign/findings", "-e", "buggy.toml", "--json"});
  EXPECT_EQ(ended.status, 1) << ended.err;
  EXPECT_THAT(ended.findings(), SizeIs(2));
}

TEST_P(StoredByRelease, CopiedFoldersAndWrittenCasesAreKnown) {
  for (const std::string known : {"campaign/findings", "known"}) {
    const Ended ended =
        lockstep({"replay", "cases", "-e", "buggy.toml", "--known", known, "--json"});
    EXPECT_EQ(ended.status, 0) << known << ended.out << ended.err;
    EXPECT_THAT(ended.findings(), AllOf(SizeIs(2), Each(Field(&ListedFinding::known, true))));
  }
}

TEST_P(StoredByRelease, ACampaignMergesWholeAndUnchanged) {
  const auto before = filesUnder("campaign");
  const Ended merged = lockstep({"merge", "campaign", "--out", "merged", "--json"});
  EXPECT_EQ(merged.status, 1);
  EXPECT_EQ(merged.err, "");
  EXPECT_THAT(merged.findings(), SizeIs(2));
  EXPECT_EQ(filesUnder("campaign"), before);
  for (const auto &[path, contents] : before) {
    const std::string copy = folder.read("merged" / fs::path(path).lexically_relative("campaign"));
    if (!path.ends_with("finding.json")) {
      EXPECT_EQ(copy, contents) << path;
      continue;
    }
    const llvm::json::Object now = parseObject(copy);
    for (const auto &[name, value] : parseObject(contents)) {
      EXPECT_TRUE(now.get(name) != nullptr && *now.get(name) == value) << name.str();
    }
  }
  EXPECT_THAT(lockstep({"report", "campaign", "--format", "markdown"}).out,
              AllOf(HasSubstr("2 new findings"), HasSubstr("### Conformance"),
                    HasSubstr("### Benchmarks")));
}

TEST_P(StoredByRelease, AScorecardIsStillExpected) {
  const auto statusOf = [&](const std::string &engine) {
    return lockstep({"conform", "-e", engine, "--op", "mul", "--type", "i32", "--expect",
                     "campaign/scorecard.json"})
        .status;
  };
  EXPECT_EQ(statusOf("native"), 0);
  EXPECT_EQ(statusOf("faulty:unsupported"), 1);
}

TEST_P(StoredByRelease, ABaselineIsStillComparedWith) {
  const Ended ended = lockstep({"bench", "cases/xor.lir", "-e", "native", "-e", "native:O0",
                                "--rounds", "3", "--baseline", "campaign/bench.json"});
  EXPECT_THAT(ended.out, HasSubstr("Compared 1 program with the baseline")) << ended.err;
}

INSTANTIATE_TEST_SUITE_P(Each, StoredByRelease, testing::Values("0.1"));

} // namespace
} // namespace lockstep::fuzz
