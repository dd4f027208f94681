#include "oracle/system/folders.h"

#include "backend/ir/try.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace lockstep::oracle {
namespace {

namespace fs = std::filesystem;

fs::path temporaryRoot() {
  llvm::SmallString<0> root;
  llvm::sys::path::system_temp_directory(true, root);
  return fs::absolute(root.c_str());
}

/// A process id follows. It means something only within its namespace, so that is named too.
std::string workPrefix() {
  std::error_code ignored;
  const fs::path space = fs::read_symlink("/proc/self/ns/pid", ignored);
  return fmt::format("lockstep-{}-", shortHash(space.string()));
}

Result<fs::path> createUnique(const fs::path &prefix) {
  llvm::SmallString<0> path;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory(prefix.string(), path)) {
    return fail(fmt::format("cannot make a folder in {}: {}", prefix.parent_path().string(),
                            error.message()));
  }
  return path.c_str();
}

Result<fs::path> cacheRoot() {
  llvm::SmallString<0> userCache;
  if (!llvm::sys::path::cache_directory(userCache)) {
    return fail("there is no folder for caches: set XDG_CACHE_HOME");
  }
  fs::path root = fs::absolute(userCache.c_str()) / "lockstep";
  std::error_code error;
  fs::create_directories(root, error);
  if (error) {
    return fail(fmt::format("cannot make {}: {}; XDG_CACHE_HOME may name another place",
                            root.string(), error.message()));
  }
  return root;
}

} // namespace

Result<WorkFolder> WorkFolder::create() {
  return WorkFolder(
      LOCKSTEP_TRY(createUnique(temporaryRoot() / fmt::format("{}{}", workPrefix(), getpid()))));
}

void WorkFolder::removeAbandoned() {
  constexpr unsigned kDecimal = 10;
  const std::string prefix = workPrefix();
  std::error_code error;
  for (fs::directory_iterator entry(temporaryRoot(), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    llvm::StringRef name = llvm::sys::path::filename(entry->path().native());
    pid_t owner = 0;
    if (name.consume_front(prefix) && !name.consumeInteger(kDecimal, owner) &&
        kill(owner, 0) != 0 && errno == ESRCH) {
      const WorkFolder abandoned(entry->path());
    }
  }
}

WorkFolder::~WorkFolder() {
  if (!path_.empty()) {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
}

Result<fs::path> cachedFolder(std::string_view key, const FolderFiller &fill) {
  fs::path folder = LOCKSTEP_TRY(cacheRoot()) / shortHash(key);
  std::error_code ignored;
  if (fs::exists(folder, ignored)) {
    return folder;
  }
  const fs::path draft = LOCKSTEP_TRY(createUnique(folder));
  const Result<void> filled = fill(draft);
  if (filled) {
    // It fails if another process was quicker, and that one's folder is as good.
    fs::rename(draft, folder, ignored);
  }
  fs::remove_all(draft, ignored);
  LOCKSTEP_TRY(filled);
  return folder;
}

Result<std::string> cachedText(std::string_view key,
                               const std::function<Result<std::string>()> &make) {
  constexpr std::string_view kFile = "text";
  const auto fill = [&](const fs::path &folder) -> Result<void> {
    return writeFile(folder / kFile, LOCKSTEP_TRY(make()));
  };
  return readFile(LOCKSTEP_TRY(cachedFolder(key, fill)) / kFile);
}

} // namespace lockstep::oracle
