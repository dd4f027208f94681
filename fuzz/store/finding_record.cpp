#include "fuzz/store/finding_record.h"

#include "backend/ir/try.h"
#include "fuzz/store/json.h"
#include "fuzz/store/json_text.h"

namespace lockstep::fuzz {
namespace {

FindingRecord readFindingRecord(const Json &json) {
  const auto kind = oracle::findingKindNamed(json.at("kind").get<std::string>());
  if (!kind) {
    throw std::invalid_argument("'kind' is not a kind of finding");
  }
  FindingRecord record{.id = json.at("id"),
                       .disagreement = {.kind = *kind,
                                        .engine = json.at("engine"),
                                        .expected = json.at("expected"),
                                        .got = json.at("got"),
                                        .detail = json.at("detail")},
                       .version = json.at("version"),
                       .machine = json.at("machine"),
                       .blame = json.at("blame"),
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
               {"kind", oracle::nameOf(record.disagreement.kind)},
               {"engine", record.disagreement.engine},
               {"version", record.version},
               {"machine", record.machine},
               {"blame", record.blame},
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
               {"lockstep", record.lockstep}});
}

Result<FindingRecord> parseFindingJson(std::string_view text) {
  LOCKSTEP_TRY(refuseNewerFormat(text, kJsonFormat));
  return parseWith(text, readFindingRecord);
}

} // namespace lockstep::fuzz
