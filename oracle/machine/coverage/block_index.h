#pragma once

#include "oracle/engine/watchable.h"
#include "oracle/machine/coverage/breakpoints.h"
#include "oracle/machine/coverage/elf_code.h"

#include <lockstep/result.h>

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::oracle {

struct IndexedFunction {
  uint32_t firstBlock = 0;
  uint32_t blockCount = 0;
  /// As in `MachineFunction`.
  std::string symbol;
  std::string source;
};

/// The basic blocks of a compiler's file, numbered in order.
struct BlockIndex {
  /// The same only where the numbers mean the same.
  std::string id;
  /// Of the page in which the first block lies.
  uint64_t address = 0;
  /// Where each block starts, counted from there.
  std::vector<uint32_t> heads;
  std::vector<IndexedFunction> functions;
  Landmarks landmarks{};
};

inline constexpr uint64_t kCodePageSize = 4096;

/// From the user's cache, if that build has been indexed before.
Result<BlockIndex> indexBlocks(const CompilerFile &file, const ElfCode &code);

} // namespace lockstep::oracle
