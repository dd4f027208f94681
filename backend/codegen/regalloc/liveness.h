#pragma once

#include "backend/codegen/machine_ir.h"
#include "backend/codegen/regalloc/loops.h"
#include "backend/ir/scratch.h"

#include <cstdint>
#include <limits>
#include <span>

namespace lockstep::codegen {

/// Where values are defined, used and live. Constants have only their uses.
///
/// Exact live-in sets can be quadratic in size, so finding them has a budget that is linear. A
/// value that exceeds it is *wide*: it is in no set, and counts as live from its definition to the
/// last block that could reach a use.
class Liveness {
public:
  static constexpr uint32_t kNever = std::numeric_limits<uint32_t>::max();

  struct Lifetime {
    /// The position of the definition, and its block.
    uint32_t definition = 0;
    uint32_t block = 0;
    /// The last position at which it is live.
    uint32_t end = 0;
    bool wide = false;
  };

  Liveness(const MachineFunction &function, const Loops &loops);

  const Lifetime &lifetime(VReg value) const { return lifetimes_[value.index]; }
  /// The positions in rising order, and then `kNever`.
  std::span<const uint32_t> uses(VReg value) const {
    const uint32_t begin = firstUse_[value.index];
    return {uses_.data() + begin, firstUse_[value.index + 1] - begin};
  }
  bool isUsedIn(VReg value, const Loop &loop) const;
  /// Without the block's own parameters.
  std::span<const VReg> liveIn(uint32_t block) const {
    return {liveIn_.data() + firstLiveIn_[block], firstLiveIn_[block + 1] - firstLiveIn_[block]};
  }

private:
  class Walk;

  void findUses(const MachineFunction &function);
  void findLiveIns(const MachineFunction &function, const Loops &loops);

  ScratchVector<Lifetime> lifetimes_;
  ScratchVector<uint32_t> firstUse_;
  ScratchVector<uint32_t> uses_;
  ScratchVector<uint32_t> firstLiveIn_;
  ScratchVector<VReg> liveIn_;
};

} // namespace lockstep::codegen
