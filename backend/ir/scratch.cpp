#include "backend/ir/scratch.h"

#include "backend/ir/bits.h"

#include <array>
#include <atomic>
#include <functional>
#include <utility>

namespace lockstep {
namespace {

#if __has_feature(address_sanitizer)
/// The sanitizer is to see each array on its own.
constexpr bool kCutsPieces = false;
#else
constexpr bool kCutsPieces = true;
#endif
/// An array that would take a larger share of the block comes from the heap.
constexpr size_t kFewestPieces = 6;
constexpr size_t kBlockSize = 49152;

/// The heap hands long arrays back to the system, and a function of thousands of instructions would
/// spend a tenth of its time on getting those pages again. So one thread at a time has this block.
constexpr size_t kLargeBlockSize = size_t{4} << 20U;
alignas(std::max_align_t) std::array<std::byte, kLargeBlockSize> largeBlock;
constinit std::atomic_flag isLargeBlockTaken;

struct Arena {
  std::byte *begin = nullptr;
  std::byte *top = nullptr;
  std::byte *end = nullptr;
  size_t largestPiece = 0;
  unsigned scopes = 0;
};

constinit thread_local Arena arena;

Arena arenaIn(std::byte *block, size_t size) {
  return {block, block, block + size, kCutsPieces ? size / kFewestPieces : 0};
}

size_t roomFor(size_t size) { return ir::alignUp(size, alignof(std::max_align_t)); }

} // namespace

ScratchScope::ScratchScope() {
  if (arena.scopes == 0 && !isLargeBlockTaken.test_and_set(std::memory_order_acquire)) {
    arena = arenaIn(largeBlock.data(), largeBlock.size());
  } else if (arena.scopes == 0) {
    block_ = std::make_unique_for_overwrite<std::byte[]>(kBlockSize);
    arena = arenaIn(block_.get(), kBlockSize);
  }
  ++arena.scopes;
  start_ = arena.top;
}

ScratchScope::~ScratchScope() {
  arena.top = start_;
  if (--arena.scopes != 0) {
    return;
  }
  arena = {};
  if (!block_) {
    isLargeBlockTaken.clear(std::memory_order_release);
  }
}

void *ScratchScope::allocate(size_t size) {
  if (size > arena.largestPiece || roomFor(size) >= static_cast<size_t>(arena.end - arena.top)) {
    return ::operator new(size);
  }
  return std::exchange(arena.top, arena.top + roomFor(size));
}

void ScratchScope::free(void *memory, size_t size) {
  auto *bytes = static_cast<std::byte *>(memory);
  if (std::less()(bytes, arena.begin) || !std::less()(bytes, arena.end)) {
    ::operator delete(memory);
  } else if (bytes + roomFor(size) == arena.top) {
    // Most arrays die in the reverse order of their birth, so the same few lines stay in the cache.
    arena.top = bytes;
  }
}

} // namespace lockstep
