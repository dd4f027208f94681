#include "fuzz/triage/finding_folder.h"

#include "backend/ir/try.h"
#include "fuzz/store/files.h"
#include "fuzz/triage/finding_report.h"
#include "oracle/case/case_file.h"
#include "oracle/formats/moved_case.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::fuzz {
namespace {

using oracle::FindingKind;

bool failsToCompile(FindingKind kind) {
  return kind == FindingKind::CompilerCrash || kind == FindingKind::CompilerHang;
}

/// A case whose right outcome is another on the engine's target becomes a module for that target.
void nameTarget(Finding &finding) {
  const oracle::Destination &destination = finding.engine.destination;
  if (!oracle::needsMoving(finding.subject, *destination.target)) {
    return;
  }
  Result<oracle::Case> moved = oracle::statedOnTarget(finding.subject, destination, 0);
  if (moved && !std::ranges::equal(moved->calls, finding.subject.calls, {}, &oracle::Call::stated,
                                   &oracle::Call::stated)) {
    finding.subject = *std::move(moved);
  }
}

ScriptResult interpret(const Result<int> &status) {
  if (!status) {
    return {.meaning = "it gave no answer: " + status.error().message};
  }
  std::string_view meaning = "could not tell";
  if (*status == 0) {
    meaning = "did NOT show the failure";
  } else if (*status == 1) {
    meaning = "showed the failure";
  }
  return {*status, fmt::format("it {} (exit status {})", meaning, *status)};
}

} // namespace

Result<Draft> draftFinding(OutFolder &out, Finding &finding,
                           std::span<const oracle::ReproFile> repro, oracle::Worker &worker) {
  nameTarget(finding);
  Draft draft = LOCKSTEP_TRY(out.draft());
  LOCKSTEP_TRY(draft.add({fileNameFor(kOriginalStem, finding.original), finding.original}));
  const std::string reduced = oracle::formatCase(finding.subject);
  LOCKSTEP_TRY(draft.add({fileNameFor(kCaseStem, reduced), reduced}));
  for (const oracle::ReproFile &file : repro) {
    LOCKSTEP_TRY(draft.add(file));
  }
  if (const std::string &test = finding.disagreement.litmusTest; !test.empty()) {
    LOCKSTEP_TRY(draft.add({"race.litmus", test}));
  }
  if (!failsToCompile(finding.disagreement.kind)) {
    const std::string code = worker.assembly(finding.subject, finding.disagreement.engine);
    if (!code.empty()) {
      LOCKSTEP_TRY(draft.add({std::string(kAssemblyFile), code}));
      finding.emulatedCode = finding.engine.destination.target->isHost() ? "" : code;
    }
  }
  if (std::ranges::count(repro, kScriptFile, &oracle::ReproFile::name) != 0) {
    finding.script =
        interpret(worker.runScript(std::filesystem::absolute(draft.path() / kScriptFile)));
  }
  LOCKSTEP_TRY(draft.add({std::string(kReportFile), formatReport(finding)}));
  LOCKSTEP_TRY(draft.add({std::string(kFindingFile), findingJson(recordOf(finding, 1))}));
  return draft;
}

} // namespace lockstep::fuzz
