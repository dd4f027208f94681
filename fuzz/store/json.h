#pragma once

#include "fuzz/store/summary.h"
#include "oracle/engines/registry.h"

#include <lockstep/result.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// What commands print as JSON, and the records of runs. Outside scripts rely on every name.
namespace lockstep::fuzz {

/// Of `finding.json` and of run records.
inline constexpr int kJsonFormat = 1;

std::string summaryJson(const Summary &summary);
std::string runRecordJson(const RunRecord &record);
Result<RunRecord> parseRunRecord(std::string_view text);
std::string errorJson(std::string_view message);
/// An object with one field.
std::string fieldJson(std::string_view name, std::string_view text);

struct ListedEngine {
  std::string name;
  std::string summary;
  std::string options;
  /// Nothing for a name that is only a pattern, and for an engine that has a problem.
  std::optional<std::string> version;
  /// Why it cannot be used here, such as a missing tool.
  std::string problem;
  /// Entries of a profile, and the names of the probes that went wrong.
  std::vector<std::string> cannot;
  std::vector<std::string> failures;
  /// For each entry of `cannot`.
  std::map<std::string, std::string> why;
};

struct ListedTarget {
  std::string name;
  std::string summary;
  /// The Debian packages that it still needs.
  std::vector<std::string> missing;
};

std::string enginesJson(std::span<const ListedEngine> engines,
                        std::span<const ListedTarget> targets);

/// An error only for a file whose `format` is past `newest`. A damaged one passes.
Result<void> refuseNewerFormat(std::string_view json, int newest);

} // namespace lockstep::fuzz
