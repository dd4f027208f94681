#include "backend/ir/body.h"
#include "generators/generator.h"
#include "generators/random.h"
#include "generators/values/input_rows.h"
#include "oracle/reference/reference.h"

#include <algorithm>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr unsigned kMaxAttempts = 8;

bool usesAvoided(const Module &module, const Profile &profile) {
  for (const FunctionId function : ir::functionsOf(module)) {
    const ir::Body &body = module.body(function);
    for (const Block block : body.layout()) {
      for (const Value value : body.instructions(block)) {
        if (profile.avoids(body, body.op(value), body.operands(value), body.resultTypes(value))) {
          return true;
        }
      }
    }
  }
  return false;
}

/// Expressions keep away from what the profile avoids, but guards, counters and the like are
/// written without asking. So a case that has one is made again, a few times.
Candidate makeAvoiding(const Generator &generator, Random &random, const Profile &profile) {
  for (unsigned attempt = 1;; ++attempt) {
    Candidate candidate = generator.make(random, profile);
    if (profile.avoided.empty() || attempt == kMaxAttempts ||
        !usesAvoided(candidate.subject.module, profile)) {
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
