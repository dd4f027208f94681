#pragma once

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
#include <vector>

namespace lockstep::fuzz {

/// Tells whether a finding is known, by running the known cases on the engine at hand. No signature
/// is stored, so they outlive changes to bucketing, and one whose bug is fixed hides nothing.
/// Safe to share between threads.
class KnownFindings {
public:
  explicit KnownFindings(std::span<const KnownCase> cases) : cases_(cases) {}

  /// Null for a new finding.
  const KnownCase *match(const Finding &finding, oracle::Prober &prober);
  /// Whether a finding that could not be reduced has the ops or the message of a known one.
  bool resembles(const Finding &finding, oracle::Prober &prober);
  /// Whether this is the very case of a known finding.
  bool holds(const oracle::Case &subject) const;

private:
  enum class Form : bool { AsWritten, Reduced };

  struct Sighting {
    oracle::Disagreement disagreement;
    BugSignature signature;
  };

  /// Nothing if the engine gets the case right.
  std::optional<Sighting> sight(const KnownCase &known, const oracle::EngineInfo &engine, Form form,
                                oracle::Prober &prober);

  std::span<const KnownCase> cases_;
  std::mutex mutex_;
  std::map<std::tuple<const KnownCase *, std::string, Form>, std::optional<Sighting>> sightings_;
};

} // namespace lockstep::fuzz
