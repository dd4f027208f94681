#include "fuzz/campaign/campaign.h"
#include "fuzz/tests/support/program_test_base.h"
#include "fuzz/text/quoting.h"
#include "fuzz/text/table.h"
#include "fuzz/triage/ledger.h"
#include "oracle/case/case_file.h"
#include "oracle/tests/support/unruly_engines.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <malloc.h>

#include <csignal>

namespace lockstep::fuzz {
namespace {

using testing::HasSubstr;

/// Without end, a case with `op`. Steering is its note, and makes it a case with `add`.
class SameCaseSource final : public oracle::CaseSource {
public:
  explicit SameCaseSource(std::string_view op) : op_(op) {}

  std::optional<uint64_t> size() const override { return std::nullopt; }
  std::string nameOf(uint64_t /*position*/) const override { return op_; }
  Result<oracle::SourcedCase> make(uint64_t /*position*/,
                                   std::string_view steering) const override {
    oracle::Case subject = oracle::parseCase(caseWith(steering.empty() ? op_ : "add")).value();
    oracle::Answers answers = oracle::answer(subject).value();
    return oracle::SourcedCase{std::move(subject), std::move(answers), std::string(steering)};
  }

private:
  std::string op_;
};

/// Runs by time until `isDone` says so of a case.
Summary runUntil(const std::string &engine, std::string_view op,
                 const std::function<bool(const oracle::CheckedCase &)> &isDone) {
  CampaignOptions options{.engines = {engine}, .seconds = 120};
  options.observer = [&](const oracle::CheckedCase &checked, const auto &, auto &) {
    if (isDone(checked)) {
      std::raise(SIGTERM);
    }
  };
  Summary summary = runCampaign(oracle::unrulyRegistry(), SameCaseSource(op), options).value();
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  EXPECT_TRUE(summary.interrupted);
  return summary;
}

TEST(Campaign, SteersAwayFromAFrequentBugAndComesBackToIt) {
  std::string steering;
  const Summary summary = runUntil("faulty:ashr", "ashr", [&](const oracle::CheckedCase &checked) {
    steering = checked.note.empty() ? steering : checked.note;
    return !steering.empty() && checked.note.empty();
  });
  EXPECT_THAT(steering, HasSubstr("ashr"));
  ASSERT_EQ(summary.findings.size(), 1U);
  EXPECT_GT(summary.findings[0].count, 2U);
}

TEST(Campaign, MemoryDoesNotGrowWithTheCases) {
  // The most of many readings, as a batch in hand takes memory too.
  std::array<size_t, 2> most{};
  runUntil("faulty:unsupported", "mul", [&](const oracle::CheckedCase &checked) {
    if (checked.position >= 3000 && checked.position % 100 == 0) {
      size_t &reading = most.at(checked.position < 6000 ? 0 : 1);
      reading = std::max(reading, mallinfo2().uordblks + mallinfo2().hblkhd);
    }
    return checked.position >= 15000;
  });
  EXPECT_LT(most[1], most[0] + 500'000);
}

Finding findingWith(std::string_view instructions, uint64_t position) {
  const std::string text = fmt::format(
      "; run: @f(1)\ndefine i8 @f(i8 %x) {{\nentry:\n{}\n  ret i8 %z\n}}\n", instructions);
  Finding finding{.subject = oracle::parseCase(text).value(), .position = position};
  finding.signature = signatureOf(finding.subject, finding.disagreement, "codegen");
  finding.id = idFor(finding.signature);
  return finding;
}

TEST(Ledger, ReportsTheSameBugsInAnyOrder) {
  const std::vector<Finding> findings{
      findingWith("%z = udiv i8 %x, %x", 0),
      findingWith("%y = udiv i8 %x, %x\n%z = udiv i8 %y, %y", 1),
      findingWith("%y = udiv i8 %x, %x\n%z = ctpop i8 %y", 2),
      findingWith("%z = bitreverse i8 %x", 3),
  };
  std::array order{0, 1, 2, 3};
  do {
    Ledger ledger;
    for (const int index : order) {
      ledger.add(findings[index], index);
    }
    std::map<std::string, uint64_t> counts;
    for (const FindingRow &row : ledger.rows()) {
      counts[row.id] = row.count;
      EXPECT_EQ(row.instructions, 2U);
    }
    EXPECT_EQ(counts, (std::map<std::string, uint64_t>{{findings[0].id, 3}, {findings[3].id, 1}}));
  } while (std::ranges::next_permutation(order).found);
}

TEST(Ledger, SteersAroundOnlyTheBugsWhoseRepeatsAreCostly) {
  const Finding costly = findingWith("%z = udiv i8 %x, %x", 0);
  const Finding cheap = findingWith("%z = bitreverse i8 %x", 1);
  Ledger ledger;
  for (const Finding &finding : {costly, cheap, costly, cheap, cheap}) {
    ledger.add(finding, 0);
  }
  ledger.chargeRepeat(costly.id, 5);
  ledger.chargeRepeat(cheap.id, 0.1);
  const auto beyondASecond = [](double seconds) {
    return seconds > 1 ? std::optional(Berth::Narrow) : std::nullopt;
  };
  EXPECT_EQ(formatProfile(ledger.steering(beyondASecond)), "udiv:2-8");
}

TEST(Quoting, TextStaysText) {
  EXPECT_EQ(inlineCode("a|`b`\nc"), "`` a\\|`b` c ``");
  EXPECT_EQ(codeBlock("```\n# x"), "````\n```\n# x\n````\n");
  EXPECT_EQ(xmlText("<\x01\xff\xc3\xa9>"), "&lt;\\01\xef\xbf\xbd\xc3\xa9&gt;");
  EXPECT_EQ(xmlText("\xef\xbf\xbf\xef\xbf\xbe"), "\\uFFFF\\uFFFE");
}

TEST(Table, IsTextOrMarkdown) {
  Table table("<>", {{"name", "n", "more"}, {"a", "100", ""}});
  table.addNote("note\n");
  EXPECT_EQ(table.text(), "name    n  more\na     100\nnote\n");
  EXPECT_EQ(table.markdown(), "| name | n | more |\n|---|--:|--:|\n| a | 100 |  |\n");
}

TEST(ExitStatusOfRun, AFlakyFindingCountsIfItKeepsComing) {
  Summary summary{.programs = 9, .engines = {{.spec = "e", .ran = 9}}};
  summary.findings = {{.engine = "e", .flaky = true, .count = kFlakySightingsThatFail - 1}};
  EXPECT_EQ(judgeRun(summary, {}).status, kExitClean);
  ++summary.findings.front().count;
  EXPECT_EQ(judgeRun(summary, {}).status, kExitFinding);
}

TEST(ExitStatusOfRun, WhatIsUnreducedCountsForTheEnginesThatMayFailIt) {
  const Summary summary{
      .programs = 1,
      .engines = {{.spec = "one", .ran = 1, .unfinished = 1}, {.spec = "other", .ran = 1}},
      .unfinished = 1};
  EXPECT_EQ(judgeRun(summary, {.failOn = {"one"}}).status, kExitFinding);
  EXPECT_EQ(judgeRun(summary, {.failOn = {"other"}}).status, kExitClean);
}

} // namespace
} // namespace lockstep::fuzz
