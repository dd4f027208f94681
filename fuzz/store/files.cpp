#include "fuzz/store/files.h"

#include "backend/ir/try.h"
#include "generators/front_ends.h"
#include "oracle/case/directives.h"
#include "oracle/formats/load_case.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

Result<void> collectCaseFiles(const fs::path &folder, std::vector<fs::path> &files) {
  std::error_code error;
  if (fs::exists(folder / kFindingFile, error)) {
    files.push_back(caseFileIn(folder, kCaseStem));
    return {};
  }
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) {
      continue;
    }
    if (std::error_code ignored; entry->is_directory(ignored)) {
      LOCKSTEP_TRY(collectCaseFiles(entry->path(), files));
    } else if (oracle::hasCaseExtension(entry->path(), generators::kFrontEnds)) {
      files.push_back(entry->path());
    }
  }
  if (error) {
    return fail(fmt::format("{}: {}", folder.string(), error.message()));
  }
  return {};
}

} // namespace

std::string fileNameFor(std::string_view stem, std::string_view caseText) {
  return fmt::format("{}.{}", stem, oracle::saysItIsLlvm(caseText) ? "ll" : "lir");
}

fs::path caseFileIn(const fs::path &folder, std::string_view stem) {
  fs::path file = folder / fmt::format("{}.ll", stem);
  std::error_code ignored;
  return fs::exists(file, ignored) ? file : file.replace_extension(".lir");
}

std::string describeAt(std::string_view name, const Error &error) {
  std::string place(name);
  if (error.line != 0) {
    place += fmt::format(":{}", error.line);
    place += error.column != 0 ? fmt::format(":{}", error.column) : "";
  }
  return fmt::format("{}: {}", place, error.message);
}

Result<std::vector<fs::path>> findCaseFiles(const fs::path &folder) {
  std::vector<fs::path> files;
  LOCKSTEP_TRY(collectCaseFiles(folder, files));
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> entriesOf(const fs::path &folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

} // namespace lockstep::fuzz
