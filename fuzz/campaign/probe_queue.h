#pragma once

#include "fuzz/campaign/options.h"
#include "oracle/case/case.h"

#include <mutex>
#include <optional>
#include <vector>

namespace lockstep::fuzz {

/// The probes that went wrong before a run. Jobs look into them between batches, one at a time and
/// in a share of the time, so that they do not hold up the cases. Safe to share between threads.
class ProbeQueue {
public:
  explicit ProbeQueue(const CampaignOptions &options)
      : options_(options), waiting_(options.failedProbes) {}

  /// Whether some probe counts only once a case passes or returns a certain type.
  bool awaitsCase() const;
  void meet(const oracle::Case &subject);

  /// The next, if its turn has come. `finish` must follow.
  std::optional<QueuedProbe> takeDue(double elapsed);
  void finish(double seconds);
  /// For when there are no more cases.
  std::optional<QueuedProbe> takeAny();

private:
  std::optional<QueuedProbe> take();

  const CampaignOptions &options_;
  mutable std::mutex mutex_;
  std::vector<QueuedProbe> waiting_;
  unsigned inHand_ = 0;
  double spent_ = 0;
};

} // namespace lockstep::fuzz
