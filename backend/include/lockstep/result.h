#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <utility>

namespace lockstep {

/// Why something was refused. `line` and `column` count from 1, and are 0 when unknown.
struct Error {
  std::string message;
  uint32_t line = 0;
  uint32_t column = 0;
};

template <typename T> using Result = std::expected<T, Error>;

inline std::unexpected<Error> fail(std::string message, uint32_t line = 0, uint32_t column = 0) {
  return std::unexpected(Error{std::move(message), line, column});
}

} // namespace lockstep
