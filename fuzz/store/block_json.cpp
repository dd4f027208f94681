#include "fuzz/store/block_json.h"

namespace lockstep::fuzz {
namespace {

Json withCount(Json json, const BlockCount &count) {
  json.update({{"reached", count.reached}, {"all", count.all}});
  return json;
}

BlockCount readBlockCount(const Json &json) { return {json.at("reached"), json.at("all")}; }

} // namespace

Json blockTallyJson(const BlockTally &tally) {
  Json json = withCount({{"engines", tally.engines}}, tally.blocks);
  if (tally.aimedAt.all != 0) {
    json["aimed_at"] = withCount(Json::object(), tally.aimedAt);
  }
  json["passes"] = Json::array();
  for (const PassTally &pass : tally.passes) {
    json["passes"].push_back(withCount({{"name", pass.name}}, pass.blocks));
  }
  json["unreached"] = Json::array();
  for (const UnreachedFunction &function : tally.unreached) {
    json["unreached"].push_back(
        {{"name", function.name}, {"pass", function.pass}, {"blocks", function.blocks}});
  }
  return json;
}

BlockTally readBlockTally(const Json &json) {
  BlockTally tally{.engines = json.at("engines"), .blocks = readBlockCount(json)};
  if (json.contains("aimed_at")) {
    tally.aimedAt = readBlockCount(json.at("aimed_at"));
  }
  for (const Json &pass : json.at("passes")) {
    tally.passes.push_back({pass.at("name"), readBlockCount(pass)});
  }
  for (const Json &function : json.at("unreached")) {
    tally.unreached.push_back({function.at("name"), function.at("pass"), function.at("blocks")});
  }
  return tally;
}

} // namespace lockstep::fuzz
