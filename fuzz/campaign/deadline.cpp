#include "fuzz/campaign/deadline.h"

#include <algorithm>
#include <array>
#include <csignal>

namespace lockstep::fuzz {
namespace {

constexpr std::array kStopSignals = {SIGINT, SIGTERM};
constexpr double kGraceSeconds = 3;

std::atomic<bool> signalled = false;

} // namespace

Deadline::Deadline(std::optional<double> seconds) : end_(seconds.value_or(kNever)) {
  signalled = false;
  for (const int signal : kStopSignals) {
    std::signal(signal, [](int /*signal*/) { signalled = true; });
  }
}

Deadline::~Deadline() {
  // Tools such as timeout(1) signal twice, and the summary has yet to be printed.
  if (!signalled) {
    for (const int signal : kStopSignals) {
      std::signal(signal, SIG_DFL);
    }
  }
}

double Deadline::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

bool Deadline::reached() {
  if (signalled) {
    halt();
  }
  return elapsed() >= end_;
}

bool Deadline::graceOver() { return reached() && elapsed() >= end_ + kGraceSeconds; }

bool Deadline::interrupted() const { return signalled; }

void Deadline::halt() { end_ = std::min(end_.load(), elapsed()); }

} // namespace lockstep::fuzz
