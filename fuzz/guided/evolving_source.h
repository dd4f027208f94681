#pragma once

#include "fuzz/sources/sources.h"

#include <cstdint>

namespace lockstep::fuzz {

/// The cases of a plan's errands, and in the other slots those of another source.
class EvolvingSource final : public oracle::CaseSource {
public:
  /// `generated` says what each case must keep away from.
  EvolvingSource(const CaseSource &others, const GeneratedSource &generated, uint64_t seed,
                 Shard shard)
      : others_(&others), generated_(&generated), seed_(seed), shard_(shard) {}

  std::optional<uint64_t> size() const override { return others_->size(); }
  std::string nameOf(uint64_t position) const override { return others_->nameOf(position); }
  Result<oracle::SourcedCase> make(uint64_t position, std::string_view steering) const override;

private:
  const CaseSource *others_;
  const GeneratedSource *generated_;
  uint64_t seed_;
  Shard shard_;
};

} // namespace lockstep::fuzz
