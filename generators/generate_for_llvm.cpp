#include "generators/generator.h"
#include "generators/promise/promises.h"
#include "generators/values/input_rows.h"
#include "generators/widen/widen.h"
#include "oracle/formats/llvm_fit.h"

#include <utility>

namespace lockstep::generators {
namespace {

/// In percent. Engines that read only `.lir` can run few of the cases that are widened.
constexpr uint32_t kWideningChance = 12;
constexpr uint32_t kPromiseChance = 20;
constexpr uint32_t kPromiseChanceIfNeeded = 40;
/// Of an even generator's cases for a code generator, which has a way of its own for each op there.
constexpr uint32_t kEvenWideningChance = 80;

void widenCase(Generated &generated, const Profile &profile, const LlvmAudience &audience,
               Random &random) {
  Result<oracle::Case> wide =
      liftToLlvm(generated.subject, [&](llvm::Module &module) { widen(module, random, audience); });
  if (!wide || oracle::firstAvoidedIn(*wide, {.lacking = profile.lacking})) {
    return;
  }
  oracle::Answers answers = oracle::answerDefinedCalls(*wide, kGeneratedLimits);
  if (!wide->calls.empty()) {
    generated.subject = *std::move(wide);
    generated.answers = std::move(answers);
  }
}

} // namespace

Generated generateForLlvm(const Generator &generator, uint64_t seed, uint64_t index,
                          const Profile &profile, const LlvmAudience &audience) {
  Generated generated = generate(generator, seed, index, profile);
  // The complements keep this stream apart from those that pick the generator and make the case.
  Random random(~seed, ~index);
  // A code generator makes little of promises, so for it the two chances change places.
  const bool swaps = audience.onlyGeneratesCode;
  const uint32_t swapped = generator.isEven ? kEvenWideningChance : kPromiseChance;
  if (random.percent(swaps ? swapped : kWideningChance) && canLift(generated.subject)) {
    widenCase(generated, profile, audience, random);
  }
  const uint32_t usual = generator.needsPromises ? kPromiseChanceIfNeeded : kPromiseChance;
  if (random.percent(swaps ? kWideningChance : usual)) {
    addPromises(generated.subject, generated.answers, kGeneratedLimits, random);
  }
  return generated;
}

} // namespace lockstep::generators
