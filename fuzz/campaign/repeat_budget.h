#pragma once

#include "fuzz/campaign/deadline.h"
#include "fuzz/triage/signature.h"

#include <atomic>
#include <optional>

namespace lockstep::fuzz {

/// Decides how much care a timed run can afford for bugs that it has already found. Each measure
/// sets in when their share of the time passes a mark, and ends when it has fallen again, so a rare
/// bug costs no coverage and a frequent one cannot hide another for good.
class RepeatBudget {
public:
  RepeatBudget(const Deadline &clock, unsigned jobs) : clock_(&clock), jobs_(jobs) {}

  void charge(double seconds) { spent_ += seconds; }
  void chargeSample(double seconds) { spentOnSamples_ += seconds; }
  /// For a failure, new or not, of a case with IR that only LLVM has.
  void chargeWiderIr(double seconds) { spentOnWiderIr_ += seconds; }
  double share() const { return shareOf(spent_); }

  /// How far generators keep away from a bug whose own repeats have taken so long. What they leave
  /// out may hold other bugs, so one that costs little is not worth it, however often it comes.
  std::optional<Berth> berthFor(double seconds) const {
    const double own = shareOf(seconds);
    if (share() > kOverrunShare && own > kOwnShareForWideBerth) {
      return Berth::Wide;
    }
    const double mark = share() > kOverrunShare ? kOwnShareIfOverrun : kOwnShareToAvoid;
    return share() > kSteeringShare && own > mark ? std::optional(Berth::Narrow) : std::nullopt;
  }

  /// An old release fails in so many ways on such IR that its bugs in ordinary code would get no
  /// time. No shape covers most of them, so they can be avoided only all together.
  bool affordsWiderIr() const { return shareOf(spentOnWiderIr_) < kWiderIrShare; }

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
  static constexpr double kOwnShareToAvoid = 0.03;
  static constexpr double kOwnShareIfOverrun = 0.01;
  static constexpr double kOwnShareForWideBerth = 0.08;
  static constexpr double kWiderIrShare = 0.15;
  static constexpr unsigned kMostPutOff = 1000;

  double shareOf(double seconds) const { return seconds / (clock_->elapsed() * jobs_); }

  const Deadline *clock_;
  unsigned jobs_;
  std::atomic<double> spent_ = 0;
  std::atomic<double> spentOnSamples_ = 0;
  std::atomic<double> spentOnWiderIr_ = 0;
  std::atomic<unsigned> putOff_ = 0;
};

} // namespace lockstep::fuzz
