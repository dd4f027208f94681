#pragma once

#include "fuzz/blame/witness.h"
#include "fuzz/blame/workbench.h"

#include <cstdint>
#include <optional>
#include <string>

namespace lockstep::fuzz {

/// The one step of a pass with which a witness goes wrong, as a debug counter of LLVM's counts
/// them.
struct GuiltyRewrite {
  std::string counter;
  /// The case is right if only this many steps are taken, and wrong with one more.
  uint32_t before = 0;

  std::string flagWithout() const;
  std::string flagWith() const;
};

/// Nothing if the pass has no counter or the build ignores it, or if the case fails with no step.
std::optional<GuiltyRewrite> findRewrite(const Witness &witness, const Workbench &bench,
                                         oracle::Prober &prober);

} // namespace lockstep::fuzz
