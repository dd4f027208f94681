#include "backend/jit/mapping.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace lockstep::jit {
namespace {

int protectionFor(Access access) {
  switch (access) {
  case Access::None:
    break;
  case Access::Read:
    return PROT_READ;
  case Access::ReadWrite:
    return PROT_READ | PROT_WRITE;
  case Access::ReadExecute:
    return PROT_READ | PROT_EXEC;
  }
  return PROT_NONE;
}

std::unexpected<Error> systemFailure(const char *action) {
  return fail(fmt::format("cannot {} memory: {}", action, std::generic_category().message(errno)));
}

} // namespace

Result<Mapping> Mapping::create(size_t size, Access access, int flags) {
  void *pages = mmap(nullptr, size, protectionFor(access), flags | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    return systemFailure("map");
  }
  return Mapping({static_cast<uint8_t *>(pages), size});
}

Result<Mapping> Mapping::reserve(size_t size) { return create(size, Access::None, MAP_PRIVATE); }

Result<Mapping> Mapping::createShared(size_t size) {
  return create(size, Access::ReadWrite, MAP_SHARED);
}

Mapping::~Mapping() {
  if (!pages_.empty()) {
    munmap(pages_.data(), pages_.size());
  }
}

Result<void> protect(std::span<uint8_t> pages, Access access) {
  if (!pages.empty() && mprotect(pages.data(), pages.size(), protectionFor(access)) != 0) {
    return systemFailure("protect");
  }
  return {};
}

Result<void> showAt(std::span<uint8_t> shared, uint8_t *place) {
  // With an old size of zero, the pages stay where they are as well.
  if (!shared.empty() &&
      mremap(shared.data(), 0, shared.size(), MREMAP_MAYMOVE | MREMAP_FIXED, place) == MAP_FAILED) {
    return systemFailure("share");
  }
  return {};
}

void fillWithZeros(std::span<uint8_t> bytes) {
  constexpr size_t kLongStretch = 16 * kPageSize;
  // The system keeps pages that the host has locked.
  if (bytes.size() < kLongStretch || madvise(bytes.data(), bytes.size(), MADV_DONTNEED) != 0) {
    std::ranges::fill(bytes, 0);
  }
}

} // namespace lockstep::jit
