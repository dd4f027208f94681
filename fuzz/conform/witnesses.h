#pragma once

#include "fuzz/conform/scorecard.h"
#include "fuzz/conform/sweep_source.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace lockstep::fuzz {

/// A cell that fails on an engine, by their places in the scorecard.
struct FailingCell {
  size_t engine = 0;
  size_t cell = 0;
};

/// The cells that fail on their own, in sets that seem to share a cause. That is only a hint for
/// what to reduce first.
std::vector<std::vector<FailingCell>> groupByLikelyCause(const Scorecard &scorecard);

/// A case for each of some failing cells, with the call that fails.
class WitnessSource final : public oracle::CaseSource {
public:
  WitnessSource(const SweepSource &sweep, const Scorecard &scorecard,
                std::vector<FailingCell> witnesses)
      : sweep_(&sweep), scorecard_(&scorecard), witnesses_(std::move(witnesses)) {}

  std::optional<uint64_t> size() const override { return witnesses_.size(); }
  std::string nameOf(uint64_t position) const override;
  Result<oracle::SourcedCase> make(uint64_t position, std::string_view steering) const override;

private:
  const SweepSource *sweep_;
  const Scorecard *scorecard_;
  std::vector<FailingCell> witnesses_;
};

} // namespace lockstep::fuzz
