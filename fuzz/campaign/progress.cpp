#include "fuzz/campaign/progress.h"

#include "fuzz/campaign/summary_text.h"
#include "fuzz/text/quoting.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

namespace lockstep::fuzz {
namespace {

// The gap between plain lines doubles up to the longest, so a long log stays short.
constexpr double kFirstPlainLineSeconds = 2;
constexpr double kLongestGapSeconds = 60;

size_t terminalColumns() {
  constexpr size_t kUsualColumns = 80;
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col != 0 ? size.ws_col : kUsualColumns;
}

} // namespace

Progress::Progress(std::optional<uint64_t> cases, std::optional<double> seconds)
    : cases_(cases), seconds_(seconds), onTerminal_(isatty(STDERR_FILENO) != 0),
      nextPlainLine_(kFirstPlainLineSeconds) {}

std::string Progress::describe(const Summary &summary) const {
  std::string line = fmt::format(
      "[{}{}] {}{} cases, {:.0f}/s, {}", formatSeconds(summary.wallSeconds),
      seconds_ ? " of " + formatSeconds(*seconds_) : "", summary.programs,
      cases_ ? fmt::format(" of {}", *cases_) : "",
      static_cast<double>(summary.programs) / summary.wallSeconds, countFindings(summary));
  uint64_t unsupported = 0;
  for (const EngineTally &engine : summary.engines) {
    unsupported += engine.unsupported;
  }
  return unsupported == 0 ? line : fmt::format("{}, {} unsupported", line, unsupported);
}

void Progress::eraseLiveLine() {
  if (std::exchange(showsLiveLine_, false)) {
    std::cerr << "\r\x1b[K";
  }
}

void Progress::update(const Summary &summary) {
  const std::scoped_lock lock(mutex_);
  if (onTerminal_) {
    // A line that wraps could not be erased.
    std::cerr << "\r" + describe(summary).substr(0, terminalColumns() - 1) + "\x1b[K";
    showsLiveLine_ = true;
  } else if (cases_ != 1 && summary.wallSeconds >= nextPlainLine_) {
    std::cerr << describe(summary) + "\n";
    nextPlainLine_ = summary.wallSeconds + std::min(summary.wallSeconds, kLongestGapSeconds);
  }
}

void Progress::note(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  eraseLiveLine();
  std::cerr << printable(line) + "\n";
}

void Progress::finish() {
  const std::scoped_lock lock(mutex_);
  eraseLiveLine();
}

} // namespace lockstep::fuzz
