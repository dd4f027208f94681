#include "backend/jit/spare_pages.h"

#include "backend/jit/mapping.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace lockstep::jit {
namespace {

constexpr size_t kLongestRun = 8;
constexpr size_t kRunsOfEachLength = 4;

using Shelf = std::atomic<uint8_t *>;

std::span<Shelf> shelvesFor(size_t size) {
  static constinit std::array<std::array<Shelf, kRunsOfEachLength>, kLongestRun> shelves{};
  const size_t length = size / kPageSize;
  return length <= kLongestRun ? shelves[length - 1] : std::span<Shelf>{};
}

bool keep(std::span<uint8_t> pages) {
  const std::span<Shelf> shelves = shelvesFor(pages.size());
  const auto vacant =
      std::ranges::find(shelves, nullptr, [](Shelf &shelf) { return shelf.load(); });
  if (vacant == shelves.end() ||
      mprotect(pages.data(), pages.size(), PROT_READ | PROT_WRITE) != 0) {
    return false;
  }
  std::ranges::fill(pages, 0);
  uint8_t *nothing = nullptr;
  return vacant->compare_exchange_strong(nothing, pages.data());
}

} // namespace

uint8_t *takeSparePages(size_t size) {
  for (Shelf &shelf : shelvesFor(size)) {
    if (uint8_t *pages = shelf.exchange(nullptr)) {
      return pages;
    }
  }
  return nullptr;
}

void releasePages(std::span<uint8_t> pages) {
  if (!keep(pages)) {
    munmap(pages.data(), pages.size());
  }
}

} // namespace lockstep::jit
