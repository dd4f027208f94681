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
  /// Whether that has not helped, so that they keep further away.
  bool isOverrun() const { return share() > kOverrunShare; }

  // `cost` is what it took to reduce the suspected bug. One hang can take more than all the rest.
  /// Whether a case that looks like a repeat, but was not shown to be one, is reduced now.
  bool affordsDoubt(double cost) const { return shareOf(spent_ + cost) < kOverrunShare; }
  /// Whether one more such case may wait for a later run.
  bool mayPutOff() { return ++putOff_ <= kMostPutOff; }
  /// Whether a repeat is reduced all the same, in case it is another bug in the same op. This has a
  /// share of its own, which a bug that cannot be steered around does not use up.
  bool affordsSample(double cost) const { return shareOf(spentOnSamples_ + cost) < kSampleShare; }

private:
  static constexpr double kSampleShare = 0.03;
  static constexpr double kSteeringShare = 0.12;
  static constexpr double kOverrunShare = 0.25;
  static constexpr unsigned kMostPutOff = 1000;

  double shareOf(double seconds) const { return seconds / (clock_->elapsed() * jobs_); }

  const Deadline *clock_;
  unsigned jobs_;
  std::atomic<double> spent_ = 0;
  std::atomic<double> spentOnSamples_ = 0;
  std::atomic<unsigned> putOff_ = 0;
};

} // namespace lockstep::fuzz
