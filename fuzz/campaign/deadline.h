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
  explicit Deadline(std::optional<double> seconds);
  Deadline(const Deadline &) = delete;
  Deadline(Deadline &&) = delete;
  Deadline &operator=(const Deadline &) = delete;
  Deadline &operator=(Deadline &&) = delete;
  ~Deadline();

  double elapsed() const;
  /// No more cases are started, and reductions end with what they have.
  bool reached();
  /// The few seconds for blaming and writing what was in hand are over too.
  bool graceOver();

  bool interrupted() const;
  void halt();

private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<double> end_;
};

} // namespace lockstep::fuzz
