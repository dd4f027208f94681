#include "fuzz/campaign/archive.h"

#include "backend/ir/try.h"
#include "fuzz/store/files.h"
#include "fuzz/triage/finding_folder.h"

#include <algorithm>

namespace lockstep::fuzz {

Result<void> Archive::publish(const std::string &id, oracle::Worker &worker) {
  const std::scoped_lock lock(mutex_);
  const std::filesystem::path folder = out_->findingFolder(id);
  const bool isOurs = written_.contains(id);
  if (std::error_code ignored; isOurs || !std::filesystem::exists(folder / kFindingFile, ignored)) {
    Finding finding = ledger_->smallest(id);
    const auto repro = engines_->reproduce(finding.disagreement.engine, reproRequestFor(finding));
    const Draft draft = LOCKSTEP_TRY(draftFinding(*out_, finding, repro, worker));
    if (isOurs ? draft.replace(folder) : LOCKSTEP_TRY(draft.publishAs(folder))) {
      finding.original = std::string();
      written_[id] = std::move(finding);
    }
  }
  ledger_->setFolder(id, folder.string());
  return {};
}

Result<void> Archive::settle() {
  const std::scoped_lock lock(mutex_);
  const std::vector<FindingRow> rows = ledger_->rows();
  for (const auto &[id, finding] : written_) {
    const auto row = std::ranges::find(rows, id, &FindingRow::id);
    if (row == rows.end()) {
      if (!out_->otherRunMentions(id)) {
        out_->withdraw(out_->findingFolder(id));
      }
    } else if (std::error_code ignored; std::filesystem::exists(row->dir, ignored)) {
      LOCKSTEP_TRY(out_->put(out_->findingFolder(id) / kFindingFile,
                             findingJson(recordOf(finding, row->count))));
    }
  }
  return {};
}

} // namespace lockstep::fuzz
