#include "oracle/worker/logbook.h"

#include "oracle/system/channel.h"
#include "oracle/system/clipped.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <tuple>

namespace lockstep::oracle {

/// Only the pages that are written take memory.
struct Logbook::Pages {
  static constexpr size_t kCapacity = size_t{16} * 1024 * 1024;

  std::atomic<uint64_t> sequence;
  Progress progress;
  std::atomic<size_t> used;
  std::array<char, kCapacity> records;
};

void Logbook::Unmap::operator()(Pages *pages) const { munmap(pages, sizeof(Pages)); }

Result<Logbook> Logbook::create() {
  void *memory =
      mmap(nullptr, sizeof(Pages), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    return systemFailure("share memory with a worker");
  }
  Logbook logbook;
  logbook.pages_.reset(static_cast<Pages *>(memory));
  logbook.output_ = Descriptor(memfd_create("worker-output", MFD_CLOEXEC));
  // Appending keeps the writer's position right when the file is truncated under it.
  if (!logbook.output_ || fcntl(logbook.output_.number(), F_SETFL, O_APPEND) != 0) {
    return systemFailure("capture a worker's output");
  }
  return logbook;
}

void Logbook::publish(const Progress &progress) {
  pages_->progress = progress;
  pages_->sequence.store(sequence() + 1, std::memory_order_release);
}

uint64_t Logbook::sequence() const { return pages_->sequence.load(std::memory_order_acquire); }

Progress Logbook::progress() const { return pages_->progress; }

bool Logbook::append(std::string_view record) {
  const size_t used = records().size();
  if (record.size() > Pages::kCapacity - used) {
    return false;
  }
  std::ranges::copy(record, pages_->records.data() + used);
  pages_->used.store(used + record.size(), std::memory_order_release);
  return true;
}

std::string_view Logbook::records() const {
  return {pages_->records.data(), std::min(pages_->used.load(), Pages::kCapacity)};
}

void Logbook::reset() {
  pages_->used = 0;
  publish({});
  truncateOutput(0);
}

std::string Logbook::output() const {
  std::string text(kMaxWorkerOutput, '\0');
  const ssize_t size = pread(output_.number(), text.data(), text.size(), 0);
  text.resize(static_cast<size_t>(std::max<ssize_t>(size, 0)));
  return text.size() < kMaxWorkerOutput ? text : clipped(text, kMaxWorkerOutput - 1);
}

void Logbook::truncateOutput(size_t size) {
  if (lseek(output_.number(), 0, SEEK_END) > static_cast<off_t>(size)) {
    std::ignore = ftruncate(output_.number(), static_cast<off_t>(size));
  }
}

} // namespace lockstep::oracle
