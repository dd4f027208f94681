#include "generators/generator.h"
#include "generators/random.h"
#include "generators/values/input_rows.h"
#include "oracle/reference/reference.h"

#include <algorithm>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr unsigned kMaxAttempts = 8;

/// Expressions keep away from what the profile avoids, but guards, counters and the like are
/// written without asking. So a case that has one is made again, a few times.
Candidate makeAvoiding(const Generator &generator, Random &random, const Profile &profile) {
  for (unsigned attempt = 1;; ++attempt) {
    Candidate candidate = generator.make(random, profile);
    if (profile.isEmpty() || attempt == kMaxAttempts ||
        !profile.firstAvoidedIn(candidate.subject.module)) {
      return candidate;
    }
  }
}

} // namespace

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
