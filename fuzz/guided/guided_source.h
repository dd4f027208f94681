#pragma once

#include "fuzz/sources/sources.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// The maker of cases that are mutants.
inline constexpr std::string_view kMutation = "mutation";

/// What a timed run has learnt, for one batch of cases.
struct Plan {
  /// A generator profile, as text.
  std::string profile;
  /// One for each generator and then one for mutation, or none for the usual ones.
  std::vector<uint32_t> weights;
  /// Some of the run's own corpus entries, by path.
  std::vector<std::string> parents;
};

/// As steering for a `GuidedSource`, to which empty steering is an empty plan.
std::string encodePlan(const Plan &plan);

/// The weights of a plan that has none. Mutants are a third of the cases, if they have parents.
std::vector<uint32_t> usualWeights(std::span<const generators::Generator *const> choices);

/// Generated cases, and among them mutants of a corpus.
class GuidedSource final : public oracle::CaseSource {
public:
  GuidedSource(const GeneratedSource &generated, std::vector<std::filesystem::path> corpus,
               uint64_t seed, Shard shard)
      : generated_(&generated), corpus_(std::move(corpus)), seed_(seed), shard_(shard) {}

  std::optional<uint64_t> size() const override { return generated_->size(); }
  std::string nameOf(uint64_t position) const override { return generated_->nameOf(position); }
  Result<oracle::SourcedCase> make(uint64_t position, std::string_view steering) const override;

private:
  std::optional<oracle::Case> loadParent(const Plan &plan, generators::Random &random) const;
  std::optional<oracle::SourcedCase> makeMutant(const Plan &plan, generators::Random &random) const;

  const GeneratedSource *generated_;
  std::vector<std::filesystem::path> corpus_;
  uint64_t seed_;
  Shard shard_;
};

} // namespace lockstep::fuzz
