#include "fuzz/merge/stored_json.h"

#include "fuzz/conform/scorecard_file.h"
#include "fuzz/store/json_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace lockstep::fuzz {
namespace {

constexpr std::array kMarks = {std::pair{"pass", &Square::pass}, std::pair{"fail", &Square::fail},
                               std::pair{"unsupported", &Square::unsupported}};

/// Past any real time, counted from 1970, and still exact as an integer.
constexpr double kMostSeconds = 1e11;

double secondsIn(const Json &json, const char *key) {
  const double seconds = json.at(key);
  if (seconds < 0 || seconds > kMostSeconds) {
    throw std::invalid_argument(fmt::format("'{}' is not a possible time", key));
  }
  return seconds;
}

std::vector<EngineTally> readTallies(const Json &json) {
  std::vector<EngineTally> tallies;
  for (const auto &[spec, tally] : membersOf(json)) {
    tallies.push_back({.spec = spec,
                       .ran = tally.at("ran"),
                       .unsupported = tally.at("unsupported"),
                       .fellBack = tally.at("fell_back"),
                       .cpuSeconds = secondsIn(tally, "cpu_seconds"),
                       .compared = tally.value("compared", uint64_t{0}),
                       .differed = tally.value("differed", uint64_t{0})});
  }
  return tallies;
}

Summary readSummary(const Json &json) {
  Summary summary{.programs = json.at("programs"),
                  .discarded = json.at("discarded"),
                  .instructions = json.at("instructions"),
                  .cpuSeconds = secondsIn(json, "cpu_seconds"),
                  .wallSeconds = secondsIn(json, "wall_seconds"),
                  .engines = readTallies(json.at("engines")),
                  .pairs = readTallies(json.at("pairs")),
                  .repeatShare = json.at("repeat_share"),
                  .excused = json.at("excused"),
                  .unfinished = json.at("unfinished"),
                  .errors = json.at("errors"),
                  .interrupted = json.at("interrupted")};
  for (const Json &row : json.at("findings")) {
    summary.findings.push_back({.id = row.at("id"),
                                .known = row.at("known"),
                                .count = row.at("count"),
                                .firstSeconds = secondsIn(row, "first_seconds")});
  }
  if (json.contains("seed")) {
    summary.seed = json.at("seed").get<uint64_t>();
  }
  return summary;
}

Coverage readCoverage(const Json &json) {
  Coverage coverage{.ops = json.at("ops")};
  for (const auto &[name, tally] : membersOf(json.at("generators"))) {
    coverage.generators[name] = {tally.at("programs"), tally.at("discarded"),
                                 tally.at("instructions")};
  }
  return coverage;
}

StoredRun readRun(const Json &json) {
  RunRecord record{.arguments = json.at("arguments"),
                   .startSeconds = static_cast<int64_t>(secondsIn(json, "started")),
                   .finished = json.at("finished"),
                   .summary = readSummary(json.at("summary"))};
  for (const Json &point : json.at("timeline")) {
    record.timeline.push_back(
        {secondsIn(point, "seconds"), point.at("programs"), point.at("instructions")});
  }
  if (json.contains("coverage")) {
    record.coverage = readCoverage(json.at("coverage"));
  }
  return {.version = json.at("lockstep"), .record = std::move(record)};
}

Square readSquare(const Json &json) {
  Square square;
  for (const auto &[key, forms] : kMarks) {
    const std::string text = json.value(key, "");
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(text, words);
    (square.*forms).assign(words.begin(), words.end());
  }
  return square;
}

std::vector<StoredScores> readScorecard(const Json &json) {
  std::vector<StoredScores> scorecard;
  for (const auto &[engine, ops] : membersOf(json.at("scorecard"))) {
    StoredScores &scores = scorecard.emplace_back(engine);
    for (const auto &[op, types] : membersOf(ops)) {
      StoredScores::Row &row = scores.rows.emplace_back(op);
      for (const auto &[type, square] : membersOf(types)) {
        row.squares[type] = readSquare(square);
        if (std::ranges::count(scores.types, type) == 0) {
          scores.types.push_back(type);
        }
      }
    }
  }
  return scorecard;
}

Json toJson(const Square &square) {
  Json json = Json::object();
  for (const auto &[key, forms] : kMarks) {
    if (!(square.*forms).empty()) {
      json[key] = fmt::format("{}", fmt::join(square.*forms, " "));
    }
  }
  return json;
}

} // namespace

Result<StoredRun> parseRun(std::string_view json) { return parseWith(json, readRun); }

Result<std::vector<StoredScores>> parseScorecard(std::string_view json) {
  return parseWith(json, readScorecard);
}

std::string scorecardJson(std::span<const StoredScores> scorecard) {
  Json engines = Json::object();
  for (const StoredScores &scores : scorecard) {
    Json &ops = engines[scores.engine] = Json::object();
    for (const auto &[op, squares] : scores.rows) {
      for (const std::string &type : scores.types) {
        if (squares.contains(type)) {
          ops[op][type] = toJson(squares.at(type));
        }
      }
    }
  }
  return Json{{"format", kScorecardFormat}, {"scorecard", std::move(engines)}}.dump(1) + "\n";
}

} // namespace lockstep::fuzz
