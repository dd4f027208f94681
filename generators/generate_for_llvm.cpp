#include "generators/generator.h"
#include "generators/promise/promises.h"
#include "generators/values/input_rows.h"
#include "generators/widen/widen.h"
#include "oracle/formats/llvm_fit.h"

#include <utility>

namespace lockstep::generators {
namespace {

/// In percent. Engines that read only `.lir` can run few of the cases that are widened.
constexpr uint32_t kWideningChance = 8;
constexpr uint32_t kPromiseChance = 20;

void widenCase(Generated &generated, const Profile &profile, Random &random) {
  Result<oracle::Case> wide =
      liftToLlvm(generated.subject, [&](llvm::Module &module) { widen(module, random); });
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
                          const Profile &profile) {
  Generated generated = generate(generator, seed, index, profile);
  // The complements keep this stream apart from those that pick the generator and make the case.
  Random random(~seed, ~index);
  if (random.percent(kWideningChance) && canLift(generated.subject)) {
    widenCase(generated, profile, random);
  }
  if (random.percent(kPromiseChance)) {
    addPromises(generated.subject, generated.answers, kGeneratedLimits, random);
  }
  return generated;
}

} // namespace lockstep::generators
