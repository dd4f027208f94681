#include "fuzz/merge/merge.h"

#include "backend/ir/try.h"
#include "fuzz/conform/scorecard_file.h"
#include "fuzz/merge/stored_json.h"
#include "fuzz/merge/totals.h"
#include "fuzz/performance/results.h"
#include "fuzz/store/files.h"
#include "fuzz/store/out_folder.h"
#include "oracle/machine/coverage/corpus_entry.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

Result<void> putIfChanged(OutFolder &out, const fs::path &file, std::string_view contents) {
  if (const Result<std::string> present = readFile(file); present && *present == contents) {
    return {};
  }
  std::error_code reportedByPut;
  fs::create_directories(file.parent_path(), reportedByPut);
  return out.put(file, contents);
}

Result<void> copyFolder(OutFolder &out, const fs::path &from, const fs::path &to) {
  if (from == to) {
    return {};
  }
  const Draft draft = LOCKSTEP_TRY(out.draft());
  std::error_code error;
  fs::copy(from, draft.path(), fs::copy_options::recursive | fs::copy_options::copy_symlinks,
           error);
  if (error) {
    return fail(
        fmt::format("cannot copy {} to {}: {}", from.string(), to.string(), error.message()));
  }
  // NFS, as on most clusters, cannot exchange two folders in one step.
  if (!draft.replace(to)) {
    out.withdraw(to);
    LOCKSTEP_TRY(draft.publishAs(to));
  }
  return {};
}

/// A finding that counts towards another is set aside, not dropped: the records of runs name it,
/// and a later merge must be able to tell whose sightings those are.
Result<void> fileFindings(OutFolder &out, const fs::path &root, const Stored &stored,
                          std::vector<FindingRow> &bugs) {
  for (const auto &[id, filed] : stored.findings) {
    const auto bug = std::ranges::find(bugs, id, &FindingRow::id);
    const bool isBug = bug != bugs.end();
    const fs::path target = root / (isBug ? kFindingsFolder : kDuplicatesFolder) / id;
    LOCKSTEP_TRY(copyFolder(out, filed.folder, target));
    out.withdraw(root / (isBug ? kDuplicatesFolder : kFindingsFolder) / id);
    if (isBug) {
      bug->dir = target;
      FindingRecord record = filed.record;
      record.count = bug->count;
      record.known = bug->known;
      record.title = bug->title;
      record.otherEngines = bug->otherEngines;
      LOCKSTEP_TRY(putIfChanged(out, target / kFindingFile, findingJson(record)));
    }
  }
  return {};
}

Result<void> fileTheRest(OutFolder &out, const fs::path &root, const Stored &stored) {
  for (const auto &[name, run] : stored.runs) {
    LOCKSTEP_TRY(putIfChanged(out, root / kRunsFolder / name, run.json));
  }
  for (const auto &[name, file] : stored.unreduced) {
    // A shard that is still running takes these away as it goes.
    if (const Result<std::string> text = readFile(file)) {
      LOCKSTEP_TRY(putIfChanged(out, root / kUnreducedFolder / name / file.filename(), *text));
    }
  }
  if (!stored.scorecard.empty()) {
    LOCKSTEP_TRY(putIfChanged(out, root / kScorecardFile, scorecardJson(stored.scorecard)));
  }
  return stored.bench.empty() ? Result<void>() : putIfChanged(out, root / kBenchFile, stored.bench);
}

std::vector<fs::path> corpusOf(const fs::path &folder) {
  return findCaseFiles(folder / kCorpusFolder).value_or(std::vector<fs::path>());
}

/// The first folder is the one that is written. Its cases keep their names, and none of them goes
/// before all that are to stay are in place.
Result<void> mergeCorpora(OutFolder &out, std::span<const fs::path> folders, Merged &merged) {
  const fs::path &root = folders.front();
  std::map<std::string, fs::path> targetsByText;
  for (const fs::path &folder : folders) {
    for (const fs::path &file : corpusOf(folder)) {
      Result<std::string> text = readFile(file);
      if (!text) {
        merged.warnings.push_back("passed over " + text.error().message);
        continue;
      }
      const fs::path copy = root / kCorpusFolder / (shortHash(*text) + file.extension().string());
      targetsByText.try_emplace(std::move(*text), folder == root ? file : copy);
    }
  }
  std::vector<std::string> texts;
  std::set<fs::path> dropped;
  for (const auto &[text, target] : targetsByText) {
    texts.push_back(text);
    dropped.insert(target);
  }
  for (const size_t kept : oracle::minimiseCorpus(texts)) {
    const fs::path &target = targetsByText.at(texts[kept]);
    LOCKSTEP_TRY(putIfChanged(out, target, texts[kept]));
    dropped.erase(target);
  }
  for (const fs::path &file : dropped) {
    std::error_code ignored;
    fs::remove(file, ignored);
  }
  merged.corpusOffered = texts.size();
  merged.corpusKept = texts.size() - dropped.size();
  return {};
}

Policy policyOf(const Stored &stored) {
  Policy policy{.enginesNamed = true, .openEnded = !stored.runs.empty()};
  for (const auto &[name, run] : stored.runs) {
    policy.strict |= std::ranges::count(run.record.arguments, "--strict") != 0;
  }
  return policy;
}

} // namespace

Result<Merged> mergeFolders(std::span<const fs::path> folders, const fs::path &out) {
  std::vector<std::string> errors;
  std::vector<fs::path> sources{out};
  for (const fs::path &folder : folders) {
    if (!isOutFolder(folder)) {
      errors.push_back(folder.string() + ": no run has written there");
    } else if (std::error_code ignored; !fs::equivalent(folder, out, ignored)) {
      sources.push_back(folder);
    }
  }
  if (errors.size() == folders.size()) {
    return fail(errors.front() + "; name the folders that were given to --out");
  }
  const Stored stored = LOCKSTEP_TRY(readStored(sources));
  const Totals totals = totalsOf(stored);
  Merged merged{.summary = totals.summary, .policy = policyOf(stored), .runs = totals.runs.size()};
  for (const fs::path &folder : folders) {
    if (isOutFolder(folder) && entriesOf(folder / kRunsFolder).empty() &&
        !fs::exists(folder / kBenchFile)) {
      errors.push_back(folder.string() + ": it holds the record of no run");
    }
  }
  errors.insert(errors.end(), totals.errors.begin(), totals.errors.end());
  merged.summary.errors = std::move(errors);
  merged.warnings.assign(totals.gaps.begin(), totals.gaps.end() - std::ssize(totals.errors));

  const std::unique_ptr<OutFolder> folder = LOCKSTEP_TRY(OutFolder::open(out));
  LOCKSTEP_TRY(fileFindings(*folder, out, stored, merged.summary.findings));
  LOCKSTEP_TRY(fileTheRest(*folder, out, stored));
  LOCKSTEP_TRY(mergeCorpora(*folder, sources, merged));
  return merged;
}

} // namespace lockstep::fuzz
