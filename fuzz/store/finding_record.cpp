#include "fuzz/store/finding_record.h"

#include "backend/ir/try.h"
#include "fuzz/store/json.h"
#include "fuzz/store/json_text.h"
#include "fuzz/store/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <sstream>

namespace lockstep::fuzz {
namespace {

/// There may be thousands, so they stand on one line, each as its distance from the one before.
std::string formatBlockList(std::vector<uint32_t> blocks) {
  std::adjacent_difference(blocks.begin(), blocks.end(), blocks.begin());
  return fmt::to_string(fmt::join(blocks, " "));
}

std::vector<uint32_t> readBlockList(const Json &json) {
  std::istringstream text(json.get<std::string>());
  std::vector<uint32_t> blocks;
  for (uint32_t distance = 0; text >> distance;) {
    blocks.push_back(distance + (blocks.empty() ? 0 : blocks.back()));
  }
  return blocks;
}

Json causesJson(const std::vector<Cause> &causes) {
  Json json = Json::array();
  for (const auto &[build, stage, site, blocksSuffice, core, reached] : causes) {
    json.push_back({{"build", build},
                    {"stage", stage},
                    {"site", site},
                    {"blocks_suffice", blocksSuffice},
                    {"core", formatBlockList(core)},
                    {"reached", formatBlockList(reached)}});
  }
  return json;
}

Json suspectsJson(const std::vector<Suspect> &suspects) {
  Json json = Json::array();
  for (const auto &[function, source] : suspects) {
    json.push_back({{"function", function}, {"source", source}});
  }
  return json;
}

void readEvidence(const Json &json, FindingRecord &record) {
  for (const Json &cause : json.value("causes", Json::array())) {
    record.causes.push_back({cause.at("build"), cause.at("stage"), cause.at("site"),
                             cause.at("blocks_suffice"), readBlockList(cause.at("core")),
                             readBlockList(cause.at("reached"))});
  }
  for (const Json &suspect : json.value("suspects", Json::array())) {
    record.suspects.push_back({suspect.at("function"), suspect.at("source")});
  }
}

FindingRecord readFindingRecord(const Json &json) {
  const auto kind = oracle::findingKindNamed(json.at("kind").get<std::string>());
  if (!kind) {
    throw std::invalid_argument("'kind' is not a kind of finding");
  }
  FindingRecord record{.id = json.at("id"),
                       .title = json.value("title", ""),
                       .disagreement = {.kind = *kind,
                                        .engine = json.at("engine"),
                                        .expected = json.at("expected"),
                                        .got = json.at("got"),
                                        .detail = json.at("detail")},
                       .otherEngines = json.value("engines", std::set<std::string>()),
                       .version = json.at("version"),
                       .machine = json.at("machine"),
                       .blame = json.at("blame"),
                       .unusualTypes = json.value("unusual_types", std::vector<std::string>()),
                       .call = json.at("call"),
                       .remark = json.value("remark", ""),
                       .constant = json.value("constant", ""),
                       .instructions = json.at("instructions"),
                       .reduced = json.at("reduced"),
                       .flaky = json.at("flaky"),
                       .known = json.at("known"),
                       .link = json.value("link", ""),
                       .count = json.at("count"),
                       .command = json.at("command"),
                       .source = json.at("source"),
                       .lockstep = json.at("lockstep")};
  for (const auto &[engine, result] : membersOf(json.at("variants"))) {
    record.variants.emplace_back(engine, result);
  }
  if (const Json &status = json.at("repro_status"); !status.is_null()) {
    record.reproStatus = status.get<int>();
  }
  if (const Json reach = json.value("reach", Json()); !reach.is_null()) {
    record.reach = {reach.at("bits"), reach.at("vectors")};
  }
  readEvidence(json, record);
  return record;
}

} // namespace

std::string findingJson(const FindingRecord &record) {
  Json variants = Json::object();
  for (const auto &[engine, result] : record.variants) {
    variants[engine] = result;
  }
  const Json reach = record.reach
                         ? Json{{"bits", record.reach->bits}, {"vectors", record.reach->vectors}}
                         : Json();
  return dump({{"format", kJsonFormat},
               {"id", record.id},
               {"title", record.title},
               {"kind", oracle::nameOf(record.disagreement.kind)},
               {"engine", record.disagreement.engine},
               {"engines", enginesOf(record.disagreement.engine, record.otherEngines)},
               {"version", record.version},
               {"machine", record.machine},
               {"blame", record.blame},
               {"suspects", suspectsJson(record.suspects)},
               {"unusual_types", record.unusualTypes},
               {"call", record.call},
               {"expected", record.disagreement.expected},
               {"got", record.disagreement.got},
               {"detail", record.disagreement.detail},
               {"variants", variants},
               {"remark", record.remark},
               {"constant", record.constant},
               {"reach", reach},
               {"instructions", record.instructions},
               {"reduced", record.reduced},
               {"flaky", record.flaky},
               {"known", record.known},
               {"link", record.link},
               {"count", record.count},
               {"command", record.command},
               {"repro_status", record.reproStatus ? Json(*record.reproStatus) : Json()},
               {"source", record.source},
               {"lockstep", record.lockstep},
               {"causes", causesJson(record.causes)}});
}

Result<FindingRecord> parseFindingJson(std::string_view text) {
  LOCKSTEP_TRY(refuseNewerFormat(text, kJsonFormat));
  return parseWith(text, readFindingRecord);
}

} // namespace lockstep::fuzz
