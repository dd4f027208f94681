#pragma once

#include "fuzz/guided/plan.h"
#include "fuzz/sources/mutant_source.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// The weights of a plan that has none. Mutants are a third of the cases, if they have parents.
std::vector<uint32_t> usualWeights(std::span<const generators::Generator *const> choices);

/// Generated cases, and among them mutants of the user's corpus.
class GuidedSource final : public oracle::CaseSource {
public:
  GuidedSource(const GeneratedSource &generated, std::vector<std::filesystem::path> corpus,
               const FileMutator &mutator, uint64_t seed, Shard shard)
      : generated_(&generated), corpus_(std::move(corpus)), mutator_(&mutator), seed_(seed),
        shard_(shard) {}

  std::optional<uint64_t> size() const override { return generated_->size(); }
  std::string nameOf(uint64_t position) const override { return generated_->nameOf(position); }
  Result<oracle::SourcedCase> make(uint64_t position, std::string_view steering) const override;

private:
  const GeneratedSource *generated_;
  std::vector<std::filesystem::path> corpus_;
  const FileMutator *mutator_;
  uint64_t seed_;
  Shard shard_;
};

} // namespace lockstep::fuzz
