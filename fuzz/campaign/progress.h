#pragma once

#include "fuzz/store/summary.h"

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep::fuzz {

/// A run's lines on standard error: one live line on a terminal, and a plain one now and then
/// anywhere else, unless there is only one case. Safe to share between threads.
class Progress {
public:
  /// The run ends after that many cases, or that many seconds.
  Progress(std::optional<uint64_t> cases, std::optional<double> seconds);

  void update(const Summary &summary);
  /// A line that stays.
  void note(std::string_view line);
  void finish();

private:
  std::string describe(const Summary &summary) const;
  void eraseLiveLine();

  std::optional<uint64_t> cases_;
  std::optional<double> seconds_;
  bool onTerminal_;
  std::mutex mutex_;
  bool showsLiveLine_ = false;
  double nextPlainLine_;
};

} // namespace lockstep::fuzz
