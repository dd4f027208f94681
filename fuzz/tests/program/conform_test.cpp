#include "fuzz/tests/support/program_test_base.h"

#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

namespace lockstep::fuzz {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

class Conform : public ProgramTest {
protected:
  /// Three ops on i32, which share a batch.
  Ended sweep(const std::string &engine, const Arguments &more = {}) {
    Arguments arguments = {"conform", "-e",  engine, "-j",   "1",      "--op", "and",
                           "--op",    "mul", "--op", "ashr", "--type", "i32"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return lockstep(arguments);
  }
};

TEST_F(Conform, PassesOurBackendOnATypeOfEachKind) {
  const Ended ended = lockstep({"conform", "-e", "native", "-e", "native:O0", "--json", "--type",
                                "i65", "--type", "f16", "--type", "<3 x i5>", "--type", "ptr"});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(ended.findings(), IsEmpty());
  for (const char *engine : {"native", "native:O0"}) {
    EXPECT_GT(ended.engineNumber(engine, "ran"), 1000);
    EXPECT_EQ(ended.engineNumber(engine, "ran") + ended.number("discarded"),
              ended.number("programs"));
  }
}

TEST_F(Conform, MarksAWrongOpAndReducesFewOfItsCells) {
  const Ended text = sweep("faulty:ashr", {"--type", "i64", "--junit", "results.xml"});
  EXPECT_EQ(text.status, 1);
  EXPECT_THAT(text.out, ContainsRegex("i32 i64\nmul +ok +ok\nand +ok +ok\nashr +X +X\n"));
  EXPECT_THAT(folder.read("results.xml"), ContainsRegex("ashr i64 xc\"[^>]*>[ \n]*<failure"));

  const Ended json = sweep("faulty:ashr", {"--type", "i64", "--json"});
  ASSERT_THAT(json.findings(), ElementsAre(Field(&ListedFinding::blame, "ashr")));
  EXPECT_EQ(json.findings().front().instructions, 2);
  EXPECT_LE(json.findings().front().count, 4);
}

TEST_F(Conform, LosesNoOtherCellToACrashOrARefusal) {
  for (const std::string fault : {"compiler-crash", "run-crash", "unsupported"}) {
    const Ended ended = sweep("faulty:ashr," + fault);
    const std::string sign = fault == "unsupported" ? "U" : "X";
    EXPECT_THAT(ended.out, ContainsRegex("mul +" + sign + "\nand +ok\nashr +X\n")) << fault;
    EXPECT_EQ(ended.status, 1);
  }
}

TEST_F(Conform, PassesOnAKnownFinding) {
  const std::string finding = sweep("faulty:ashr", {"--json"}).findings().at(0).dir;
  const Ended ended = sweep("faulty:ashr", {"--known", finding + "/..", "--out", "again"});
  EXPECT_EQ(ended.status, 0) << ended.out << ended.err;
  EXPECT_THAT(ended.out, ContainsRegex("ashr +X"));
}

TEST_F(Conform, FailsWhenAnExpectedCellBecomesUnsupported) {
  EXPECT_EQ(sweep("faulty:unsupported", {"--out", "before"}).status, 0);
  EXPECT_EQ(sweep("native", {"--expect", "before/scorecard.json"}).status, 0);

  const std::string scorecard = "lockstep-out/scorecard.json";
  for (int run = 0; run < 2; ++run) {
    const Ended ended = sweep("faulty:unsupported", {"--expect", scorecard});
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.out, HasSubstr("No longer supported"));
    EXPECT_THAT(ended.out, HasSubstr("mul i32 xx"));
  }
  folder.write("saved.json", "\xEF\xBB\xBF" + folder.read(scorecard) + "\r\n");
  EXPECT_EQ(sweep("faulty:unsupported", {"--expect", "saved.json"}).status, 1);
}

TEST_F(Conform, NamesBadInput) {
  folder.write("text.json", "{\n oops");
  folder.write("later.json", R"({"format": 2})");
  folder.write("other.json", R"({"format": 1, "scorecard": {"gcc": {}, "tcc": {}}})");
  const std::vector<std::pair<Arguments, std::string>> mistakes = {
      {{"--op", "umul.high"}, "'umul.high' is not an op"},
      {{"--type", "i129"}, "'i129' is not a type"},
      {{"--type", "i32 i32"}, "is not a type"},
      {{"--op", "fadd", "--type", "i8"}, "none of these ops"},
      {{"--expect", "absent.json"}, "absent.json"},
      {{"--expect", "text.json"}, "line 2"},
      {{"--expect", "later.json"}, "format 2"},
      {{"--expect", "other.json"}, "none of this run's engines"}};
  for (auto [arguments, message] : mistakes) {
    arguments.insert(arguments.begin(), {"conform", "-e", "native"});
    const Ended ended = lockstep(arguments);
    EXPECT_EQ(ended.status, 2) << message;
    EXPECT_THAT(ended.err, HasSubstr(message));
  }
}

} // namespace
} // namespace lockstep::fuzz
