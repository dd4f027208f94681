#pragma once

#include <atomic>
#include <chrono>
#include <limits>
#include <optional>

namespace lockstep::fuzz {

/// When a run must end: at its time limit, on Ctrl-C or SIGTERM, or when it cannot go on. It
/// handles those signals while it lives. Safe to share between threads.
class Deadline {
public:
  /// For blaming and writing what is in hand.
  static constexpr double kGraceSeconds = 3;

  /// `isWindingUp` says that a signal has come already. `spent` of the seconds have passed.
  explicit Deadline(std::optional<double> seconds, bool isWindingUp = false, double spent = 0);
  Deadline(const Deadline &) = delete;
  Deadline(Deadline &&) = delete;
  Deadline &operator=(const Deadline &) = delete;
  Deadline &operator=(Deadline &&) = delete;
  ~Deadline();

  double elapsed() const;
  /// No more cases are started, and reductions end with what they have.
  bool reached();
  /// Whether that much more time has passed too.
  bool isPast(double seconds);
  /// How long past its end a run may go on to learn what decides its exit status.
  double overtime() const;
  /// The same for a reduction, which unlike a hang can be taken up again by the next run.
  double overtimeToReduce() const;

  bool interrupted() const;
  void halt();

private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double spent_;
  std::atomic<double> end_;
  bool isWindingUp_;
};

} // namespace lockstep::fuzz
