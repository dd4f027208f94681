#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lockstep::oracle {

/// A temporary folder in which a test runs outside tools. Its name is one that needs quoting.
class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder(ScratchFolder &&) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ScratchFolder &operator=(ScratchFolder &&) = delete;
  ~ScratchFolder();

  const std::filesystem::path &path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path &name) const { return path_ / name; }
  /// Empty for a file that is missing.
  std::string read(const std::filesystem::path &name) const;
  void write(std::string_view name, std::string_view contents, bool executable = false) const;
  /// The exit status of a shell command that starts in the folder.
  int run(std::string_view command) const;
  /// What the last command printed, on both streams.
  std::string output() const;

private:
  std::filesystem::path path_;
};

/// Throws if the file cannot be read.
std::string contentsOf(const std::filesystem::path &path);

} // namespace lockstep::oracle
