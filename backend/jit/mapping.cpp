#include "backend/jit/mapping.h"

#include <fmt/format.h>
#include <sys/mman.h>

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

Result<Mapping> Mapping::create(size_t size, Access access) {
  // Pages that are about to be written are cheaper to get now than by a fault each. As they are
  // then reserved anyway, the other flag only keeps the kernel from joining them to the heap's
  // mappings, and parting them again, at each change of access.
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS |
                    (access == Access::ReadWrite ? MAP_POPULATE | MAP_NORESERVE : 0);
  void *pages = mmap(nullptr, size, protectionFor(access), flags, -1, 0);
  if (pages == MAP_FAILED) {
    return systemFailure("map");
  }
  return Mapping({static_cast<uint8_t *>(pages), size});
}

Mapping::~Mapping() {
  if (!pages_.empty()) {
    munmap(pages_.data(), pages_.size());
  }
}

Result<void> Mapping::protect(size_t offset, size_t size, Access access) const {
  if (size != 0 && mprotect(data() + offset, size, protectionFor(access)) != 0) {
    return systemFailure("protect");
  }
  return {};
}

} // namespace lockstep::jit
