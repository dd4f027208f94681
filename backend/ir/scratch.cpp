#include "backend/ir/scratch.h"

#include "backend/ir/bits.h"

#include <functional>
#include <utility>

namespace lockstep {
namespace {

#if __has_feature(address_sanitizer)
/// The sanitizer is to see each array on its own.
constexpr size_t kLargestPiece = 0;
#else
constexpr size_t kLargestPiece = 8192;
#endif
constexpr size_t kBlockSize = 49152;

struct Arena {
  std::byte *begin = nullptr;
  std::byte *top = nullptr;
  std::byte *end = nullptr;
};

constinit thread_local Arena arena;

size_t roomFor(size_t size) { return ir::alignUp(size, alignof(std::max_align_t)); }

} // namespace

ScratchScope::ScratchScope() {
  if (arena.begin == nullptr) {
    block_ = std::make_unique_for_overwrite<std::byte[]>(kBlockSize);
    arena = {block_.get(), block_.get(), block_.get() + kBlockSize};
  }
  start_ = arena.top;
}

ScratchScope::~ScratchScope() {
  arena.top = start_;
  if (block_) {
    arena = {};
  }
}

void *ScratchScope::allocate(size_t size) {
  if (size > kLargestPiece || roomFor(size) >= static_cast<size_t>(arena.end - arena.top)) {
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
