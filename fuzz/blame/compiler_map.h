#pragma once

#include "fuzz/store/cause.h"
#include "oracle/machine/coverage/block_map.h"

#include <lockstep/result.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace lockstep::fuzz {

using Blocks = std::vector<oracle::BlockNumber>;

/// The code of one build of LLVM, and what its functions are for. Safe to share between threads.
class CompilerMap {
public:
  static Result<std::unique_ptr<CompilerMap>> create(std::span<const oracle::CompilerFile> files);

  explicit CompilerMap(oracle::BlockMap blocks);

  const oracle::BlockMap &blocks() const { return blocks_; }
  /// The same only where the numbers of blocks mean the same.
  const std::string &build() const { return build_; }

  /// The first block of the same function.
  oracle::BlockNumber entryOf(oracle::BlockNumber block) const;
  /// Its function, such as `InstCombinerImpl::visitAdd`. One with no symbol is told by its address.
  Suspect suspectAt(oracle::BlockNumber block) const;
  /// That function, and which of its blocks this is.
  std::string placeOf(oracle::BlockNumber block) const;
  /// Whether the block's function serves any pass, as containers, builders and the printer do.
  bool isInHelper(oracle::BlockNumber block) const;
  /// Whether the block calls a function that makes or changes instructions or nodes.
  bool rewrites(oracle::BlockNumber block) const;

private:
  struct Role {
    bool isHelper = false;
    bool changesCode = false;
  };

  /// The function's own name or, if it has none, that of the last one before it that has.
  std::string nearestNameOf(const oracle::IndexedFunction &function, size_t file) const;
  Role roleOf(oracle::BlockNumber block) const;

  oracle::BlockMap blocks_;
  std::string build_;
  mutable std::mutex mutex_;
  /// By the first block of a function.
  mutable std::map<oracle::BlockNumber, Role> roles_;
};

} // namespace lockstep::fuzz
