#include "fuzz/performance/baseline.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

namespace lockstep::fuzz {
namespace {

/// Where code and data land, and what shares the core, differs between runs more than between
/// rounds, so no spread shows it. One build's ratios were seen to move by this much on a busy host.
constexpr double kPlacementNoise = 0.6;
/// What else the machine is doing suits one engine more than another, on every program alike.
constexpr double kSharedNoise = 0.10;
constexpr double kSpreadsAllowed = 2;

/// How one ratio has changed.
struct Change {
  double factor = 1;
  /// The share by which it may grow by chance.
  double noise = 0;

  double allowed() const { return 1 + std::hypot(noise, kSharedNoise); }
};

std::optional<Change> changeOf(const BenchRun &baseline, const BenchRun &run,
                               const BenchResult &otherNow, const Measure &measure) {
  const std::string &first = run.engines.front();
  const BenchResult *firstNow = run.find(otherNow.program, first);
  const BenchResult *firstThen = baseline.find(otherNow.program, first);
  const BenchResult *otherThen = baseline.find(otherNow.program, otherNow.engine);
  if (firstNow == nullptr || firstThen == nullptr || otherThen == nullptr ||
      firstThen->instructions != firstNow->instructions) {
    return std::nullopt;
  }
  const auto time = [&](const BenchResult *result) {
    return (result->*measure.timing).microseconds;
  };
  Change change{.factor = (time(firstNow) / time(&otherNow)) / (time(firstThen) / time(otherThen)),
                .noise = kPlacementNoise};
  for (const BenchResult *result : {firstNow, &otherNow, firstThen, otherThen}) {
    change.noise = std::hypot(change.noise, kSpreadsAllowed * (result->*measure.timing).spread);
  }
  return change;
}

/// The programs' chances are independent, so they partly cancel.
Change meanOf(const std::vector<Change> &changes) {
  std::vector<double> factors;
  double noise = 0;
  for (const Change &change : changes) {
    factors.push_back(change.factor);
    noise = std::hypot(noise, change.noise);
  }
  return {geometricMeanOf(factors), noise / static_cast<double>(changes.size())};
}

} // namespace

BaselineComparison compareWithBaseline(const BenchRun &baseline, const BenchRun &run) {
  std::set<std::string> programs;
  std::vector<Slowdown> slowdowns;
  for (const std::string &other : std::span(run.engines).subspan(1)) {
    for (const Measure &measure : kMeasures) {
      const auto judge = [&](const std::string &program, const Change &change) {
        if (change.factor > change.allowed()) {
          slowdowns.push_back(
              {program, std::string(measure.name), other, change.factor, change.allowed()});
        }
      };
      std::vector<Change> changes;
      for (const BenchResult &result : run.results) {
        const std::optional<Change> change =
            result.engine == other ? changeOf(baseline, run, result, measure) : std::nullopt;
        if (change) {
          programs.insert(result.program);
          changes.push_back(*change);
          judge(result.program, *change);
        }
      }
      if (changes.size() > 1) {
        judge({}, meanOf(changes));
      }
    }
  }
  return {programs.size(), std::move(slowdowns)};
}

std::vector<Slowdown> repeatedSlowdowns(const std::vector<Slowdown> &earlier,
                                        std::vector<Slowdown> later) {
  std::erase_if(later, [&](const Slowdown &slowdown) {
    return std::ranges::none_of(earlier, [&](const Slowdown &seen) {
      return seen.program == slowdown.program && seen.measure == slowdown.measure &&
             seen.against == slowdown.against;
    });
  });
  return later;
}

} // namespace lockstep::fuzz
