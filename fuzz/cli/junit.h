#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace lockstep::fuzz {

/// One case, or one cell of a sweep, on one engine.
struct TestResult {
  enum class Status : uint8_t { Passed, Failed, Skipped, Error };

  std::string engine;
  std::string name;
  Status status = Status::Passed;
  /// One line, and any number more.
  std::string message;
  std::string details;
  double seconds = 0;
};

std::string formatJunit(std::string_view suite, std::span<const TestResult> results);

} // namespace lockstep::fuzz
