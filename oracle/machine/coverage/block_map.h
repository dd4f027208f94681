#pragma once

#include "oracle/machine/coverage/block_index.h"
#include "oracle/machine/coverage/shared_file.h"

#include <lockstep/result.h>

#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::oracle {

/// Numbered through all the files of a map.
using BlockNumber = uint32_t;

/// A compiler's file, opened and indexed.
struct IndexedFile {
  static Result<IndexedFile> open(const CompilerFile &file);

  CompilerFile file;
  ElfCode code;
  BlockIndex index;
  /// Once it is in a map.
  BlockNumber firstBlock = 0;
};

/// The blocks of a run's compilers: the board of breakpoints.h, and which blocks a case has
/// claimed. Every process that is forked later shares both, and any thread may use them.
class BlockMap {
public:
  /// Every block is armed, and none is claimed.
  static Result<BlockMap> create(std::vector<IndexedFile> files);

  std::span<const IndexedFile> files() const { return files_; }
  uint32_t blockCount() const { return board().blockCount; }
  const std::string &boardPath() const { return board_.path(); }
  /// The position among `files` of the one that has the block.
  size_t fileOf(BlockNumber block) const;

  void arm(std::span<const BlockNumber> blocks) const;
  void disarm(std::span<const BlockNumber> blocks) const;

  /// False if it was claimed before.
  bool claim(BlockNumber block) const;
  bool isClaimed(BlockNumber block) const { return claims_.bytes()[block] != 0; }
  uint32_t countClaimed(BlockNumber first, uint32_t count) const;

private:
  const Board &board() const { return *reinterpret_cast<const Board *>(board_.bytes()); }
  uint32_t *heads() const { return reinterpret_cast<uint32_t *>(board_.bytes() + sizeof(Board)); }
  uint8_t *firstBytes() const { return reinterpret_cast<uint8_t *>(heads() + blockCount()); }
  void copyArmed(const IndexedFile &file, const ArmedFile &armed);
  void patch(std::span<const BlockNumber> blocks, bool arms) const;

  std::vector<IndexedFile> files_;
  SharedFile board_;
  SharedFile claims_;
};

} // namespace lockstep::oracle
