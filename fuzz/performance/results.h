#pragma once

#include <lockstep/result.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What `lockstep bench` measures, and the JSON that it prints, stores and reads as a baseline.
namespace lockstep::fuzz {

inline constexpr int kBenchFormat = 1;
/// Within the folder that `--out` names.
inline constexpr std::string_view kBenchFile = "bench.json";

struct Timing {
  /// The median of the rounds.
  double microseconds = 0;
  /// The rounds' median distance from that, as a share of it.
  double spread = 0;
};

/// One engine on one program.
struct BenchResult {
  std::string program;
  std::string engine;
  uint32_t instructions = 0;
  Timing compile;
  Timing run;
  /// 0 if the engine does not hand over its code.
  uint64_t codeBytes = 0;
};

struct Measure {
  std::string_view name;
  Timing BenchResult::*timing;
};
inline constexpr std::array kMeasures{Measure{"compile", &BenchResult::compile},
                                      Measure{"run", &BenchResult::run}};

/// Why an engine was not timed on a program.
struct BenchFailure {
  static constexpr std::string_view kUnsupported = "unsupported";

  std::string program;
  std::string engine;
  /// That of a finding, or `kUnsupported`.
  std::string kind;
  std::string message;
};

/// The first engine's time over another's has grown since the baseline.
struct Slowdown {
  /// Empty for the geometric mean.
  std::string program;
  std::string measure;
  std::string against;
  /// The ratio now, over the ratio then.
  double factor = 1;
  /// The greatest factor that noise explains.
  double allowed = 1;
};

struct BenchRun {
  std::string version;
  std::string cpu;
  unsigned rounds = 0;
  std::vector<std::string> engines;
  std::vector<BenchResult> results;
  std::vector<BenchFailure> failures;
  std::vector<Slowdown> slowdowns;
  std::vector<std::string> errors;

  /// Null if that pair was not timed.
  const BenchResult *find(std::string_view program, std::string_view engine) const;
};

/// These need at least one value.
double medianOf(std::vector<double> values);
double geometricMeanOf(std::span<const double> values);
Timing summarize(const std::vector<double> &microseconds);

std::string benchJson(const BenchRun &run);
/// Reads back the set-up and the results. Every time in them is above zero.
Result<BenchRun> parseBenchJson(std::string_view text);

} // namespace lockstep::fuzz
