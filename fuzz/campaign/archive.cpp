#include "fuzz/campaign/archive.h"

#include "backend/ir/try.h"
#include "fuzz/store/files.h"
#include "fuzz/triage/explanation.h"
#include "fuzz/triage/finding_folder.h"
#include "fuzz/triage/finding_report.h"

#include <algorithm>

namespace lockstep::fuzz {

Result<void> Archive::publish(const std::string &id, oracle::Worker &worker, const Lab &lab) {
  const std::scoped_lock lock(mutex_);
  const std::filesystem::path folder = out_->findingFolder(id);
  const bool isOurs = written_.contains(id);
  if (std::error_code ignored; isOurs || !std::filesystem::exists(folder / kFindingFile, ignored)) {
    Finding finding = ledger_->smallest(id);
    const std::string &engine = finding.disagreement.engine;
    prepareForReport(finding, lab);
    if (finding.remark.empty() && engine != oracle::kReferenceName) {
      finding.blame.variants =
          tryVariants(finding.subject, finding.disagreement, finding.engine, lab.prober);
    }
    const auto repro = reproFilesFor(finding, engines_->find(engine), lab);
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
  for (auto &[id, finding] : written_) {
    const auto row = std::ranges::find(rows, id, &FindingRow::id);
    if (row == rows.end()) {
      if (!out_->otherRunMentions(id)) {
        out_->withdraw(out_->findingFolder(id));
      }
    } else if (std::error_code ignored; std::filesystem::exists(row->dir, ignored)) {
      if (std::exchange(finding.otherEngines, row->otherEngines) != row->otherEngines) {
        LOCKSTEP_TRY(out_->put(out_->findingFolder(id) / kReportFile, formatReport(finding)));
      }
      LOCKSTEP_TRY(out_->put(out_->findingFolder(id) / kFindingFile,
                             findingJson(recordOf(finding, row->count))));
    }
  }
  return {};
}

} // namespace lockstep::fuzz
