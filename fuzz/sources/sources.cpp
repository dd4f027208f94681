#include "fuzz/sources/sources.h"

#include "backend/ir/try.h"
#include "generators/mutate/mutate.h"
#include "generators/promise/promises.h"
#include "generators/values/random.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <map>

namespace lockstep::fuzz {
namespace {

/// A profile is coarse, and a selector can also go wrong in what it is about to give up on.
constexpr uint32_t kWholeIrOdds = 4;

} // namespace

std::vector<const generators::Generator *>
Audience::fitting(std::span<const generators::Generator *const> choices) const {
  std::vector<const generators::Generator *> kept;
  for (const generators::Generator *choice : choices) {
    if (!llvm::is_contained(unfit, choice->name)) {
      kept.push_back(choice);
    }
  }
  return kept.empty() ? std::vector(choices.begin(), choices.end()) : kept;
}

Audience GeneratedSource::audienceAvoiding(const generators::Profile &avoided) const {
  Audience audience{avoided};
  for (const generators::Generator *choice : choices_) {
    if (!avoided.isEmpty() && !canStayInside(*choice, avoided)) {
      audience.unfit.push_back(choice->name);
    }
  }
  return audience;
}

void GeneratedSource::suit(std::span<const Limitations> engines) {
  // Sorted, so that the order of the engines does not change the cases.
  std::map<std::pair<std::string, std::string>, const Limitations *> distinct;
  for (const Limitations &each : engines) {
    distinct.emplace(std::pair(formatProfile(each.cannot), formatProfile(each.handsOn)), &each);
  }
  audiences_.clear();
  for (const Limitations *each : llvm::make_second_range(distinct)) {
    const Audience whole = audienceAvoiding(each->cannot);
    generators::Profile both = each->cannot;
    both.add(each->handsOn);
    // No probe asks about it, and a selector that lacks common ops has little of it.
    both.add({.lacking = {oracle::Ability::WiderIr}});
    audiences_.push_back({each->handsOn.isEmpty() ? whole : audienceAvoiding(both), whole});
  }
}

void GeneratedSource::decorate(oracle::SourcedCase &mutant, generators::Random &random) const {
  if (llvmAudience_ && random.oneIn(llvmAudience_->seesPoison ? 2 : 8)) {
    generators::addPromises(mutant.subject, mutant.answers, generators::kMutantLimits, random);
  }
}

const Audience &GeneratedSource::audienceOf(uint64_t index) const {
  // Drawn, since shards take turns too. The swap keeps it apart from a case's other draws.
  generators::Random random(index, ~seed_);
  const Audiences &audiences = audiences_[random.below(audiences_.size())];
  return random.oneIn(kWholeIrOdds) ? audiences.whole : audiences.direct;
}

std::optional<uint64_t> GeneratedSource::size() const {
  return programs_ ? std::optional(shard_.shareOf(*programs_)) : std::nullopt;
}

std::string GeneratedSource::nameOf(uint64_t position) const {
  return fmt::format("case {} of seed {}", shard_.indexAt(position), seed_);
}

Result<oracle::SourcedCase> GeneratedSource::make(uint64_t position,
                                                  std::string_view steering) const {
  return makeFrom(choices_, position, steering);
}

Result<generators::Profile> GeneratedSource::profileAt(uint64_t position,
                                                       std::string_view steering) const {
  generators::Profile profile = LOCKSTEP_TRY(generators::parseProfile(steering));
  profile.add(audienceOf(shard_.indexAt(position)).cannot);
  return profile;
}

Result<oracle::SourcedCase>
GeneratedSource::makeFrom(std::span<const generators::Generator *const> choices, uint64_t position,
                          std::string_view steering) const {
  const uint64_t index = shard_.indexAt(position);
  const Audience &audience = audienceOf(index);
  const generators::Profile profile = LOCKSTEP_TRY(profileAt(position, steering));
  const generators::Generator &generator =
      generators::pickGenerator(audience.fitting(choices), seed_, index);
  generators::Generated generated =
      llvmAudience_ ? generators::generateForLlvm(generator, seed_, index, profile, *llvmAudience_)
                    : generators::generate(generator, seed_, index, profile);
  return oracle::SourcedCase{.subject = std::move(generated.subject),
                             .answers = std::move(generated.answers),
                             .maker = std::string(generator.name)};
}

std::optional<uint64_t> ChainedSource::size() const {
  return tail_->size() ? std::optional(headSize_ + *tail_->size()) : std::nullopt;
}

std::string ChainedSource::nameOf(uint64_t position) const {
  return position < headSize_ ? head_->nameOf(position) : tail_->nameOf(position - headSize_);
}

Result<oracle::SourcedCase> ChainedSource::make(uint64_t position,
                                                std::string_view steering) const {
  return position < headSize_ ? head_->make(position, steering)
                              : tail_->make(position - headSize_, steering);
}

} // namespace lockstep::fuzz
