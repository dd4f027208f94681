#pragma once

#include "fuzz/blame/spectrum.h"

#include <optional>

namespace lockstep::fuzz {

/// What a spectrum says of where the fault lies.
///
/// A reduced case needs all that it has, so the blocks that none of its right neighbours reach are
/// those of the guilty rewrite and of what follows from it. The first of them that makes or changes
/// an instruction is taken for that rewrite.
struct Ranking {
  /// Nothing if the compiler changes code only in ways that it does for right neighbours too. The
  /// fault is then in what it concluded before.
  std::optional<oracle::BlockNumber> rewrite;
  /// Whether that block tells the cause by itself. It does not after a long analysis, or if no
  /// neighbour was there to rule others out.
  bool isSharp = false;
  /// As in `Cause`.
  Blocks core;
  Blocks reached;
  /// A block of each function to look in, the likeliest first.
  Blocks suspects;
};

/// Nothing if the case reaches only helpers, beside what a plain program does.
std::optional<Ranking> rank(const Spectrum &spectrum, const CompilerMap &map);

} // namespace lockstep::fuzz
