#include "generators/edit/compact.h"
#include "generators/generator.h"
#include "generators/values/input_rows.h"
#include "generators/values/random.h"
#include "generators/vary/vary.h"
#include "oracle/reference/reference.h"

#include <algorithm>
#include <map>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr unsigned kMaxAttempts = 16;

/// Takes out the functions that need what the profile avoids, with their calls.
void dropAvoidedFunctions(Candidate &candidate, const Profile &profile) {
  oracle::Case &subject = candidate.subject;
  std::map<FunctionId, bool> isInside;
  std::vector<oracle::Call> calls;
  std::vector<uint32_t> anchors;
  for (uint32_t position = 0; position < subject.calls.size(); ++position) {
    const oracle::Call &call = subject.calls[position];
    if (!isInside.contains(call.function)) {
      oracle::Case alone{subject.module, {call}};
      compact(alone, usedSymbols(alone));
      isInside[call.function] = !profile.firstAvoidedIn(alone.module);
    }
    if (isInside[call.function]) {
      if (std::ranges::binary_search(candidate.anchors, position)) {
        anchors.push_back(static_cast<uint32_t>(calls.size()));
      }
      calls.push_back(call);
    }
  }
  subject.calls = std::move(calls);
  candidate.anchors = std::move(anchors);
  compact(subject, usedSymbols(subject));
}

/// Whether its calls stand each for itself. Editing a case loses what it states and claims.
bool isDivisible(const oracle::Case &subject) {
  return std::ranges::none_of(
      subject.calls, [](const oracle::Call &call) { return call.stated || call.race != 0; });
}

/// Expressions keep away from what the profile avoids, but guards, counters and the like are
/// written without asking. So a case loses the functions that have one, and is made again if that
/// leaves none. The last attempt stays whatever it has.
Candidate makeAvoiding(const Generator &generator, Random &random, const Profile &profile) {
  for (unsigned attempt = 1;; ++attempt) {
    Candidate candidate = generator.make(random, profile);
    if (candidate.fault.empty()) {
      vary(candidate.subject, random,
           generator.isForVectoriser ? Outlining::Rare : Outlining::Usual);
    }
    if (profile.isEmpty() || attempt == kMaxAttempts || !candidate.fault.empty() ||
        !profile.firstAvoidedIn(candidate.subject.module)) {
      return candidate;
    }
    if (isDivisible(candidate.subject)) {
      dropAvoidedFunctions(candidate, profile);
      if (!candidate.subject.calls.empty()) {
        return candidate;
      }
    }
  }
}

} // namespace

bool canStayInside(const Generator &generator, const Profile &profile) {
  constexpr uint64_t kTrials = 4;
  for (uint64_t index = 0; index < kTrials; ++index) {
    Random random(0, index);
    if (!profile.firstAvoidedIn(makeAvoiding(generator, random, profile).subject.module)) {
      return true;
    }
  }
  return false;
}

Generated generate(const Generator &generator, uint64_t seed, uint64_t index,
                   const Profile &profile) {
  Random random(seed, index);
  Candidate candidate = makeAvoiding(generator, random, profile);
  Generated generated{.subject = std::move(candidate.subject),
                      .anchorsHeld = candidate.fault.empty()};
  oracle::Case &subject = generated.subject;
  subject.origin = {std::string(generator.name), generator.version, seed, index,
                    formatProfile(profile)};
  if (subject.calls.empty()) {
    return generated;
  }
  if (subject.calls.front().race != 0) {
    generated.answers = oracle::answerDefinedCalls(subject, kGeneratedLimits);
    return generated;
  }
  std::vector<oracle::Call> calls = std::exchange(subject.calls, {});
  subject.calls.reserve(calls.size());
  generated.answers.expectations.reserve(calls.size());
  oracle::Reference reference(subject.module, kGeneratedLimits);
  for (uint32_t position = 0; position < calls.size(); ++position) {
    if (auto expectation = reference.run(calls[position])) {
      generated.answers.expectations.push_back(std::move(*expectation));
      generated.answers.steps += reference.steps();
      subject.calls.push_back(std::move(calls[position]));
    } else if (std::ranges::binary_search(candidate.anchors, position)) {
      generated.anchorsHeld = false;
    }
  }
  return generated;
}

} // namespace lockstep::generators
