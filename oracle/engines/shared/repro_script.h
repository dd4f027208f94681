#pragma once

#include "oracle/engine/engine.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// What differs between the `repro.sh` of one engine and another. Its lines run in the empty folder
/// `$work`, and find the finding's files in `$here`.
struct ReproScript {
  /// Each variable with the program that it names unless the environment says otherwise.
  std::map<std::string, std::string> tools;
  /// Lines that build the program. `compile COMMAND` ends the script if the command fails, and
  /// `finish STATUS MESSAGE` ends it at once.
  std::string steps;
  /// The command that runs the self-checking program, or empty if `steps` end the script.
  std::string run;
  /// Texts by which a tool says that it refuses the case, and that it has crashed.
  std::vector<std::string> refusals;
  std::vector<std::string> crashes;
  /// Whether the recorded crash is an error that is in neither list.
  bool anyErrorIsCrash = false;
  bool runMayCompile = false;
  /// If not empty, why a right result says nothing.
  std::string_view doubt;
};

/// Running threads would show their failure only by luck, so a script stops at their code.
bool needsThreads(const ReproRequest &request);
inline constexpr std::string_view kClosingForThreads = R"(cat -- "$work/repro.s"
finish 125 "this needs threads: compare the code above with the schedule in report.md"
)";

/// `repro.sh`, and `repro.out` if there is output to compare.
std::vector<ReproFile> scriptFiles(const ReproScript &script, const ReproRequest &request);

} // namespace lockstep::oracle
