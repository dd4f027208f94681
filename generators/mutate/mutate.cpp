#include "generators/mutate/mutate.h"

#include "generators/mutate/edits.h"
#include "oracle/case/case_file.h"
#include "oracle/judge/check.h"

namespace lockstep::generators {
namespace {

constexpr unsigned kAttempts = 16;
constexpr unsigned kMostEdits = 3;
constexpr unsigned kGraftOdds = 3;

/// Less all that an edit would make untrue.
oracle::Case withoutStatements(oracle::Case subject) {
  subject.origin.reset();
  subject.claims.clear();
  // An edited signature may be one that compilers are free to pass differently.
  subject.callees.clear();
  for (oracle::Call &call : subject.calls) {
    call.stated.reset();
  }
  return subject;
}

/// A function that is left as it was is compiled for nothing, so more functions get more edits.
void applyEdits(oracle::Case &subject, const Module *donor, Random &random) {
  constexpr uint32_t kMostFunctions = 16;
  const uint32_t functions = std::min(subject.module.functionCount(), kMostFunctions);
  for (unsigned left = random.between(functions, functions + kMostEdits - 1); left > 0; --left) {
    oracle::Case edited = subject;
    if (donor != nullptr && random.oneIn(kGraftOdds)) {
      graft(edited, *donor, random);
    } else {
      random.pick(allEdits())(edited, random);
    }
    if (verify(edited.module)) {
      subject = std::move(edited);
    }
  }
}

} // namespace

std::optional<oracle::Case> mutate(const oracle::Case &parent, Random &random,
                                   const Module *donor) {
  const oracle::Case start = withoutStatements(parent);
  const std::string startText = oracle::formatCase(start);
  for (unsigned attempt = 0; attempt < kAttempts && !start.calls.empty(); ++attempt) {
    oracle::Case edited = start;
    applyEdits(edited, donor, random);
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
