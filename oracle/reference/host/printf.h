#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep::oracle {

/// The arguments after the format, in turn. Nothing stops the formatting.
class PrintfArguments {
public:
  PrintfArguments() = default;
  PrintfArguments(const PrintfArguments &) = delete;
  PrintfArguments(PrintfArguments &&) = delete;
  PrintfArguments &operator=(const PrintfArguments &) = delete;
  PrintfArguments &operator=(PrintfArguments &&) = delete;
  virtual ~PrintfArguments() = default;

  virtual std::optional<int32_t> nextInt() = 0;
  virtual std::optional<int64_t> nextLong() = 0;
  virtual std::optional<double> nextDouble() = 0;
  /// At most `limit` bytes of it are read.
  virtual std::optional<std::string> nextString(size_t limit) = 0;
};

/// What `printf` prints, cut short once it is longer than `limit`. The error names a conversion
/// that C leaves undefined or that is not offered. No part of `format` reaches the C library as is.
std::expected<std::string, std::string_view> formatPrintf(std::string_view format,
                                                          PrintfArguments &arguments, size_t limit);

} // namespace lockstep::oracle
