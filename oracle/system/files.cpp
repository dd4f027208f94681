#include "oracle/system/files.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

namespace lockstep::oracle {

namespace fs = std::filesystem;

Result<std::string> readFile(const fs::path &path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path.string());
  if (!buffer) {
    return fail(fmt::format("{}: {}", path.string(), buffer.getError().message()));
  }
  return (*buffer)->getBuffer().str();
}

Result<void> writeFile(const fs::path &path, std::string_view contents) {
  std::error_code error;
  llvm::raw_fd_ostream stream(fs::absolute(path).string(), error);
  if (!error) {
    stream << contents;
    stream.close();
    error = stream.error();
    stream.clear_error();
  }
  if (error) {
    return fail(fmt::format("cannot write {}: {}", path.string(), error.message()));
  }
  return {};
}

std::string shortHash(std::string_view text) {
  constexpr size_t kHashDigits = 12;
  llvm::MD5 hash;
  hash.update(text);
  return hash.final().digest().substr(0, kHashDigits).str();
}

std::string identityOf(const fs::path &file) {
  std::error_code ignored;
  return fmt::format("{} {} {}", fs::canonical(file, ignored).string(),
                     fs::file_size(file, ignored),
                     fs::last_write_time(file, ignored).time_since_epoch().count());
}

} // namespace lockstep::oracle
