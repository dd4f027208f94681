#pragma once

#include "oracle/engine/engine.h"
#include "oracle/system/descriptor.h"

#include <lockstep/result.h>

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// A folder that is out of sight, and is removed unless it is published first.
class Draft {
public:
  explicit Draft(std::filesystem::path path) : path_(std::move(path)) {}
  Draft(const Draft &) = delete;
  Draft(Draft &&other) noexcept : path_(std::exchange(other.path_, {})) {}
  Draft &operator=(const Draft &) = delete;
  Draft &operator=(Draft &&) = delete;
  ~Draft();

  const std::filesystem::path &path() const { return path_; }
  Result<void> add(const oracle::ReproFile &file) const;
  /// False if there is such a folder already, which then stays as it is.
  Result<bool> publishAs(const std::filesystem::path &target) const;
  /// False on a file system that cannot do so in one step; the target then stays as it is.
  bool replace(const std::filesystem::path &target) const;

private:
  std::filesystem::path path_;
};

/// The folder that `--out` names. All that appears in it appears whole, by a rename, so any number
/// of runs and threads may share it and any of them may be killed.
///
///     findings/ID/                  a finding
///     unreduced/HASH/original.lir   a disagreement that is being reduced, or was when a run died
///     runs/NAME.json                the statistics of one run
///     .drafts/                      what is being written
class OutFolder {
public:
  static Result<std::unique_ptr<OutFolder>> open(const std::filesystem::path &root);
  /// What earlier runs left unreduced.
  static std::vector<std::filesystem::path> unreducedIn(const std::filesystem::path &root);

  OutFolder(std::filesystem::path root, oracle::Descriptor lock);

  std::filesystem::path findingFolder(std::string_view id) const;
  Result<Draft> draft();
  /// Writes or replaces one file.
  Result<void> put(const std::filesystem::path &target, std::string_view contents);
  /// Takes a folder away in one step.
  void withdraw(const std::filesystem::path &folder);

  /// Gives the folder, to be withdrawn once the disagreement is dealt with.
  Result<std::filesystem::path> keepUnreduced(std::string_view text, std::string_view engine);

  Result<void> recordRun(std::string_view json);
  bool otherRunMentions(std::string_view id) const;

private:
  std::filesystem::path recordPath() const;

  std::filesystem::path root_;
  /// Shared by all live runs, so that one which gets it alone may clear away old drafts.
  oracle::Descriptor lock_;
  std::string runName_;
  std::atomic<uint64_t> draftCount_ = 0;
};

} // namespace lockstep::fuzz
