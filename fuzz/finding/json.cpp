#include "fuzz/finding/json.h"

#include "fuzz/finding/report.h"
#include "fuzz/finding/version.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace lockstep::fuzz {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json &json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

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

std::string findingJson(const Finding &finding, uint64_t count) {
  Json variants = Json::object();
  for (const VariantResult &variant : finding.blame.variants) {
    variants[variant.engine] = describeVariant(variant.status);
  }
  Json json = {{"format", kJsonFormat},
               {"id", finding.id},
               {"kind", oracle::nameOf(finding.disagreement.kind)},
               {"engine", finding.disagreement.engine},
               {"version", finding.engine.version},
               {"machine", finding.engine.machine},
               {"blame", finding.blame.culprit},
               {"call", finding.failingCall()},
               {"expected", finding.disagreement.expected},
               {"got", finding.disagreement.got},
               {"detail", finding.disagreement.detail},
               {"variants", variants},
               {"instructions", finding.instructions()},
               {"reduced", finding.reduced},
               {"flaky", finding.flaky},
               {"known", finding.known},
               {"link", finding.link},
               {"count", count},
               {"command", finding.command()},
               {"repro_status", nullptr},
               {"source", finding.source},
               {"lockstep", versionLine()}};
  if (finding.script && finding.script->status) {
    json["repro_status"] = *finding.script->status;
  }
  return dump(json);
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

Result<StoredFinding> parseFindingJson(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    if (const int format = json.at("format"); format > kJsonFormat) {
      return fail(fmt::format("format {} is of a newer Lockstep", format));
    }
    return StoredFinding{.id = json.at("id"),
                         .engine = json.at("engine"),
                         .blame = json.at("blame"),
                         .link = json.value("link", "")};
  } catch (const Json::exception &error) {
    return fail(error.what());
  }
}

} // namespace lockstep::fuzz
