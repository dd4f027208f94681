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
    Excused,   ///< the base engine gets the case wrong too
    Unfinished ///< left for a later run, and taken for new until then
  };

  oracle::Disagreement disagreement;
  Status status = Status::Unfinished;
  /// Of the finding that it counts towards, if there is one.
  std::string id;
  bool isRepeat = false;
};

} // namespace lockstep::fuzz
