#pragma once

#include "oracle/judge/check.h"

#include <cstdint>
#include <string>

namespace lockstep::fuzz {

/// What became of one disagreement.
struct Attribution {
  enum class Status : uint8_t {
    New,
    Known,
    Flaky,
    Excused,   ///< the base engine does not get the case right either
    Unfinished ///< the run ended first
  };

  oracle::Disagreement disagreement;
  Status status = Status::Unfinished;
  /// Of the finding that it counts towards, if there is one.
  std::string id;
  bool isRepeat = false;
};

} // namespace lockstep::fuzz
