#pragma once

#include "fuzz/blame/neighbours.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace lockstep::fuzz {

/// Which of a witness's neighbours reach the blocks of the compiler that it does.
struct Spectrum {
  struct Row {
    oracle::BlockNumber block = 0;
    /// The right neighbours that reach it, of each kind.
    uint32_t cut = 0;
    uint32_t swapped = 0;
    uint32_t retyped = 0;
    /// The neighbours that go wrong without it.
    uint32_t missedByFailing = 0;
  };

  /// In the order in which the witness reaches them. Helpers are left out, and so is all that a
  /// plain program reaches.
  std::vector<Row> rows;
  /// How many right neighbours there are of these kinds.
  uint32_t cut = 0;
  uint32_t swapped = 0;
};

/// The bench has a map. Nothing if the tool could not be run.
std::optional<Spectrum> takeSpectrum(const Witness &witness, Workbench &bench,
                                     oracle::Prober &prober);

} // namespace lockstep::fuzz
