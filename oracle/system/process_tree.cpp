#include "oracle/system/process_tree.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <string>

namespace lockstep::oracle {
namespace {

namespace fs = std::filesystem;

// Positions in /proc/PID/stat, counted from the field after the command's name.
constexpr size_t kStateField = 0;
constexpr size_t kFirstTimeField = 11;
constexpr size_t kTimeFields = 4;
constexpr size_t kResidentField = 21;

/// The words of a file in /proc, after a command's name if there is one. A process may end at any
/// moment, and then there are none.
std::vector<std::string> wordsOf(const fs::path &path) {
  const auto file = llvm::MemoryBuffer::getFileAsStream(path.string());
  if (!file) {
    return {};
  }
  const llvm::StringRef text = (*file)->getBuffer();
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text.contains(')') ? text.rsplit(')').second : text, words);
  return {words.begin(), words.end()};
}

std::vector<fs::path> threadsOf(pid_t process) {
  std::vector<fs::path> threads;
  std::error_code error;
  for (fs::directory_iterator entry(fmt::format("/proc/{}/task", process), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    threads.push_back(entry->path());
  }
  return threads;
}

void addUsage(pid_t process, TreeUsage &usage) {
  const std::vector<std::string> fields = wordsOf(fmt::format("/proc/{}/stat", process));
  if (fields.size() <= kResidentField) {
    return;
  }
  for (size_t field = kFirstTimeField; field < kFirstTimeField + kTimeFields; ++field) {
    usage.cpuSeconds += std::stod(fields[field]) / static_cast<double>(sysconf(_SC_CLK_TCK));
  }
  usage.residentBytes += std::stoull(fields[kResidentField]) * sysconf(_SC_PAGESIZE);
  for (const fs::path &thread : threadsOf(process)) {
    const std::vector<std::string> own = wordsOf(thread / "stat");
    usage.busy |= !own.empty() && (own[kStateField] == "R" || own[kStateField] == "D");
  }
  for (const pid_t child : childrenOf(process)) {
    addUsage(child, usage);
  }
}

} // namespace

TreeUsage measureTree(pid_t root) {
  TreeUsage usage;
  addUsage(root, usage);
  return usage;
}

std::vector<pid_t> childrenOf(pid_t parent) {
  std::vector<pid_t> children;
  for (const fs::path &thread : threadsOf(parent)) {
    for (const std::string &word : wordsOf(thread / "children")) {
      children.push_back(std::stoi(word));
    }
  }
  return children;
}

double cpuSecondsSoFar() {
  constexpr double kMicro = 1e-6;
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  const auto seconds = [](const timeval &time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * kMicro;
  };
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC + seconds(children.ru_utime) +
         seconds(children.ru_stime);
}

} // namespace lockstep::oracle
