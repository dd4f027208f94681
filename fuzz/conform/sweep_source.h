#pragma once

#include "generators/conform/sweep.h"
#include "oracle/worker/case_source.h"

#include <cstddef>
#include <span>
#include <vector>

namespace lockstep::fuzz {

/// Neighbouring cells of a sweep.
struct CellRange {
  size_t first = 0;
  size_t count = 0;
};

/// The cells of a sweep, many to a case. A case's note has a letter for each of its cells.
class SweepSource final : public oracle::CaseSource {
public:
  /// The note's letter for a cell that is left with no call.
  static constexpr char kUndefined = '-';

  SweepSource(std::span<const Op> ops, std::span<const Type> types,
              std::span<const generators::builtins::Builtin *const> builtins = {});

  std::span<const generators::Cell> cells() const { return cells_; }
  CellRange batch(uint64_t position) const { return batches_[position]; }
  CellRange batchOf(size_t cell) const;
  /// With only its defined calls.
  generators::Batch build(CellRange range, oracle::Answers *answers = nullptr) const;

  std::optional<uint64_t> size() const override { return batches_.size(); }
  std::string nameOf(uint64_t position) const override;
  Result<oracle::SourcedCase> make(uint64_t position, std::string_view steering) const override;

private:
  std::vector<generators::Cell> cells_;
  std::vector<CellRange> batches_;
};

} // namespace lockstep::fuzz
