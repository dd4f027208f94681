#pragma once

#include "fuzz/blame/evidence.h"
#include "fuzz/store/known_case.h"
#include "fuzz/triage/finding.h"
#include "fuzz/triage/signature.h"
#include "oracle/worker/prober.h"

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <tuple>

namespace lockstep::fuzz {

/// Tells whether a finding is known. A known case counts only while it still fails on the engine at
/// hand in the way that is recorded, so one whose bug is fixed hides nothing, and neither does one
/// that a new bug breaks in another way. Safe to share between threads.
class KnownFindings {
public:
  struct Match {
    /// Null for a new finding.
    const KnownCase *known = nullptr;
    /// Whether a new finding looks like a known one, and only the evidence tells them apart.
    bool isLookalike = false;
  };

  KnownFindings(std::span<const KnownCase> cases, EvidenceRoom &room)
      : cases_(cases), room_(&room) {}

  /// The finding is signed.
  Match match(const Finding &finding, const Lab &lab);
  /// Without a probe: whether an unreduced finding could turn out to be known.
  bool mayMatch(const Finding &finding) const;
  /// Whether this is the very case of a known finding.
  bool holds(const oracle::Case &subject) const;

private:
  enum class Form : bool { AsWritten, Reduced };
  enum class Support : uint8_t { None, Likeness, Proof };

  struct Sighting {
    oracle::Case subject;
    oracle::Disagreement disagreement;
    Blame blame;
    BugSignature signature;
  };

  /// Those that may have the finding's cause, the ones with most of its ops first.
  std::vector<const KnownCase *> candidatesFor(const Finding &finding) const;
  /// For a finding that has a cause.
  Match matchByCause(const Finding &finding, const Lab &lab);
  bool sharesCause(const Finding &finding, const KnownCase &known, const Lab &lab);
  /// One probe in a run, which rules most cases out.
  std::optional<oracle::Disagreement> failureOf(const KnownCase &known, const std::string &engine,
                                                oracle::Prober &prober);
  /// Of the known case on this engine. None if it is not sighted.
  std::vector<Cause> causesOf(const KnownCase &known, const oracle::EngineInfo &engine, Form form,
                              const Lab &lab);

  /// Nothing unless the engine gets the case wrong as recorded.
  std::optional<Sighting> sight(const KnownCase &known, const oracle::EngineInfo &engine, Form form,
                                oracle::Prober &prober);
  Support weigh(const Finding &finding, const KnownCase &known, Form form, oracle::Prober &prober);
  /// `sighted` is what the engine at hand makes of the known case.
  static Support compare(const Finding &finding, const KnownCase &known,
                         const BugSignature &sighted, oracle::Prober &prober);
  /// An LLVM module may be used by only one thread at a time.
  std::unique_lock<std::mutex> claim(const KnownCase &known) const;

  std::span<const KnownCase> cases_;
  EvidenceRoom *room_;
  mutable std::mutex llvmMutex_;
  std::mutex mutex_;
  std::map<std::tuple<const KnownCase *, std::string, Form>, std::optional<Sighting>> sightings_;
  std::map<std::tuple<const KnownCase *, std::string, Form>, std::vector<Cause>> causes_;
  std::map<std::pair<const KnownCase *, std::string>, std::optional<oracle::Disagreement>>
      failures_;
};

/// True unless the engine is a build of the user's own, and the stock release does not fail alike.
bool stockFailsToo(const oracle::Case &subject, const oracle::Disagreement &disagreement,
                   oracle::Prober &prober);

} // namespace lockstep::fuzz
