#include "oracle/machine/coverage/block_map.h"

#include "backend/ir/try.h"
#include "oracle/system/channel.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>

namespace lockstep::oracle {

Result<IndexedFile> IndexedFile::open(const CompilerFile &file) {
  ElfCode code = LOCKSTEP_TRY(ElfCode::open(file.path));
  BlockIndex index = LOCKSTEP_TRY(indexBlocks(file, code));
  return IndexedFile{file, std::move(code), std::move(index)};
}

Result<BlockMap> BlockMap::create(std::vector<IndexedFile> files) {
  if (files.size() > kMostArmedFiles) {
    return fail(fmt::format("the compilers have over {} libraries", +kMostArmedFiles));
  }
  const auto board = std::make_unique<Board>();
  for (IndexedFile &file : files) {
    file.firstBlock = board->blockCount;
    board->blockCount += file.index.heads.size();
  }
  uint64_t size = llvm::alignTo(
      sizeof(Board) + board->blockCount * (sizeof(uint32_t) + sizeof(uint8_t)), kCodePageSize);
  for (const IndexedFile &file : files) {
    struct stat status{};
    if (stat(file.file.path.c_str(), &status) != 0) {
      return systemFailure("read " + file.file.path.string());
    }
    const uint64_t codeSize = llvm::alignTo(file.index.heads.back() + 1, kCodePageSize);
    // A huge page can be mapped only where its place in the file and its address are aligned alike.
    size += codeSize > kHugePageSize ? (file.index.address - size) % kHugePageSize : 0;
    ArmedFile &armed = board->files[board->fileCount++];
    armed = {.device = status.st_dev,
             .inode = status.st_ino,
             .modified = status.st_mtime,
             .address = file.index.address,
             .size = codeSize,
             .position = size,
             .firstBlock = file.firstBlock,
             .blockCount = static_cast<uint32_t>(file.index.heads.size()),
             .landmarks = file.index.landmarks,
             .isInProcess = file.file.isInProcess};
    size += armed.size;
  }
  BlockMap map;
  map.board_ = LOCKSTEP_TRY(SharedFile::create(size));
  map.claims_ = LOCKSTEP_TRY(SharedFile::create(board->blockCount));
  *reinterpret_cast<Board *>(map.board_.bytes()) = *board;
  for (size_t position = 0; position < files.size(); ++position) {
    map.copyArmed(files[position], board->files[position]);
  }
  map.board_.protect();
  map.files_ = std::move(files);
  return map;
}

void BlockMap::copyArmed(const IndexedFile &file, const ArmedFile &armed) {
  uint8_t *code = board_.bytes() + armed.position;
  std::ranges::copy(file.code.bytesAt(armed.address, armed.size), code);
  std::ranges::copy(file.index.heads, heads() + armed.firstBlock);
  uint8_t *firstByte = firstBytes() + armed.firstBlock;
  for (const uint32_t head : file.index.heads) {
    *firstByte++ = std::exchange(code[head], kBreakpointByte);
  }
}

size_t BlockMap::fileOf(BlockNumber block) const {
  return std::ranges::upper_bound(files_, block, {}, &IndexedFile::firstBlock) - files_.begin() - 1;
}

void BlockMap::patch(std::span<const BlockNumber> blocks, bool arms) const {
  if (blocks.empty()) {
    return;
  }
  // A worker has closed the descriptors that it inherited.
  const Descriptor file(open(boardPath().c_str(), O_WRONLY | O_CLOEXEC));
  for (const BlockNumber block : blocks) {
    const uint8_t byte = arms ? uint8_t{kBreakpointByte} : firstBytes()[block];
    const uint64_t position = board().files[fileOf(block)].position + heads()[block];
    std::ignore = pwrite(file.number(), &byte, 1, static_cast<off_t>(position));
  }
}

void BlockMap::arm(std::span<const BlockNumber> blocks) const { patch(blocks, true); }

void BlockMap::disarm(std::span<const BlockNumber> blocks) const { patch(blocks, false); }

bool BlockMap::claim(BlockNumber block) const {
  return std::atomic_ref(claims_.bytes()[block]).exchange(1, std::memory_order_relaxed) == 0;
}

uint32_t BlockMap::countClaimed(BlockNumber first, uint32_t count) const {
  return std::ranges::count(std::span(claims_.bytes() + first, count), 1);
}

} // namespace lockstep::oracle
