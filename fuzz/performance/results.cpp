#include "fuzz/performance/results.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace lockstep::fuzz {
namespace {

using Json = nlohmann::ordered_json;

double rounded(double value) {
  constexpr double kSteps = 1e4;
  return std::round(value * kSteps) / kSteps;
}

Json toJson(const BenchResult &result) {
  return {{"program", result.program},
          {"engine", result.engine},
          {"instructions", result.instructions},
          {"compile_us", rounded(result.compile.microseconds)},
          {"run_us", rounded(result.run.microseconds)},
          {"code_bytes", result.codeBytes},
          {"compile_spread", rounded(result.compile.spread)},
          {"run_spread", rounded(result.run.spread)}};
}

Json toJson(const BenchFailure &failure) {
  return {{"program", failure.program},
          {"engine", failure.engine},
          {"kind", failure.kind},
          {"message", failure.message}};
}

Json toJson(const Slowdown &slowdown) {
  return {{"program", slowdown.program},
          {"measure", slowdown.measure},
          {"against", slowdown.against},
          {"factor", rounded(slowdown.factor)},
          {"allowed", rounded(slowdown.allowed)}};
}

template <typename Row> Json toJson(const std::vector<Row> &rows) {
  Json json = Json::array();
  for (const Row &row : rows) {
    json.push_back(toJson(row));
  }
  return json;
}

BenchResult resultFrom(const Json &json) {
  return {.program = json.at("program"),
          .engine = json.at("engine"),
          .instructions = json.at("instructions"),
          .compile = {json.at("compile_us"), json.value("compile_spread", 0.0)},
          .run = {json.at("run_us"), json.value("run_spread", 0.0)},
          .codeBytes = json.at("code_bytes")};
}

bool isPossible(const Timing &timing) { return timing.microseconds > 0 && timing.spread >= 0; }

} // namespace

const BenchResult *BenchRun::find(std::string_view program, std::string_view engine) const {
  const auto found = std::ranges::find_if(results, [&](const BenchResult &result) {
    return result.program == program && result.engine == engine;
  });
  return found == results.end() ? nullptr : &*found;
}

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double geometricMeanOf(std::span<const double> values) {
  double logarithms = 0;
  for (const double value : values) {
    logarithms += std::log(value);
  }
  return std::exp(logarithms / static_cast<double>(values.size()));
}

Timing summarize(const std::vector<double> &microseconds) {
  const double median = medianOf(microseconds);
  std::vector<double> distances = microseconds;
  for (double &distance : distances) {
    distance = std::abs(distance - median);
  }
  return {median, medianOf(std::move(distances)) / median};
}

std::string benchJson(const BenchRun &run) {
  const Json json{{"format", kBenchFormat},
                  {"version", run.version},
                  {"cpu", run.cpu},
                  {"rounds", run.rounds},
                  {"engines", run.engines},
                  {"results", toJson(run.results)},
                  {"failures", toJson(run.failures)},
                  {"slowdowns", toJson(run.slowdowns)},
                  {"errors", run.errors}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Result<BenchRun> parseBenchJson(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    if (const int format = json.value("format", kBenchFormat); format > kBenchFormat) {
      return fail(fmt::format("format {} is of a newer Lockstep", format));
    }
    BenchRun run{.version = json.value("version", ""),
                 .cpu = json.value("cpu", ""),
                 .rounds = json.value("rounds", 0U),
                 .engines = json.value("engines", std::vector<std::string>())};
    for (const Json &row : json.at("results")) {
      const BenchResult &result = run.results.emplace_back(resultFrom(row));
      if (!isPossible(result.compile) || !isPossible(result.run)) {
        return fail(fmt::format("{} on {} has an impossible time", result.program, result.engine));
      }
    }
    return run;
  } catch (const Json::exception &error) {
    return fail(fmt::format("not the JSON of `lockstep bench`: {}", error.what()));
  }
}

} // namespace lockstep::fuzz
