#pragma once

#include "generators/values/random.h"
#include "oracle/case/case.h"
#include "oracle/judge/check.h"
#include "oracle/worker/source_tally.h"

#include <lockstep/result.h>

#include <span>
#include <string>
#include <vector>

namespace lockstep::generators {

/// How hard to look, for each function.
struct Effort {
  /// Defined calls.
  uint32_t calls = 0;
  /// A function that has at most this many inputs gets them all.
  uint64_t exhaustiveUpTo = 0;
  /// How often the buffers are filled, and made larger, while calls find no way through.
  unsigned rounds = 1;
  /// For the outcomes of all functions together, each of which holds all memory. Functions for
  /// which there is no room are skipped.
  uint64_t outcomeBytes = UINT64_MAX;
};

/// For a function that a user gave. The limit admits a byte and a condition, each also as poison.
inline constexpr Effort kThoroughEffort{.calls = 256, .exhaustiveUpTo = 1024, .rounds = 4};
/// For one of very many mutants.
inline constexpr Effort kQuickEffort{
    .calls = 48, .exhaustiveUpTo = 260, .rounds = 3, .outcomeBytes = 16 * oracle::kMebibyte};

struct ChosenInputs {
  /// With defined calls alone, and with the buffers that they point into.
  oracle::Case subject;
  oracle::Answers answers;
  std::vector<oracle::SkippedFunction> skipped;
  /// Whether every function was tried on every input that there is.
  bool isExhaustive = true;
};

/// For a function all of whose calls were rejected, like this one.
std::string reasonForSkipping(const oracle::Rejection &rejection);

/// Replaces the calls of an LLVM case by chosen ones of these named functions: boundaries, their
/// own constants, values solved for their comparisons, poison, and pointers into new globals. No
/// other thread may be using the case.
Result<ChosenInputs> chooseInputs(const oracle::Case &subject, std::span<const std::string> names,
                                  const Effort &effort, Random &random);

} // namespace lockstep::generators
