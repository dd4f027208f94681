#include "oracle/tests/support/scratch_folder.h"

#include "oracle/system/shell_word.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <stdexcept>

namespace lockstep::oracle {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
  std::string pattern = fs::temp_directory_path() / "lockstep's tëst XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::runtime_error("cannot make " + pattern);
  }
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string ScratchFolder::read(const fs::path &name) const {
  std::ifstream file(path_ / name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void ScratchFolder::write(std::string_view name, std::string_view contents, bool executable) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << contents;
  if (executable) {
    fs::permissions(path_ / name, fs::perms::owner_exec, fs::perm_options::add);
  }
}

int ScratchFolder::run(std::string_view command) const {
  const std::string line =
      fmt::format("cd {} && ({}) >command.log 2>&1", shellWord(path_.string()), command);
  return WEXITSTATUS(std::system(line.c_str())); // NOLINT(bugprone-command-processor)
}

std::string ScratchFolder::output() const { return contentsOf(path_ / "command.log"); }

std::string contentsOf(const fs::path &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw std::runtime_error("cannot read " + path.string());
  }
  return {std::istreambuf_iterator<char>(file), {}};
}

} // namespace lockstep::oracle
