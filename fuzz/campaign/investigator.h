#pragma once

#include "fuzz/campaign/options.h"
#include "fuzz/campaign/run_state.h"
#include "fuzz/triage/finding.h"
#include "oracle/worker/prober.h"
#include "oracle/worker/worker.h"

#include <optional>
#include <string>

namespace lockstep::fuzz {

/// Takes one disagreement to a finding: recognises it, or keeps it safe, confirms it, reduces it,
/// blames it, looks it up and publishes it.
class Investigator {
public:
  Investigator(RunState &run, oracle::Worker &worker) : run_(run), worker_(worker) {}

  /// `finding` holds the case as it was found. `spentSeconds` went into meeting the disagreement.
  Attribution investigate(Finding finding, double spentSeconds);

  /// The worker, with its time added to the run's statistics.
  oracle::Probe probe(const oracle::Case &subject, const std::string &engine,
                      const oracle::ProbeOptions &options);

private:
  struct Conclusion {
    Attribution::Status status{};
    std::string id;
    bool isRepeat = false;
  };

  /// Tries the case again in a process that has run nothing else.
  oracle::Probe confirm(const oracle::Case &subject, const oracle::Disagreement &disagreement);
  bool baseIsRight(const oracle::Case &subject, const oracle::ProbeOptions &options);
  std::optional<Conclusion> recognise(const Finding &finding, bool &isSample);
  Conclusion examine(Finding finding);
  /// False if the run ended before there was anything to report.
  bool identify(Finding &finding);
  void shrink(Finding &finding);
  bool isWorthReportingUnreduced(const Finding &finding);

  RunState &run_;
  oracle::Worker &worker_;
};

} // namespace lockstep::fuzz
