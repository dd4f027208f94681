#include "fuzz/campaign/deadline.h"

#include <algorithm>
#include <array>
#include <csignal>

namespace lockstep::fuzz {
namespace {

constexpr std::array kStopSignals = {SIGINT, SIGTERM};
/// Enough to wait out a bundle that hangs. Whoever sends a signal has less patience.
constexpr double kOvertimeSeconds = 15;
constexpr double kShareOfOvertime = 0.1;

std::atomic<bool> signalled = false;

} // namespace

Deadline::Deadline(std::optional<double> seconds, bool isWindingUp, double spent)
    : spent_(spent), end_(isWindingUp ? kGraceSeconds : seconds.value_or(kNever)),
      isWindingUp_(isWindingUp) {
  signalled = false;
  for (const int signal : kStopSignals) {
    std::signal(signal, [](int /*signal*/) { signalled = true; });
  }
}

Deadline::~Deadline() {
  // Tools such as timeout(1) signal twice, and the summary has yet to be printed.
  if (!interrupted()) {
    for (const int signal : kStopSignals) {
      std::signal(signal, SIG_DFL);
    }
  }
}

double Deadline::elapsed() const {
  return spent_ + std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

bool Deadline::reached() {
  if (signalled) {
    halt();
  }
  return elapsed() >= end_;
}

bool Deadline::isPast(double seconds) { return reached() && elapsed() >= end_ + seconds; }

double Deadline::overtime() const { return interrupted() ? kGraceSeconds : kOvertimeSeconds; }

double Deadline::overtimeToReduce() const {
  return std::clamp(kShareOfOvertime * end_, kGraceSeconds, overtime());
}

bool Deadline::interrupted() const { return signalled || isWindingUp_; }

void Deadline::halt() { end_ = std::min(end_.load(), elapsed()); }

} // namespace lockstep::fuzz
