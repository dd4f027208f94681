#pragma once

#include "oracle/machine/coverage/block_map.h"

#include <span>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// The blocks that one run of a tool reaches. The tool sets breakpoints in its own copy of the
/// code, so the map stays as it is and any number of traces can share it. Every block of the map
/// must be armed.
class BlockTrace {
public:
  static Result<BlockTrace> create(const BlockMap &map);

  /// One of these comes before each run.
  void watchAllBut(std::span<const BlockNumber> blocks) { begin(kAllButListed, blocks); }
  void watchOnly(std::span<const BlockNumber> blocks) { begin(kOnlyListed, blocks); }
  const std::string &logPath() const { return file_.path(); }

  /// Each watched block that the run reached, in the order in which it first did.
  std::span<const Hit> hits() const;
  /// If it crashed: the blocks on its stack, from the innermost on.
  std::span<const BlockNumber> frames() const;

private:
  explicit BlockTrace(SharedFile file) : file_(std::move(file)) {}

  HitLog &log() const { return *reinterpret_cast<HitLog *>(file_.bytes()); }
  void begin(uint32_t arming, std::span<const BlockNumber> blocks);

  SharedFile file_;
};

/// The functions of its own file that a block calls by name.
std::vector<const IndexedFunction *> calleesOf(const BlockMap &map, BlockNumber block);

const IndexedFunction &functionOf(const BlockMap &map, BlockNumber block);

} // namespace lockstep::oracle
