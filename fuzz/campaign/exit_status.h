#pragma once

#include "fuzz/store/summary.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The one place that decides the exit status of a command that runs or merges cases.
namespace lockstep::fuzz {

inline constexpr int kExitClean = 0;
inline constexpr int kExitFinding = 1;
inline constexpr int kExitError = 2;

/// A failure that no second try shows is still no accident if it comes this often.
inline constexpr uint64_t kFlakySightingsThatFail = 3;

/// What decides the exit status, besides the findings.
struct Policy {
  /// None means all.
  std::vector<std::string> failOn;
  bool strict = false;
  /// Whether the user chose the engines, so that each must run something.
  bool enginesNamed = false;
  /// Whether to be interrupted is a normal way to end.
  bool openEnded = false;
  /// Whether the cases were made to suit the engines, so that each must get through a good share.
  bool casesSuitEngines = false;
  /// Whether the run is of mutants alone, so that some must get to the code under test.
  bool needsMutants = false;

  bool failsOn(std::string_view engine) const;
};

struct Judgement {
  int status = kExitClean;
  /// Why the status is 2 though there was no error: a line for each thing that was left undone.
  std::vector<std::string> shortfalls;
};

bool hasFailingFinding(const Summary &summary, const Policy &policy);

/// An error comes before a finding, and that before a shortfall.
Judgement judgeRun(const Summary &summary, const Policy &policy);

} // namespace lockstep::fuzz
