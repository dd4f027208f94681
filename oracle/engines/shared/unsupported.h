#pragma once

#include "oracle/engine/engine.h"

#include <lockstep/result.h>

#include <expected>
#include <utility>

namespace lockstep::oracle {

/// For a step whose error says what the engine cannot take.
template <typename T> std::expected<T, Failure> orUnsupported(Result<T> result) {
  if (!result) {
    return std::unexpected(Failure{Failure::Kind::Unsupported, std::move(result.error().message)});
  }
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return *std::move(result);
  }
}

} // namespace lockstep::oracle
