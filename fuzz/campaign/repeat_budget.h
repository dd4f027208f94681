#pragma once

#include "fuzz/campaign/deadline.h"

#include <atomic>

namespace lockstep::fuzz {

/// Decides how much care a timed run can afford for bugs that it has already found. Each measure
/// sets in when their share of the time passes a mark, and ends when it has fallen again, so a rare
/// bug costs no coverage and a frequent one cannot hide another for good.
class RepeatBudget {
public:
  RepeatBudget(const Deadline &clock, unsigned jobs) : clock_(&clock), jobs_(jobs) {}

  void charge(double seconds) { spent_ += seconds; }
  void chargeSample(double seconds) { spentOnSamples_ += seconds; }
  double share() const { return shareOf(spent_); }

  /// Whether generators keep away from the ops of frequent bugs.
  bool callsForSteering() const { return share() > kSteeringShare; }

  // `cost` is what it took to reduce the suspected bug. One hang can take more than all the rest.
  /// Whether a suspicion is put to the test, which may end in a reduction, or is believed.
  bool affordsDoubt(double cost) const { return shareOf(spent_ + cost) < kDoubtShare; }
  /// Whether a repeat is reduced all the same, in case it is another bug in the same op. This has a
  /// share of its own, which a bug that cannot be steered around does not use up.
  bool affordsSample(double cost) const { return shareOf(spentOnSamples_ + cost) < kSampleShare; }

private:
  static constexpr double kSampleShare = 0.06;
  static constexpr double kSteeringShare = 0.12;
  static constexpr double kDoubtShare = 0.25;

  double shareOf(double seconds) const { return seconds / (clock_->elapsed() * jobs_); }

  const Deadline *clock_;
  unsigned jobs_;
  std::atomic<double> spent_ = 0;
  std::atomic<double> spentOnSamples_ = 0;
};

} // namespace lockstep::fuzz
