#include "oracle/machine/coverage/shared_file.h"

#include "oracle/system/channel.h"

#include <fmt/format.h>
#include <sys/mman.h>

namespace lockstep::oracle {

void SharedFile::Unmap::operator()(uint8_t *bytes) const { munmap(bytes, size); }

Result<SharedFile> SharedFile::create(size_t size) {
  SharedFile file;
  file.descriptor_ = Descriptor(memfd_create("lockstep-blocks", MFD_CLOEXEC));
  const int number = file.descriptor_.number();
  void *memory = ftruncate(number, static_cast<off_t>(size)) == 0
                     ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, number, 0)
                     : MAP_FAILED;
  if (memory == MAP_FAILED) {
    return systemFailure("share memory with a worker");
  }
  file.bytes_ = {static_cast<uint8_t *>(memory), Unmap{size}};
  file.path_ = fmt::format("/proc/{}/fd/{}", getpid(), number);
  return file;
}

void SharedFile::protect() { mprotect(bytes(), bytes_.get_deleter().size, PROT_READ); }

} // namespace lockstep::oracle
