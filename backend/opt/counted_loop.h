#pragma once

#include "backend/opt/unit.h"

#include <cstdint>
#include <optional>

namespace lockstep::opt {

/// A loop whose rounds are straight code: a header that ends in the only test, and perhaps one more
/// block. The test compares a counter, which has a constant step, with a bound.
struct CountedLoop {
  Block before;
  Block header;
  /// The header itself if there is no other block.
  Block latch;
  Block exit;

  /// A phi of the header.
  Value counter;
  /// The loop goes on while `counter + offset`, in the bound's type, stands so to the bound.
  Predicate predicate{};
  Value bound;
  Bits offset = 0;
  Bits step = 0;

  /// The instructions of a round, but for phis and branches. They can all be copied.
  ScratchVector<Value> round;

  bool defines(const ir::Body &body, Value value) const {
    const Block home = body.blockOf(body.definition(value));
    return home == header || home == latch;
  }
};

/// The `c` of `base + c`.
std::optional<Bits> constantAddedTo(const ir::Body &body, Value sum, Value base);
ScratchVector<Value> phisOf(const ir::Body &body, Block block);

/// Nothing if the block is not the header of such a loop, or a round has more instructions.
std::optional<CountedLoop> countedLoopAt(Unit &unit, Block header, size_t longestRound);

} // namespace lockstep::opt
