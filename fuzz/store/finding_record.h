#pragma once

#include "fuzz/store/cause.h"
#include "oracle/judge/check.h"

#include <lockstep/result.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::fuzz {

/// All that `finding.json` holds. Outside scripts rely on every name in the file.
struct FindingRecord {
  /// In which wider types its case was wrong too.
  struct Reach {
    unsigned bits = 0;
    bool vectors = false;
  };

  std::string id;
  /// The first release did not record it.
  std::string title;
  /// Without the position of its call.
  oracle::Disagreement disagreement;
  std::set<std::string> otherEngines;
  /// Of the engine.
  std::string version;
  std::string machine;
  std::string blame;
  std::vector<Cause> causes;
  std::vector<Suspect> suspects;
  std::vector<std::string> unusualTypes;
  /// The call that fails; empty when compiling does.
  std::string call;
  /// Other engines and releases, each with "right", "wrong" or the like.
  std::vector<std::pair<std::string, std::string>> variants;
  /// What stands in the title where the ops say nothing, such as "does not repeat".
  std::string remark;
  /// The one constant with which its op fails, if there is only one.
  std::string constant;
  /// The first release did not record it.
  std::optional<Reach> reach;
  uint32_t instructions = 0;
  bool reduced = false;
  bool flaky = false;
  bool known = false;
  std::string link;
  uint64_t count = 0;
  std::string command;
  std::optional<int> reproStatus;
  std::string source;
  /// The version that wrote it.
  std::string lockstep;
};

std::string findingJson(const FindingRecord &record);
Result<FindingRecord> parseFindingJson(std::string_view text);

} // namespace lockstep::fuzz
