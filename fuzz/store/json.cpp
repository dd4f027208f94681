#include "fuzz/store/json.h"

#include "fuzz/store/json_text.h"
#include "fuzz/store/version.h"

#include <fmt/format.h>

#include <cmath>

namespace lockstep::fuzz {
namespace {

double rounded(double seconds) {
  constexpr double kMicroseconds = 1e6;
  return std::round(seconds * kMicroseconds) / kMicroseconds;
}

Json toJson(const std::vector<EngineTally> &tallies) {
  Json json = Json::object();
  for (const EngineTally &tally : tallies) {
    json[tally.spec] = {{"ran", tally.ran},
                        {"unsupported", tally.unsupported},
                        {"fell_back", tally.fellBack},
                        {"cpu_seconds", rounded(tally.cpuSeconds)}};
    if (tally.compared != 0) {
      json[tally.spec].update({{"compared", tally.compared}, {"differed", tally.differed}});
    }
  }
  return json;
}

Json toJson(const FindingRow &row) {
  return {{"id", row.id},
          {"kind", oracle::nameOf(row.kind)},
          {"engine", row.engine},
          {"blame", row.blame},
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
  Json json = {{"programs", summary.programs},
               {"discarded", summary.discarded},
               {"instructions", summary.instructions},
               {"cpu_seconds", rounded(summary.cpuSeconds)},
               {"wall_seconds", rounded(summary.wallSeconds)},
               {"engines", toJson(summary.engines)},
               {"pairs", toJson(summary.pairs)},
               {"findings", findings},
               {"repeat_share", rounded(summary.repeatShare)},
               {"excused", summary.excused},
               {"unfinished", summary.unfinished},
               {"interrupted", summary.interrupted},
               {"errors", summary.errors}};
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

} // namespace

std::string summaryJson(const Summary &summary) { return dump(toJson(summary)); }

std::string runRecordJson(const RunRecord &record) {
  Json timeline = Json::array();
  for (const TimelinePoint &point : record.timeline) {
    timeline.push_back({{"seconds", rounded(point.seconds)},
                        {"programs", point.programs},
                        {"instructions", point.instructions}});
  }
  return dump({{"format", kJsonFormat},
               {"lockstep", versionLine()},
               {"arguments", record.arguments},
               {"started", record.startSeconds},
               {"finished", record.finished},
               {"summary", toJson(record.summary)},
               {"timeline", timeline},
               {"coverage", toJson(record.coverage)}});
}

std::string errorJson(std::string_view message) {
  return dump({{"errors", Json::array({message})}});
}

std::string fieldJson(std::string_view name, std::string_view text) { return dump({{name, text}}); }

std::string enginesJson(std::span<const ListedEngine> engines) {
  Json list = Json::array();
  for (const ListedEngine &engine : engines) {
    list.push_back({{"name", engine.name},
                    {"summary", engine.summary},
                    {"options", engine.options},
                    {"version", engine.version ? Json(*engine.version) : Json()},
                    {"problem", engine.problem.empty() ? Json() : Json(engine.problem)},
                    {"cannot", engine.cannot},
                    {"fails_on", engine.failures}});
  }
  return dump({{"engines", list}});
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
