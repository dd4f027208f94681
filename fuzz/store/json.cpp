#include "fuzz/store/json.h"

#include "backend/ir/try.h"
#include "fuzz/store/block_json.h"
#include "fuzz/store/json_text.h"

#include <fmt/format.h>

#include <cmath>

namespace lockstep::fuzz {
namespace {

double rounded(double seconds) {
  constexpr double kMicroseconds = 1e6;
  return std::round(seconds * kMicroseconds) / kMicroseconds;
}

template <typename Owner> Json countsOf(const Owner &owner, const auto &counts) {
  Json json = Json::object();
  for (const Count<Owner> &count : counts) {
    if (!count.isOptional || owner.*count.member != 0) {
      json[count.name] = owner.*count.member;
    }
  }
  return json;
}

template <typename Owner> void readCounts(const Json &json, const auto &counts, Owner &owner) {
  for (const Count<Owner> &count : counts) {
    if (!count.isOptional || json.contains(count.name)) {
      owner.*count.member = json.at(count.name).template get<uint64_t>();
    }
  }
}

Json toJson(const std::vector<EngineTally> &tallies) {
  Json json = Json::object();
  for (const EngineTally &tally : tallies) {
    Json &own = json[tally.spec] = countsOf(tally, kEngineCounts);
    own["cpu_seconds"] = rounded(tally.cpuSeconds);
    // Scripts read the two as a pair.
    if (tally.compared != 0) {
      own["differed"] = tally.differed;
    }
    if (!tally.reasons.empty()) {
      own["reasons"] = tally.reasons;
    }
  }
  return json;
}

Json toJson(const FindingRow &row) {
  return {{"id", row.id},
          {"title", row.title},
          {"kind", oracle::nameOf(row.kind)},
          {"engine", row.engine},
          {"engines", row.engines()},
          {"blame", row.blame},
          {"unusual_types", row.unusualTypes},
          {"known", row.known},
          {"flaky", row.flaky},
          {"instructions", row.instructions},
          {"dir", row.dir},
          {"count", row.count},
          {"first_seconds", rounded(row.firstSeconds)}};
}

Json toJson(const Summary &summary) {
  Json findings = Json::array();
  for (const FindingRow &row : summary.findings) {
    findings.push_back(toJson(row));
  }
  Json json = countsOf(summary, kRunCounts);
  json.update({{"cpu_seconds", rounded(summary.cpuSeconds)},
               {"wall_seconds", rounded(summary.wallSeconds)},
               {"engines", toJson(summary.engines)},
               {"pairs", toJson(summary.pairs)},
               {"findings", findings},
               {"repeat_share", rounded(summary.repeatShare)},
               {"interrupted", summary.interrupted},
               {"functions", countsOf(summary, kFunctionCounts)},
               {"skip_reasons", summary.skipReasons},
               {"skipped_files", summary.skippedFiles},
               {"errors", summary.errors}});
  for (const BlockTally &compiler : summary.compilers) {
    json["compilers"].push_back(blockTallyJson(compiler));
    for (const std::string &spec : compiler.engines) {
      json["engines"][spec]["blocks"] = compiler.blocks.reached;
    }
  }
  for (const auto &[function, calls, exhaustive, counterexample] : summary.rewrites) {
    json["rewrites"].push_back({{"function", function},
                                {"calls", calls},
                                {"exhaustive", exhaustive},
                                {"counterexample", counterexample}});
  }
  // Scripts read the two as a pair.
  if (summary.mutantsSifted != 0) {
    json["mutants_changed"] = summary.mutantsChanged;
  }
  if (summary.seed) {
    json["seed"] = *summary.seed;
  }
  return json;
}

Json toJson(const Coverage &coverage) {
  Json generators = Json::object();
  for (const auto &[name, tally] : coverage.generators) {
    generators[name] = {{"programs", tally.programs},
                        {"discarded", tally.discarded},
                        {"instructions", tally.instructions}};
  }
  return {{"generators", generators}, {"ops", coverage.ops}};
}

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
    EngineTally &own = tallies.emplace_back(spec);
    readCounts(tally, kEngineCounts, own);
    own.cpuSeconds = secondsIn(tally, "cpu_seconds");
    own.reasons = tally.value("reasons", own.reasons);
  }
  return tallies;
}

Summary readSummary(const Json &json) {
  Summary summary{.cpuSeconds = secondsIn(json, "cpu_seconds"),
                  .wallSeconds = secondsIn(json, "wall_seconds"),
                  .engines = readTallies(json.at("engines")),
                  .pairs = readTallies(json.at("pairs")),
                  .repeatShare = json.at("repeat_share"),
                  .skippedFiles = json.value("skipped_files", std::vector<std::string>()),
                  .errors = json.at("errors"),
                  .interrupted = json.at("interrupted")};
  readCounts(json, kRunCounts, summary);
  if (json.contains("functions")) {
    readCounts(json.at("functions"), kFunctionCounts, summary);
  }
  for (const Json &row : json.at("findings")) {
    summary.findings.push_back({.id = row.at("id"),
                                .otherEngines = row.value("engines", std::set<std::string>()),
                                .known = row.at("known"),
                                .dir = row.at("dir"),
                                .count = row.at("count"),
                                .firstSeconds = secondsIn(row, "first_seconds")});
  }
  for (const Json &compiler : json.value("compilers", Json::array())) {
    summary.compilers.push_back(readBlockTally(compiler));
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

RunRecord readRunRecord(const Json &json) {
  RunRecord record{.lockstep = json.at("lockstep"),
                   .arguments = json.at("arguments"),
                   .startSeconds = static_cast<int64_t>(secondsIn(json, "started")),
                   .finished = json.at("finished"),
                   .summary = readSummary(json.at("summary"))};
  for (const Json &point : json.at("timeline")) {
    record.timeline.push_back({secondsIn(point, "seconds"), point.at("programs"),
                               point.at("instructions"), point.value("blocks", uint64_t{0})});
  }
  if (json.contains("coverage")) {
    record.coverage = readCoverage(json.at("coverage"));
  }
  if (json.contains("shortfalls")) {
    record.shortfalls = json.at("shortfalls").get<std::vector<std::string>>();
  }
  return record;
}

} // namespace

std::string summaryJson(const Summary &summary) { return dump(toJson(summary)); }

std::string runRecordJson(const RunRecord &record) {
  Json timeline = Json::array();
  for (const TimelinePoint &point : record.timeline) {
    timeline.push_back({{"seconds", rounded(point.seconds)},
                        {"programs", point.programs},
                        {"instructions", point.instructions},
                        {"blocks", point.blocks}});
  }
  return dump({{"format", kJsonFormat},
               {"lockstep", record.lockstep},
               {"arguments", record.arguments},
               {"started", record.startSeconds},
               {"finished", record.finished},
               {"summary", toJson(record.summary)},
               {"shortfalls", record.shortfalls.value_or(std::vector<std::string>())},
               {"timeline", timeline},
               {"coverage", toJson(record.coverage)}});
}

Result<RunRecord> parseRunRecord(std::string_view text) {
  LOCKSTEP_TRY(refuseNewerFormat(text, kJsonFormat));
  return parseWith(text, readRunRecord);
}

std::string errorJson(std::string_view message) {
  return dump({{"errors", Json::array({message})}});
}

std::string fieldJson(std::string_view name, std::string_view text) { return dump({{name, text}}); }

std::string enginesJson(std::span<const ListedEngine> engines,
                        std::span<const ListedTarget> targets) {
  Json list = Json::array();
  for (const ListedEngine &engine : engines) {
    list.push_back({{"name", engine.name},
                    {"summary", engine.summary},
                    {"options", engine.options},
                    {"version", engine.version ? Json(*engine.version) : Json()},
                    {"problem", engine.problem.empty() ? Json() : Json(engine.problem)},
                    {"cannot", engine.cannot},
                    {"why", engine.why},
                    {"fails_on", engine.failures}});
  }
  Json machines = Json::array();
  for (const auto &[name, summary, missing] : targets) {
    machines.push_back({{"name", name}, {"summary", summary}, {"missing_packages", missing}});
  }
  return dump({{"engines", list}, {"targets", machines}});
}

Result<void> refuseNewerFormat(std::string_view json, int newest) {
  const Result<int> format =
      parseWith<int>(json, [](const Json &file) -> int { return file.at("format"); });
  if (format && *format > newest) {
    return fail(fmt::format("format {} is of a newer Lockstep", *format));
  }
  return {};
}

} // namespace lockstep::fuzz
