#pragma once

#include "fuzz/blame/witness.h"
#include "fuzz/blame/workbench.h"

#include <optional>
#include <string>

namespace lockstep::fuzz {

/// What LLVM's own tool makes of a witness, for a report.
struct Exhibits {
  /// One step at which the code goes wrong.
  struct Step {
    /// The flags that stop just before it, and just after.
    std::string flagWithout;
    std::string flagWith;
    std::string without;
    std::string with;
  };

  /// As a user would type it, and without a flag that makes no difference.
  std::string program;
  Flags flags;
  std::string input;
  /// Empty if the tool fails.
  std::string output;
  /// For a lit test: without comments.
  std::string plainOutput;
  std::optional<Step> step;
};

/// Nothing if the tool is not installed. To find the step takes a bisection.
std::optional<Exhibits> gatherExhibits(const Witness &witness, bool findsStep, const Lab &lab);

inline constexpr std::string_view kPlainAssemblyFlag = "-asm-verbose=false";

} // namespace lockstep::fuzz
