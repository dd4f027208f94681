#include "fuzz/store/out_folder.h"

#include "backend/ir/try.h"
#include "fuzz/store/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/Support/Chrono.h>
#include <llvm/Support/FormatVariadic.h>
#include <sys/file.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <random>

namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDrafts = ".drafts";

Result<void> checkWritten(const fs::path &path, std::error_code error) {
  if (error) {
    return fail(fmt::format("cannot write {}: {}", path.string(), error.message()));
  }
  return {};
}

Result<void> createFolder(const fs::path &path) {
  std::error_code error;
  fs::create_directories(path, error);
  return checkWritten(path, error);
}

Result<void> move(const fs::path &from, const fs::path &to) {
  std::error_code error;
  fs::rename(from, to, error);
  return checkWritten(to, error);
}

void removeAll(const fs::path &path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

} // namespace

Draft::~Draft() {
  if (!path_.empty()) {
    removeAll(path_);
  }
}

Result<void> Draft::add(const oracle::ReproFile &file) const {
  // Even a search that enters hidden folders meets no half of a file under its real name.
  const fs::path partial = path_ / ".partial";
  LOCKSTEP_TRY(writeFile(partial, file.contents));
  if (file.executable) {
    std::error_code error;
    fs::permissions(partial, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add, error);
    LOCKSTEP_TRY(checkWritten(partial, error));
  }
  return move(partial, path_ / file.name);
}

Result<bool> Draft::publishAs(const fs::path &target) const {
  LOCKSTEP_TRY(createFolder(target.parent_path()));
  std::error_code error;
  fs::rename(path_, target, error);
  if (error == std::errc::directory_not_empty || error == std::errc::file_exists) {
    return false;
  }
  LOCKSTEP_TRY(checkWritten(target, error));
  return true;
}

bool Draft::replace(const fs::path &target) const {
  return renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0;
}

OutFolder::OutFolder(fs::path root, oracle::Descriptor lock)
    : root_(std::move(root)), lock_(std::move(lock)),
      runName_(llvm::formatv("{0:%Y%m%d-%H%M%S}-{1:x-8}", llvm::sys::toUtcTime(std::time(nullptr)),
                             std::random_device()())
                   .str()) {}

Result<std::unique_ptr<OutFolder>> OutFolder::open(const fs::path &root) {
  if (root.empty()) {
    return fail("the folder for findings has an empty name");
  }
  LOCKSTEP_TRY(createFolder(root));
  LOCKSTEP_TRY(createFolder(root / kDrafts));
  LOCKSTEP_TRY(createFolder(root / kRunsFolder));
  oracle::Descriptor lock(::open((root / kDrafts).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(lock.number(), LOCK_EX | LOCK_NB) == 0) {
    std::ranges::for_each(entriesOf(root / kDrafts), removeAll);
  }
  flock(lock.number(), LOCK_SH);
  return std::make_unique<OutFolder>(root, std::move(lock));
}

std::vector<fs::path> OutFolder::unreducedIn(const fs::path &root) {
  std::vector<fs::path> files = entriesOf(root / kUnreducedFolder);
  for (fs::path &file : files) {
    file = caseFileIn(file, kOriginalStem);
  }
  return files;
}

fs::path OutFolder::findingFolder(std::string_view id) const {
  return root_ / kFindingsFolder / id;
}

Result<Draft> OutFolder::draft() {
  const fs::path path = root_ / kDrafts / fmt::format("{}-{}", runName_, draftCount_++);
  LOCKSTEP_TRY(createFolder(path));
  return Draft(path);
}

Result<void> OutFolder::put(const fs::path &target, std::string_view contents) {
  const Draft folder = LOCKSTEP_TRY(draft());
  const fs::path file = folder.path() / ".partial";
  LOCKSTEP_TRY(writeFile(file, contents));
  return move(file, target);
}

void OutFolder::withdraw(const fs::path &folder) {
  if (const Result<Draft> bin = draft()) {
    std::error_code ignored;
    fs::rename(folder, bin->path(), ignored);
  }
}

Result<fs::path> OutFolder::keepUnreduced(std::string_view text, std::string_view engine) {
  fs::path target = root_ / kUnreducedFolder / shortHash(fmt::format("{}\n{}", engine, text));
  const Draft folder = LOCKSTEP_TRY(draft());
  LOCKSTEP_TRY(folder.add({fileNameFor(kOriginalStem, text), std::string(text)}));
  LOCKSTEP_TRY(folder.publishAs(target));
  return target;
}

fs::path OutFolder::recordPath() const { return root_ / kRunsFolder / (runName_ + ".json"); }

Result<void> OutFolder::recordRun(std::string_view json) { return put(recordPath(), json); }

bool OutFolder::otherRunMentions(std::string_view id) const {
  return std::ranges::any_of(entriesOf(root_ / kRunsFolder), [&](const fs::path &record) {
    return record != recordPath() && readFile(record).value_or("").contains(id);
  });
}

} // namespace lockstep::fuzz
