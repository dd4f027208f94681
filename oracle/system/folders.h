#pragma once

#include "oracle/system/files.h"

#include <lockstep/result.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace lockstep::oracle {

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

using FolderFiller = std::function<Result<void>(const std::filesystem::path &folder)>;

/// The folder in the user's cache for `key`, which must say all that its contents depend on. If
/// there is none, `fill` makes it. It appears whole or not at all.
Result<std::filesystem::path> cachedFolder(std::string_view key, const FolderFiller &fill);

/// Likewise for a text. A failure is not kept.
Result<std::string> cachedText(std::string_view key,
                               const std::function<Result<std::string>()> &make);

} // namespace lockstep::oracle
