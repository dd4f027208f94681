#pragma once

#include "fuzz/blame/witness.h"
#include "fuzz/blame/workbench.h"

#include <vector>

namespace lockstep::fuzz {

/// A case that differs from a witness in one way.
struct Neighbour {
  enum class Kind : uint8_t {
    Cut,     ///< right, with a value hidden or a pass left out
    Swapped, ///< right, with another op
    Retyped, ///< right, in other types
    Failing  ///< wrong too
  };

  ToolInput input;
  Kind kind = Kind::Cut;
};

/// The witness with one value hidden from the compiler, with one op or type changed, and so on.
std::vector<Neighbour> neighboursOf(const Witness &witness, const Workbench &bench,
                                    oracle::Prober &prober);

} // namespace lockstep::fuzz
