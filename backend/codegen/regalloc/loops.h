#pragma once

#include "backend/codegen/machine_ir.h"
#include "backend/ir/scratch.h"

#include <cstdint>
#include <span>

namespace lockstep::codegen {

/// A run of blocks from the target of a backward edge to its source, widened so that runs nest.
struct Loop {
  uint32_t header = 0;
  uint32_t lastBlock = 0;
  /// The positions of its first and last instructions.
  uint32_t first = 0;
  uint32_t last = 0;
  uint32_t depth = 1;
  /// The last block of the outermost loop around it.
  uint32_t outermostLastBlock = 0;
  bool innermost = true;
};

class Loops {
public:
  explicit Loops(const MachineFunction &function);

  /// Outer loops come before those within them.
  std::span<const Loop> all() const { return loops_; }
  /// The innermost loop that holds the block, or null.
  const Loop *around(uint32_t block) const { return loops_.empty() ? nullptr : around_[block]; }
  /// No block after this one can reach `block`.
  uint32_t horizon(uint32_t block) const {
    const Loop *loop = around(block);
    return loop != nullptr ? loop->outermostLastBlock : block;
  }

private:
  void findRuns(const MachineFunction &function);

  ScratchVector<Loop> loops_;
  ScratchVector<const Loop *> around_;
};

} // namespace lockstep::codegen
