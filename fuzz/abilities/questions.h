#pragma once

#include "generators/conform/sweep.h"
#include "oracle/case/profile.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <span>
#include <vector>

// What an engine is asked in order to learn what it can do, and what its refusals mean.
namespace lockstep::fuzz {

/// A cell of the conformance sweep, with only a few of its defined calls.
struct Question {
  generators::Cell cell;
  /// What it stands for, if not the op on the cell's type.
  std::optional<oracle::Ability> ability;
  /// The op with the width by which a profile knows it.
  oracle::Avoidance use;
  /// What the engine said, if it refused.
  std::optional<std::string> refusal;
  /// Whether it was left to a code generator other than the one asked for.
  bool fellBack = false;
};

/// What any compiler takes.
Question plainestQuestion();
/// These leave out what `cannot` already excludes. Those of one op are neighbours.
std::vector<Question> abilityQuestions(const oracle::Profile &cannot);
std::vector<Question> opQuestions(std::span<const Op> ops, const oracle::Profile &cannot);

/// What to keep away from so that no question would be `isOut`, for every width and not only those
/// that were asked about.
oracle::Profile profileWithout(std::span<const Question> questions,
                               llvm::function_ref<bool(const Question &)> isOut);

} // namespace lockstep::fuzz
