#pragma once

#include "generators/conform/sweep.h"
#include "oracle/judge/check.h"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lockstep::fuzz {

enum class Mark : uint8_t {
  NotRun, ///< the run ended first, or the cell has no defined call
  Pass,
  Fail,
  Unsupported ///< or compiled only by falling back to another code generator
};

struct Score {
  Mark mark = Mark::NotRun;
  /// Why it is unsupported.
  std::string reason;
  /// How it fails. The call is counted among the cell's own defined calls.
  oracle::Disagreement disagreement;
  /// Whether it fails only together with the other cells of its batch.
  bool needsBatch = false;
};

struct EngineScores {
  std::string spec;
  /// By cell.
  std::vector<Score> scores;

  uint64_t count(Mark mark) const;
};

/// What each engine made of each cell of a sweep.
struct Scorecard {
  std::span<const generators::Cell> cells;
  std::vector<EngineScores> engines;
};

/// For each engine, a table of ops by types. In a long one, ops that always pass share one row.
std::string formatScorecard(const Scorecard &scorecard);

} // namespace lockstep::fuzz
