#pragma once

#include "fuzz/conform/scorecard.h"
#include "fuzz/conform/sweep_source.h"

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace lockstep::fuzz {

/// The failing cells that are worth reducing: one for each set of cells that seem to share a cause.
class WitnessSource final : public oracle::CaseSource {
public:
  WitnessSource(const SweepSource &sweep, const Scorecard &scorecard);

  /// The case that stands for a failing cell.
  uint64_t witnessFor(size_t engine, size_t cell) const { return positions_.at({engine, cell}); }

  std::optional<uint64_t> size() const override { return witnesses_.size(); }
  std::string nameOf(uint64_t position) const override;
  Result<oracle::SourcedCase> make(uint64_t position, std::string_view steering) const override;

private:
  struct Witness {
    size_t cell = 0;
    const Score *score = nullptr;
  };

  const SweepSource *sweep_;
  std::vector<Witness> witnesses_;
  std::map<std::pair<size_t, size_t>, uint64_t> positions_;
};

} // namespace lockstep::fuzz
