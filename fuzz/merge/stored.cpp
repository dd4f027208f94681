#include "fuzz/merge/stored.h"

#include "backend/ir/try.h"
#include "fuzz/conform/scorecard_file.h"
#include "fuzz/merge/stored_json.h"
#include "fuzz/performance/results.h"
#include "fuzz/store/files.h"
#include "fuzz/store/json.h"
#include "fuzz/store/out_folder.h"
#include "oracle/case/case_file.h"

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>

namespace lockstep::fuzz {
namespace {

Result<oracle::Case> parseWholeCase(std::string_view text) { return oracle::parseCase(text); }

namespace fs = std::filesystem;

bool isThere(const fs::path &path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

auto progressOf(const StoredRun &run) {
  return std::tuple(run.record.finished, run.record.summary.wallSeconds);
}

/// The less, the better. The text is there so that the order of the folders decides nothing.
auto rankOf(const FiledFinding &filed) {
  const Finding &finding = filed.finding;
  return std::tuple(finding.flaky, !finding.reduced, finding.instructions(),
                    std::string_view(filed.caseText));
}

class Reader {
public:
  Result<void> read(const fs::path &root) {
    for (const fs::path &file : entriesOf(root / kRunsFolder)) {
      if (file.extension() == ".json") {
        LOCKSTEP_TRY(readRun(file));
      }
    }
    for (const std::string_view part : {kFindingsFolder, kDuplicatesFolder}) {
      for (const fs::path &folder : entriesOf(root / part)) {
        if (std::error_code ignored; fs::is_directory(folder, ignored)) {
          LOCKSTEP_TRY(readFinding(folder));
        }
      }
    }
    for (const fs::path &file : OutFolder::unreducedIn(root)) {
      if (isThere(file)) {
        stored_.unreduced.try_emplace(file.parent_path().filename(), file);
      }
    }
    if (isThere(root / kScorecardFile)) {
      LOCKSTEP_TRY(readScorecard(root / kScorecardFile));
    }
    return isThere(root / kBenchFile) ? readBench(root / kBenchFile) : Result<void>();
  }

  Stored take() { return std::move(stored_); }

private:
  /// Nothing for a file that is damaged. `text` gets its contents.
  template <typename T>
  std::optional<T> parseFile(const fs::path &path, Result<T> (*parse)(std::string_view),
                             std::string &text) {
    Result<std::string> contents = readFile(path);
    if (!contents) {
      stored_.damage.push_back(contents.error().message);
      return std::nullopt;
    }
    text = std::move(*contents);
    Result<T> parsed = parse(text);
    if (!parsed) {
      stored_.damage.push_back(describeAt(path.string(), parsed.error()));
      return std::nullopt;
    }
    return std::move(*parsed);
  }

  template <typename T>
  Result<std::optional<T>> parseVersioned(const fs::path &path, int newest,
                                          Result<T> (*parse)(std::string_view), std::string &text) {
    std::optional<T> parsed = parseFile(path, parse, text);
    if (const Result<void> known = refuseNewerFormat(text, newest); !known) {
      return fail(describeAt(path.string(), known.error()));
    }
    return parsed;
  }

  void noteLostFindings(const RunRecord &record, const fs::path &root) {
    for (const FindingRow &row : record.summary.findings) {
      if (!row.dir.empty() && !isThere(root / kFindingsFolder / row.id) &&
          !isThere(root / kDuplicatesFolder / row.id)) {
        stored_.damage.push_back((root / kFindingsFolder / row.id).string() +
                                 ": a run found this, and its folder is gone");
      }
    }
  }

  Result<void> readRun(const fs::path &file) {
    std::string json;
    std::optional<RunRecord> record =
        LOCKSTEP_TRY(parseVersioned(file, kJsonFormat, parseRunRecord, json));
    if (!record) {
      return {};
    }
    noteLostFindings(*record, file.parent_path().parent_path());
    StoredRun run{file, std::move(json), std::move(*record)};
    const auto [place, isFirst] = stored_.runs.try_emplace(file.filename());
    if (isFirst || progressOf(run) > progressOf(place->second)) {
      place->second = std::move(run);
    }
    return {};
  }

  Result<void> readFinding(const fs::path &folder) {
    std::string json;
    const std::optional<FindingRecord> record =
        LOCKSTEP_TRY(parseVersioned(folder / kFindingFile, kJsonFormat, parseFindingJson, json));
    std::string caseText;
    std::optional<oracle::Case> subject =
        record ? parseFile(caseFileIn(folder, kCaseStem), parseWholeCase, caseText) : std::nullopt;
    if (!subject) {
      return {};
    }
    FiledFinding filed{.folder = folder,
                       .record = *record,
                       .caseText = std::move(caseText),
                       .assembly = readFile(folder / kAssemblyFile).value_or(""),
                       .finding = findingFrom(*record, std::move(*subject))};
    // Not the id in the file, which could name a path outside the folder that is written.
    filed.finding.id = folder.filename();

    const auto [place, isFirst] = stored_.findings.try_emplace(filed.finding.id);
    if (isFirst || rankOf(filed) < rankOf(place->second)) {
      place->second = std::move(filed);
    }
    return {};
  }

  Result<void> readScorecard(const fs::path &file) {
    std::string json;
    const auto scorecard =
        LOCKSTEP_TRY(parseVersioned(file, kScorecardFormat, parseScorecard, json));
    for (const StoredScores &scores : scorecard.value_or(std::vector<StoredScores>())) {
      const auto earlier =
          std::ranges::find(stored_.scorecard, scores.engine, &StoredScores::engine);
      (earlier == stored_.scorecard.end() ? stored_.scorecard.emplace_back() : *earlier) = scores;
    }
    return {};
  }

  Result<void> readBench(const fs::path &file) {
    std::string json;
    if (LOCKSTEP_TRY(parseVersioned(file, kBenchFormat, parseBenchJson, json))) {
      stored_.bench = std::move(json);
    }
    return {};
  }

  Stored stored_;
};

} // namespace

bool isOutFolder(const fs::path &folder) {
  constexpr std::array kParts = {kRunsFolder, kFindingsFolder, kUnreducedFolder, kScorecardFile,
                                 kBenchFile};
  return !folder.empty() &&
         std::ranges::any_of(kParts, [&](std::string_view part) { return isThere(folder / part); });
}

Result<Stored> readStored(std::span<const fs::path> folders) {
  Reader reader;
  for (const fs::path &folder : folders) {
    LOCKSTEP_TRY(reader.read(folder));
  }
  return reader.take();
}

} // namespace lockstep::fuzz
