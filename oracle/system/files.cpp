#include "oracle/system/files.h"

#include <fmt/format.h>

namespace lockstep::oracle {

namespace fs = std::filesystem;

std::string identityOf(const fs::path &file) {
  std::error_code ignored;
  return fmt::format("{} {} {}", fs::canonical(file, ignored).string(),
                     fs::file_size(file, ignored),
                     fs::last_write_time(file, ignored).time_since_epoch().count());
}

} // namespace lockstep::oracle
