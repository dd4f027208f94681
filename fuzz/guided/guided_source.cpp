#include "fuzz/guided/guided_source.h"

#include <numeric>

namespace lockstep::fuzz {

using generators::Generator;
using generators::Random;

std::vector<uint32_t> usualWeights(std::span<const Generator *const> choices) {
  std::vector<uint32_t> weights;
  for (const Generator *choice : choices) {
    weights.push_back(choice->weight);
  }
  weights.push_back((std::reduce(weights.begin(), weights.end()) + 1) / 2);
  return weights;
}

Result<oracle::SourcedCase> GuidedSource::make(uint64_t position, std::string_view steering) const {
  const Plan plan = decodePlan(steering);
  const std::span<const Generator *const> usual = generated_->choices();
  const std::vector<uint32_t> weights = plan.weights.empty() ? usualWeights(usual) : plan.weights;

  // The seed's successor keeps this stream apart from those of the generators.
  Random random(seed_ + 1, ~shard_.indexAt(position));
  if (!corpus_.empty() &&
      random.below(std::reduce(weights.begin(), weights.end())) < weights.back()) {
    const std::filesystem::path parent = random.pick(corpus_);
    Result<oracle::SourcedCase> mutant = mutator_->mutate(parent, random.pick(corpus_), random);
    // Mutants of LLVM modules have had their promises edited, and their inputs chosen to suit.
    if (mutant && !mutant->subject.llvm) {
      generated_->decorate(*mutant, random);
    }
    if (!mutant || mutant->tally.mutants != 0) {
      return mutant;
    }
  }
  std::vector<Generator> weighted(usual.size());
  std::vector<const Generator *> choices;
  for (size_t index = 0; index < usual.size(); ++index) {
    weighted[index] = *usual[index];
    weighted[index].weight = weights[index];
    choices.push_back(&weighted[index]);
  }
  return generated_->makeFrom(choices, position, plan.profile);
}

} // namespace lockstep::fuzz
