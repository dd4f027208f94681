#pragma once

#include "fuzz/store/summary.h"
#include "fuzz/triage/finding.h"

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::fuzz {

/// The bugs of one run, each once, with its smallest case and a count. Safe to share between
/// threads.
///
/// There is a bucket for each signature. One whose shape is another's with something around it is
/// absorbed by that other, whichever came first, so the order of arrival does not decide what is
/// reported.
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
  };

  Entry add(Finding finding, double seconds);
  void countRepeat(const std::string &id);
  void setFolder(const std::string &id, std::string dir);

  bool has(const std::string &id) const;
  /// Whether it would be the first or the smallest of its bucket.
  bool wouldKeep(const Finding &finding) const;
  /// The bug that a finding counts towards by now.
  std::string bugOf(const std::string &id) const;
  bool hasNewBugIn(const std::string &engine) const;
  Finding smallest(const std::string &id) const;
  /// The bugs of which an unreduced failure may be a repeat, the most frequent first.
  std::vector<Suspect> suspects(const oracle::Case &subject,
                                const oracle::Disagreement &disagreement) const;
  /// A generator profile that keeps away from the bugs that have come more than once.
  std::string steering(Berth berth) const;
  /// New ones first, then by id.
  std::vector<FindingRow> rows() const;

private:
  struct Bucket {
    Finding smallest;
    uint64_t count = 0;
    double firstSeconds = 0;
    std::string dir;
    const Bucket *absorber = nullptr;
  };

  static void considerAbsorbing(Bucket &bucket, const Bucket &other);
  static const std::string &bugOf(const Bucket &bucket);

  mutable std::mutex mutex_;
  std::map<std::string, Bucket> buckets_;
};

} // namespace lockstep::fuzz
