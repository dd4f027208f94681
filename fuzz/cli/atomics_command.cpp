#include "backend/ir/try.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/cli/test_results.h"
#include "fuzz/sources/file_source.h"
#include "fuzz/sources/sources.h"
#include "fuzz/store/embedded_files.h"
#include "fuzz/store/files.h"
#include "fuzz/text/quoting.h"
#include "fuzz/text/table.h"
#include "generators/concurrent/atomic_forms.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <span>

namespace lockstep::fuzz {
namespace {

using Status = TestResult::Status;

constexpr Option kOnlyOption{
    "--only", "TEXT", "Run only the tests whose name holds this, such as 'nand i8' or 'iriw'"};

/// How many cases of the `concurrent` generator are run, always the same ones.
constexpr uint64_t kGeneratedCases = 300;
/// Findings stand for the failures beyond this many.
constexpr size_t kShownFailures = 5;

enum class Group : uint8_t { Forms, Generated, Litmus, Contention };
constexpr std::array kGroupNames{"operations", "generated", "litmus", "contention"};

struct AtomicsTest {
  Group group{};
  std::string name;
  std::function<Result<oracle::SourcedCase>()> make;
};

Result<oracle::SourcedCase> makeForm(const generators::AtomicForm &form) {
  oracle::Case subject = generators::caseFor(form);
  auto answers = oracle::answer(subject);
  if (!answers) {
    return fail(answers.error().rejection.message);
  }
  return oracle::SourcedCase{std::move(subject), *std::move(answers)};
}

std::vector<AtomicsTest> allTests() {
  std::vector<AtomicsTest> tests;
  for (const generators::AtomicForm &form : generators::allAtomicForms()) {
    tests.push_back({Group::Forms, nameOf(form), [form] { return makeForm(form); }});
  }
  for (uint64_t index = 0; index < kGeneratedCases; ++index) {
    const auto make = [index] {
      return GeneratedSource({generators::findGenerator("concurrent")}, 0, {}, {}).make(index, {});
    };
    tests.push_back({Group::Generated, fmt::format("generated {}", index), make});
  }
  for (const auto &[path, contents] : embeddedLitmusFiles()) {
    const auto make = [path, contents] {
      return FileSource({{std::string(path), std::string(contents)}}).make(0, {});
    };
    const Group group = path.contains("contention") ? Group::Contention : Group::Litmus;
    tests.push_back({group, std::string(path), make});
  }
  return tests;
}

class TestSource final : public oracle::CaseSource {
public:
  explicit TestSource(std::span<const AtomicsTest> tests) : tests_(tests) {}

  std::optional<uint64_t> size() const override { return tests_.size(); }
  std::string nameOf(uint64_t position) const override { return tests_[position].name; }
  Result<oracle::SourcedCase> make(uint64_t position,
                                   std::string_view /*steering*/) const override {
    return tests_[position].make();
  }

private:
  std::span<const AtomicsTest> tests_;
};

/// What became of one test.
struct Record {
  std::vector<TestResult> results;
  std::string histograms;
};

std::string formatHistograms(const std::string &name, const oracle::Verdict &verdict,
                             std::span<const std::string> engines) {
  std::string text;
  for (size_t index = 0; index < std::min(engines.size(), verdict.engines.size()); ++index) {
    if (const std::string &histogram = verdict.engines[index].histogram; !histogram.empty()) {
      text += fmt::format("{} on {}\n{}\n", name, engines[index], histogram);
    }
  }
  return text;
}

std::string formatScorecard(std::span<const AtomicsTest> tests, std::span<const Record> records,
                            std::span<const std::string> engines) {
  Table table("<<>", {{"engine", "tests", "passed", "failed", "skipped"}});
  for (const std::string &engine : engines) {
    std::map<Group, std::map<Status, size_t>> counts;
    for (size_t index = 0; index < tests.size(); ++index) {
      for (const TestResult &result : records[index].results) {
        counts[tests[index].group][result.status] += result.engine == engine ? 1 : 0;
      }
    }
    for (auto &[group, count] : counts) {
      table.add({engine, kGroupNames[static_cast<size_t>(group)],
                 std::to_string(count[Status::Passed]), std::to_string(count[Status::Failed]),
                 std::to_string(count[Status::Skipped])});
    }
  }
  return table.text() + "\n";
}

/// One wrong lowering fails hundreds of tests alike.
std::string formatFirstFailures(std::vector<TestResult> results) {
  std::erase_if(results, [](const TestResult &result) { return result.status == Status::Passed; });
  const size_t hidden = results.size() - std::min(results.size(), kShownFailures);
  results.resize(results.size() - hidden);
  return formatFailures(results) +
         (hidden == 0 ? "" : fmt::format("and {} more; --junit lists them all\n", hidden)) +
         (results.empty() ? "" : "\n");
}

Result<int> atomics(const Invocation &invocation) {
  CampaignOptions options = LOCKSTEP_TRY(readJudgingOptions(invocation));
  options.out = invocation.value(kOutOption).value_or(std::string(kDefaultOut));
  options.everyFunction = false;
  std::vector<AtomicsTest> tests = allTests();
  const std::string only = invocation.value(kOnlyOption).value_or("");
  std::erase_if(tests, [&](const AtomicsTest &test) { return !test.name.contains(only); });
  if (tests.empty()) {
    return badValue(kOnlyOption, only, "part of the name of a test");
  }

  // Each test has a place of its own, so the jobs need no lock.
  std::vector<Record> records(tests.size());
  options.observer = [&](const oracle::CheckedCase &checked, const auto &attributions, auto &) {
    const std::string &name = tests[checked.position].name;
    records[checked.position] = {resultsOf(name, checked, attributions, options),
                                 formatHistograms(name, checked.verdict, options.engines)};
  };
  const Summary summary =
      LOCKSTEP_TRY(runCampaign(*invocation.registry, TestSource(tests), options));

  std::string text;
  std::vector<TestResult> results;
  for (const Record &record : records) {
    text += record.histograms;
    results.insert(results.end(), record.results.begin(), record.results.end());
  }
  if (const std::optional<std::string> path = invocation.value(kJunitOption)) {
    LOCKSTEP_TRY(writeFile(*path, formatJunit("atomics", results)));
  }
  text +=
      formatFirstFailures(std::move(results)) + formatScorecard(tests, records, options.engines);
  return concludeRun(invocation, summary, options.policy, printable(text) + formatSummary(summary));
}

} // namespace

Command atomicsCommand() {
  return {"atomics", "Check the lowering of atomics under every schedule, and on real threads",
          "lockstep atomics -e native -e llvm:O2,cpu=host",
          withJudgingOptions({kEngineOption, kOnlyOption, kJobsOption, kOutOption, kJunitOption}),
          atomics};
}

} // namespace lockstep::fuzz
