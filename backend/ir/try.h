#pragma once

#include <expected>
#include <utility>

/// Gives the value of a `std::expected`, or returns its error from the enclosing function.
#define LOCKSTEP_TRY(...)                                                                          \
  ({                                                                                               \
    auto tried = (__VA_ARGS__);                                                                    \
    if (!tried) {                                                                                  \
      return std::unexpected(std::move(tried).error());                                            \
    }                                                                                              \
    *std::move(tried);                                                                             \
  })
