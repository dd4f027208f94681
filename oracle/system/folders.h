#pragma once

#include <lockstep/result.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace lockstep::oracle {

/// The errors of these functions name the path.
Result<std::string> readText(const std::filesystem::path &path);
Result<void> writeText(const std::filesystem::path &path, std::string_view text);

/// A temporary folder, which is removed with this object.
class WorkFolder {
public:
  static Result<WorkFolder> create();
  /// Removes those whose process was killed before it could.
  static void removeAbandoned();

  WorkFolder(const WorkFolder &) = delete;
  WorkFolder(WorkFolder &&other) noexcept : path_(std::exchange(other.path_, {})) {}
  WorkFolder &operator=(const WorkFolder &) = delete;
  WorkFolder &operator=(WorkFolder &&) = delete;
  ~WorkFolder();

  const std::filesystem::path &path() const { return path_; }

private:
  explicit WorkFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

/// Sixteen hex digits.
std::string hashOf(std::string_view text);

using FolderFiller = std::function<Result<void>(const std::filesystem::path &folder)>;

/// The folder in the user's cache for `key`, which must say all that its contents depend on. If
/// there is none, `fill` makes it. It appears whole or not at all.
Result<std::filesystem::path> cachedFolder(std::string_view key, const FolderFiller &fill);

/// Likewise for a text. A failure is not kept.
Result<std::string> cachedText(std::string_view key,
                               const std::function<Result<std::string>()> &make);

} // namespace lockstep::oracle
