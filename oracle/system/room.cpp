#include "oracle/system/room.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#include <cerrno>
#include <csignal>
#include <cstring>

namespace lockstep::oracle {
namespace {

namespace fs = std::filesystem;

/// A tool that cannot finish its output often removes it, which frees some room again.
constexpr uint64_t kLeastFreeBytes = uint64_t{2} << 20U;

bool isFull(const fs::path &folder) {
  struct statvfs disk{};
  if (statvfs(folder.c_str(), &disk) != 0) {
    return false;
  }
  // A file system that has no fixed size gives zero for its total.
  return (disk.f_blocks != 0 && disk.f_bavail * disk.f_frsize < kLeastFreeBytes) ||
         (disk.f_files != 0 && disk.f_favail == 0);
}

bool holdsFileOfSize(const fs::path &folder, uint64_t size) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    if (std::error_code ignored; entry->file_size(ignored) == size) {
      return true;
    }
  }
  return false;
}

} // namespace

std::optional<std::string> lackOfRoom(const fs::path &folder, std::string_view output) {
  const auto because = [&](std::string_view cause) {
    return fmt::format("a compiler cannot write in {}: {}", folder.parent_path().string(), cause);
  };
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (limit.rlim_cur != RLIM_INFINITY &&
      (output.contains(strerrordesc_np(EFBIG)) || output.contains(sigdescr_np(SIGXFSZ)) ||
       output.contains("SIGXFSZ") || holdsFileOfSize(folder, limit.rlim_cur))) {
    return because(fmt::format("{}, as the limit on file size (ulimit -f) is {} bytes",
                               strerrordesc_np(EFBIG), limit.rlim_cur));
  }
  if (output.contains(strerrordesc_np(EDQUOT))) {
    return because(strerrordesc_np(EDQUOT));
  }
  if (output.contains(strerrordesc_np(ENOSPC)) || isFull(folder)) {
    return because(fmt::format("{}; TMPDIR may name another place", strerrordesc_np(ENOSPC)));
  }
  return std::nullopt;
}

} // namespace lockstep::oracle
