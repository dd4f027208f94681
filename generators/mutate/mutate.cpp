#include "generators/mutate/mutate.h"

#include "generators/mutate/edits.h"
#include "oracle/case/case_file.h"
#include "oracle/judge/check.h"

namespace lockstep::generators {
namespace {

constexpr unsigned kAttempts = 16;
constexpr unsigned kMostEdits = 3;

/// Less all that an edit would make untrue.
oracle::Case withoutStatements(oracle::Case subject) {
  subject.origin.reset();
  subject.claims.clear();
  for (oracle::Call &call : subject.calls) {
    call.stated.reset();
  }
  return subject;
}

bool applyEdits(oracle::Case &subject, Random &random) {
  for (unsigned left = random.between(1, kMostEdits); left > 0; --left) {
    random.pick(allEdits())(subject, random);
    if (!verify(subject.module)) {
      return false;
    }
  }
  return true;
}

} // namespace

std::optional<oracle::Case> mutate(const oracle::Case &parent, Random &random) {
  const oracle::Case start = withoutStatements(parent);
  const std::string startText = oracle::formatCase(start);
  for (unsigned attempt = 0; attempt < kAttempts && !start.calls.empty(); ++attempt) {
    oracle::Case edited = start;
    if (!applyEdits(edited, random)) {
      continue;
    }
    // Reading it back checks the calls against their functions, and drops what edits left behind.
    Result<oracle::Case> mutant = oracle::parseCase(oracle::formatCase(edited));
    if (!mutant) {
      continue;
    }
    oracle::answerDefinedCalls(*mutant, kMutantLimits);
    if (!mutant->calls.empty() && oracle::formatCase(*mutant) != startText) {
      return std::move(*mutant);
    }
  }
  return std::nullopt;
}

} // namespace lockstep::generators
