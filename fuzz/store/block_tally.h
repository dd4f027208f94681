#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lockstep::fuzz {

struct BlockCount {
  uint64_t reached = 0;
  uint64_t all = 0;

  double share() const {
    return all == 0 ? 0 : static_cast<double>(reached) / static_cast<double>(all);
  }
};

struct PassTally {
  std::string name;
  BlockCount blocks;
};

struct UnreachedFunction {
  std::string name;
  std::string pass;
  uint64_t blocks = 0;
};

/// How much of one compiler's code the cases have reached, with those of the corpus that a run went
/// on from.
struct BlockTally {
  /// They run the same code, so what each of them has reached is not known.
  std::vector<std::string> engines;
  BlockCount blocks;
  /// None without `--aim`.
  BlockCount aimedAt;
  /// Those with the most blocks reached first.
  std::vector<PassTally> passes;
  /// The largest, of passes that ran.
  std::vector<UnreachedFunction> unreached;
};

inline uint64_t blocksReachedIn(std::span<const BlockTally> compilers) {
  uint64_t sum = 0;
  for (const BlockTally &compiler : compilers) {
    sum += compiler.blocks.reached;
  }
  return sum;
}

} // namespace lockstep::fuzz
