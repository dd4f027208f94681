#pragma once

#include "fuzz/campaign/job_prober.h"
#include "fuzz/campaign/run_state.h"
#include "fuzz/reduce/reducer.h"
#include "fuzz/triage/attribution.h"
#include "fuzz/triage/confirmation.h"
#include "fuzz/triage/finding.h"
#include "oracle/worker/worker.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::fuzz {

/// Takes one disagreement to a finding: recognises it, or keeps it safe, confirms it, reduces it,
/// blames it, looks it up and publishes it. It is new unless one of these steps shows otherwise.
class Investigator {
public:
  /// Makes the cases that were compiled with the one in hand. Empty if it was compiled alone.
  using Neighbours = std::function<std::optional<Neighbourhood>()>;

  Investigator(RunState &run, oracle::Worker &worker, JobProber &prober)
      : run_(run), worker_(worker), prober_(prober), lab_{run.compilers, prober, worker} {}

  /// `finding` holds the case as it was found. `spentSeconds` went into meeting the disagreement.
  /// After its own attribution come those of the bugs that a known one hid in the case.
  std::vector<Attribution> investigate(Finding finding, double spentSeconds,
                                       const Neighbours &neighbours);

private:
  /// Says which failing variations of a case are no longer the bug in hand.
  using Veto = std::function<bool(const oracle::Case &, const oracle::Disagreement &)>;

  struct Conclusion {
    Attribution::Status status{};
    std::string id;
    bool isRepeat = false;
    /// The case without a known bug's ops.
    std::optional<oracle::Case> rest;
  };

  /// What the base engine makes of a case.
  enum class Base : uint8_t { NotWrong, WrongAlike, WrongOtherwise };

  Base askBase(const oracle::Case &subject, const oracle::Disagreement &disagreement);
  Conclusion excuse();

  /// Nothing if the case is to be examined.
  std::optional<Conclusion> recognise(const Finding &finding, bool &isSample);
  Conclusion conclude(Finding finding, const Neighbours &neighbours, bool &isSample);
  Conclusion examine(Finding finding, Base base, const Neighbours &neighbours);
  void confirm(Finding &finding, const Neighbours &neighbours);
  void shrink(Finding &finding, const Veto &veto);
  void describe(Finding &finding);
  /// Reduces and describes it, makes it ordinary and finds its cause.
  void analyse(Finding &finding, const Veto &veto);
  void widen(Finding &finding, const Veto &veto);
  /// The job's own, but that a failure which is vetoed counts as rejected.
  oracle::Probe probeUnless(const Veto &veto, const oracle::Case &subject,
                            const std::string &engine, const oracle::ProbeOptions &options);
  void name(Finding &finding, const KnownFindings::Match &match);
  KnownFindings::Match identify(Finding &finding, Veto veto);
  void signAsUnreduced(Finding &finding);
  Conclusion publish(Finding finding);

  /// Reductions end at the first, and all probes at the second.
  bool isTimeUp();
  bool isGraceOver();
  bool isPutOff() const;

  RunState &run_;
  oracle::Worker &worker_;
  JobProber &prober_;
  Lab lab_;
  /// Of the finding in hand, if it has been made ordinary since.
  std::optional<Reduced> narrowest_;
  /// Whether the disagreement in hand is new or not only by its reduction, and the exit status too.
  bool earnsOvertime_ = false;
  /// When the disagreement in hand is left for a later run, if it can be.
  std::optional<double> putOffAt_;
};

} // namespace lockstep::fuzz
