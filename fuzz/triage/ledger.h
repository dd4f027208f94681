#pragma once

#include "fuzz/store/summary.h"
#include "fuzz/triage/finding.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace lockstep::fuzz {

/// The bugs of one run, each once, with its smallest case and a count. Safe to share between
/// threads.
///
/// There is a bucket for each id. Of two that prove to hold one bug, the plainer absorbs the other,
/// whichever came first, so the order of arrival does not decide what is reported.
class Ledger {
public:
  struct Entry {
    /// Of the bug that the finding counts towards.
    std::string id;
    bool isNewBug = false;
    /// Whether the finding is now that bug's smallest case.
    bool isSmallest = false;
  };

  struct Suspect {
    std::string id;
    BugSignature signature;
    bool known = false;
    double cost = 0;
    /// Whether the engine at hand has shown it before.
    bool wasSeenInEngine = false;
  };

  Entry add(Finding finding, double seconds);
  void countRepeat(const std::string &id, const std::string &engine);
  void chargeRepeat(const std::string &id, double seconds);
  void setFolder(const std::string &id, std::string dir);

  bool has(const std::string &id) const;
  /// Whether its id is taken, and the evidence says that it is by another bug.
  bool holdsAnotherCause(const Finding &finding) const;
  /// Whether it would be the smallest of its bucket, or the first there with its shape.
  bool wouldKeep(const Finding &finding) const;
  /// The bug that a finding counts towards by now.
  std::string bugOf(const std::string &id) const;
  bool hasNewBugIn(const std::string &engine) const;
  Finding smallest(const std::string &id) const;
  /// The bugs of which an unreduced failure may be a repeat, the most frequent first.
  std::vector<Suspect> suspects(const oracle::Case &subject,
                                const oracle::Disagreement &disagreement) const;
  /// A generator profile that gives each bug the berth that the time of its repeats calls for.
  oracle::Profile steering(llvm::function_ref<std::optional<Berth>(double seconds)> berthFor) const;
  /// New ones first. Among each sort, those that need unusual types come last.
  std::vector<FindingRow> rows() const;

private:
  /// Whether it needs unusual types, how many ops, and its id. The less, the plainer.
  using Rank = std::tuple<bool, size_t, std::string>;

  struct Bucket {
    Finding smallest;
    /// Those that it has, which no op of a shape stands for.
    std::vector<oracle::Ability> waysOfCalling;
    /// One for each engine and shape in which it was seen.
    std::vector<BugSignature> signatures;
    std::set<std::string> engines;
    /// The least of any of its findings.
    Rank rank;
    uint64_t count = 0;
    double firstSeconds = 0;
    double secondsOfRepeats = 0;
    std::string dir;
    const Bucket *absorber = nullptr;
  };

  static void note(Bucket &bucket, const Finding &finding);
  /// The signatures by which its repeats are recognised and avoided.
  static std::vector<const BugSignature *> hintsIn(const Bucket &bucket);
  static bool areOneBug(const Bucket &bucket, const Bucket &other);
  static void considerAbsorbing(Bucket &bucket, const Bucket &other);
  static const std::string &bugOf(const Bucket &bucket);

  mutable std::mutex mutex_;
  std::map<std::string, Bucket> buckets_;
};

} // namespace lockstep::fuzz
