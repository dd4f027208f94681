#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>
#include <utility>

namespace lockstep::driver {

enum class Stage : uint8_t { Verify, Optimize, Legalize, Select, Allocate, Check, Encode, Load };
inline constexpr auto kStageNames = std::to_array<std::string_view>(
    {"verify", "optimize", "legalize", "select", "allocate", "check", "encode", "load"});

/// By stage. Each compiled module keeps these, so they are short.
using Durations = std::array<std::chrono::duration<float, std::nano>, kStageNames.size()>;

class Stopwatch {
public:
  /// Charges the time since the last call to a stage.
  void finish(Stage stage) {
    const auto now = std::chrono::steady_clock::now();
    durations[std::to_underlying(stage)] += now - std::exchange(last_, now);
  }

  Durations durations{};

private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

} // namespace lockstep::driver
