#include "fuzz/tests/support/program_test_base.h"
#include "oracle/case/case_file.h"
#include "oracle/machine/coverage/corpus_entry.h"

#include <gmock/gmock.h>

#include <csignal>

namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::SizeIs;

class Merge : public ProgramTest {
protected:
  /// Runs its share of `cases/`, and of ten generated cases, in which the fault cannot show.
  Ended shard(const std::string &share, const std::string &out) {
    return lockstep({"fuzz", "-e", "faulty:ashr", "-g", "kaleidoscope", "--corpus", "cases",
                     "--seed", "1", "--programs", "10", "--shard", share, "-j", "1", "--out", out,
                     "--json"});
  }

  Ended merge(Arguments folders, const std::string &out = "all") {
    folders.insert(folders.begin(), {"merge", "--json", "--out", out});
    return lockstep(folders);
  }

  void writeFailingCases() {
    for (const std::string name : {"a", "b", "c"}) {
      folder.write("cases/" + name + ".lir", caseWith("ashr"));
    }
  }

  void replaceIn(const std::string &file, const std::string &from, const std::string &to) {
    std::string text = folder.read(file);
    for (size_t at = text.find(from); at != std::string::npos;
         at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
    folder.write(file, text);
  }

  std::string recordOf(const std::string &out) { return filesUnder(out + "/runs").begin()->first; }
};

TEST_F(Merge, ShardsComeToWhatOneRunDoes) {
  writeFailingCases();
  const Ended whole = shard("1/1", "whole");
  shard("1/2", "one");
  shard("2/2", "two");
  const Ended merged = merge({"one", "two"});
  EXPECT_EQ(merged.status, 1);
  EXPECT_EQ(merged.err, "");
  EXPECT_EQ(merged.number("programs"), 13);
  EXPECT_EQ(merged.number("instructions"), whole.number("instructions"));
  EXPECT_EQ(merged.engineNumber("faulty:ashr", "ran"), whole.engineNumber("faulty:ashr", "ran"));
  EXPECT_EQ(merged.findingIds(), whole.findingIds());

  const ListedFinding finding = merged.findings().at(0);
  EXPECT_EQ(finding.count, whole.findings().at(0).count);
  EXPECT_EQ(finding.dir, "all/findings/" + finding.id);
  EXPECT_EQ(parseObject(folder.read(finding.dir + "/finding.json")).getInteger("count"),
            finding.count);
  EXPECT_EQ(lockstep({"run", finding.dir + "/case.lir", "-e", "faulty:ashr"}).status, 1);
}

TEST_F(Merge, CountsNothingTwiceHoweverItIsRepeated) {
  writeFailingCases();
  shard("1/2", "one");
  shard("2/2", "two");
  const auto shardBefore = filesUnder("one");
  merge({"two"});
  const Ended first = merge({"one"});
  const auto files = filesUnder("all");
  for (const Arguments &again : {Arguments{"one", "two"}, {"two", "two", "./all/"}, {"all"}}) {
    EXPECT_EQ(merge(again).out, first.out);
    EXPECT_EQ(filesUnder("all"), files);
  }
  const Ended ofMerged = merge({"all", "one"}, "more");
  EXPECT_EQ(ofMerged.number("programs"), 13);
  EXPECT_EQ(ofMerged.findings().at(0).count, first.findings().at(0).count);
  EXPECT_EQ(filesUnder("one"), shardBefore);
}

TEST_F(Merge, CountsABugWithAnOpAroundItTowardsTheSimplerOne) {
  writeFailingCases();
  const ListedFinding simple = shard("1/2", "one").findings().at(0);
  const ListedFinding other = shard("2/2", "two").findings().at(0);
  // As if the second shard's reduction had been left with a `mul`.
  const std::string dir = "two/findings/wrong-code-000000000000";
  fs::rename(folder / other.dir, folder / dir);
  replaceIn(recordOf("two"), other.id, "wrong-code-000000000000");
  folder.write(dir + "/case.lir",
               folder.read(dir + "/case.lir") +
                   "define i32 @g(i32 %x) {\n  %y = mul i32 %x, %x\n  ret i32 %y\n}\n");

  EXPECT_THAT(merge({"two"}).findingIds(), ElementsAre("wrong-code-000000000000"));
  for (const std::string from : {"one", "two"}) {
    const Ended merged = merge({from});
    ASSERT_THAT(merged.findingIds(), ElementsAre(simple.id));
    EXPECT_EQ(merged.findings().at(0).count, simple.count + other.count);
    EXPECT_THAT(filesUnder("all/findings/wrong-code-000000000000"), IsEmpty());
    EXPECT_THAT(folder.read("all/duplicates/wrong-code-000000000000/case.lir"), HasSubstr("mul"));
  }
}

TEST_F(Merge, KeepsTheSmallerCaseOfAFinding) {
  writeFailingCases();
  const ListedFinding larger = shard("1/2", "one").findings().at(0);
  shard("2/2", "two");
  folder.write(larger.dir + "/case.lir", caseWith("ashr"));
  EXPECT_EQ(merge({"one"}).findings().at(0).instructions, 6);
  EXPECT_EQ(merge({"two"}).findings().at(0).instructions, 2);
  EXPECT_EQ(merge({"one"}).findings().at(0).instructions, 2);
}

TEST_F(Merge, AShardThatWasKilledCountsAsFarAsItGot) {
  folder.write("cases/a.lir", caseWith("mul"));
  const int64_t programs = shard("1/3", "one").number("programs");
  const pid_t doomed = start({"fuzz", "-e", "unruly:block", "--corpus", "cases", "--hang-after",
                              "1m", "-j", "1", "--shard=2/3", "--out", "two"});
  ASSERT_TRUE(oracle::eventually([&] { return !filesUnder("two/runs").empty(); }));
  kill(doomed, SIGKILL);
  finish(doomed);
  folder.write("two/unreduced/1234/original.lir", caseWith("ashr"));

  const Ended merged = merge({"one", "two"});
  EXPECT_EQ(merged.status, 0);
  EXPECT_GE(merged.number("programs"), programs);
  EXPECT_EQ(merged.json().getBoolean("interrupted"), true);
  EXPECT_THAT(merged.err,
              AllOf(HasSubstr("1 of 3 shards left no record"), HasSubstr("(shard 2/3) died")));
  EXPECT_EQ(folder.read("all/unreduced/1234/original.lir"), caseWith("ashr"));
}

TEST_F(Merge, ARunThatWentOnReplacesItsEarlierRecord) {
  writeFailingCases();
  shard("1/1", "late");
  fs::copy(folder / "late", folder / "early", fs::copy_options::recursive);
  replaceIn(recordOf("early"), "\"finished\": true", "\"finished\": false");
  replaceIn(recordOf("early"), "\"programs\": 13", "\"programs\": 5");
  EXPECT_EQ(merge({"early"}).number("programs"), 5);
  EXPECT_EQ(merge({"late"}).number("programs"), 13);
  EXPECT_EQ(merge({"early"}).number("programs"), 13);
}

TEST_F(Merge, PassesOverDamageAndRefusesWhatIsNewer) {
  writeFailingCases();
  const ListedFinding finding = shard("1/2", "one").findings().at(0);
  const Ended intact = shard("2/2", "two");
  folder.write(recordOf("one"), "{\"format\": 1, \"summ");
  folder.write(finding.dir + "/finding.json", "[]");
  const Ended merged = merge({"one", "two"});
  EXPECT_EQ(merged.number("programs"), intact.number("programs"));
  EXPECT_THAT(merged.findings(), SizeIs(1));
  EXPECT_THAT(merged.err,
              AllOf(HasSubstr("passed over one/runs/"), HasSubstr("passed over " + finding.dir)));

  folder.write(recordOf("one"), R"({"format": 2})");
  const Ended newer = merge({"two", "one"}, "other");
  EXPECT_EQ(newer.status, 2);
  EXPECT_THAT(newer.err, HasSubstr("format 2 is of a newer Lockstep"));
  EXPECT_EQ(merge({"cases", "nowhere"}, "other").status, 2);
  EXPECT_FALSE(fs::exists(folder / "other"));
}

TEST_F(Merge, JoinsScorecardsByEngine) {
  lockstep({"conform", "-e", "native", "--op", "ashr", "--type", "i32", "--out", "one"});
  lockstep({"conform", "-e", "faulty:ashr", "--op", "ashr", "--type", "i32", "--out", "two"});
  merge({"one"});
  EXPECT_EQ(folder.read("all/scorecard.json"), folder.read("one/scorecard.json"));
  merge({"two"});
  EXPECT_THAT(folder.read("all/scorecard.json"),
              AllOf(HasSubstr("\"native\""), HasSubstr("\"faulty:ashr\""), HasSubstr("\"fail\"")));
}

TEST_F(Merge, MinimisesTheCorpus) {
  const auto entry = [](std::string_view op, const std::vector<uint32_t> &blocks) {
    return oracle::CorpusEntry{caseWith(op), {{"build", blocks}}}.format();
  };
  fs::create_directories(folder / "one/runs");
  fs::create_directories(folder / "two/runs");
  folder.write("all/corpus/mine.lir", caseWith("xor"));
  folder.write("all/corpus/outdone.lir", entry("ashr", {1, 3}));
  folder.write("one/corpus/a.lir", entry("mul", {1, 2}));
  folder.write("one/corpus/b.lir", caseWith("xor"));
  folder.write("two/corpus/a.lir", entry("shl", {3}));
  folder.write("two/corpus/b.lir", entry("lshr", {2, 3}));
  EXPECT_THAT(lockstep({"merge", "one", "two", "--out", "all"}).out,
              HasSubstr("kept 3 of 5 cases"));
  const auto files = filesUnder("all/corpus");
  EXPECT_THAT(files, testing::UnorderedElementsAre(Pair("all/corpus/mine.lir", caseWith("xor")),
                                                   Pair(testing::_, entry("mul", {1, 2})),
                                                   Pair(testing::_, entry("shl", {3}))));
  merge({"two", "one"});
  EXPECT_EQ(filesUnder("all/corpus"), files);
}

} // namespace
} // namespace lockstep::fuzz
