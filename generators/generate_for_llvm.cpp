#include "generators/generator.h"
#include "generators/prepare/prepare.h"
#include "generators/promise/promises.h"
#include "generators/values/input_rows.h"
#include "generators/widen/dress_loops.h"
#include "generators/widen/widen.h"
#include "oracle/formats/llvm_fit.h"

#include <utility>

namespace lockstep::generators {
namespace {

/// In percent. Engines that read only `.lir` can run few of the cases that are widened.
constexpr uint32_t kWideningChance = 12;
constexpr uint32_t kPromiseChance = 20;
constexpr uint32_t kPromiseChanceIfNeeded = 40;
constexpr uint32_t kDressingChance = 70;
/// Of an even generator's cases for a code generator, which has a way of its own for each op there.
constexpr uint32_t kEvenWideningChance = 80;
/// Of the cases for passes that run alone. It costs more than most such passes do, so it is kept
/// for those that gain most. InstCombine comes early itself, and takes any form.
constexpr uint32_t kPreparationChance = 12;
constexpr uint32_t kPreparationChanceIfNeeded = 50;
constexpr uint32_t kPreparationChanceForInstCombine = 4;

/// Keeps what there is if the other case is of no use.
void replace(Generated &generated, Result<oracle::Case> other, const Profile &profile) {
  if (!other || oracle::firstAvoidedIn(*other, {.lacking = profile.lacking})) {
    return;
  }
  oracle::Answers answers = oracle::answerDefinedCalls(*other, kGeneratedLimits);
  if (!other->calls.empty()) {
    generated.subject = *std::move(other);
    generated.answers = std::move(answers);
  }
}

bool meetsVectoriser(const LlvmAudience &audience) {
  return audience.passes ? hasPass(*audience.passes, "loop-vectorize")
                         : !audience.onlyGeneratesCode;
}

uint32_t preparationChanceFor(const Generator &generator, std::string_view passes) {
  if (hasPass(passes, "instcombine")) {
    return kPreparationChanceForInstCombine;
  }
  return generator.needsHelp ? kPreparationChanceIfNeeded : kPreparationChance;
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
  if (random.percent(swaps ? swapped : kWideningChance) && canLift(generated.subject) &&
      !profile.lacks(oracle::Ability::WiderIr)) {
    const auto edit = [&](llvm::Module &module) { widen(module, random, audience); };
    replace(generated, liftToLlvm(generated.subject, edit), profile);
  } else if (generator.isForVectoriser && meetsVectoriser(audience) &&
             random.percent(kDressingChance) && canLift(generated.subject)) {
    const auto edit = [&](llvm::Module &module) { dressLoops(module, random); };
    replace(generated, liftToLlvm(generated.subject, edit), profile);
  }
  if (audience.passes && random.percent(preparationChanceFor(generator, *audience.passes)) &&
      canLift(generated.subject)) {
    replace(generated, prepare(generated.subject, *audience.passes, random), profile);
  }
  const bool needsPromises = generator.needsHelp || audience.seesPoison;
  const uint32_t usual = needsPromises ? kPromiseChanceIfNeeded : kPromiseChance;
  if (random.percent(swaps ? kWideningChance : usual)) {
    addPromises(generated.subject, generated.answers, kGeneratedLimits, random);
  }
  return generated;
}

} // namespace lockstep::generators
