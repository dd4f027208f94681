#pragma once

#include "oracle/case/compare.h"
#include "oracle/engine/engine.h"

#include <cstdint>
#include <string>

namespace lockstep::oracle {

/// Of an artifact that has no outcomes to compare, and rules on each call itself.
class CallJudge : public Interface {
public:
  struct Ruling {
    enum class Kind : uint8_t {
      Right,
      Wrong,
      Open ///< the reference cannot run the call, and `difference.got` says why
    };

    Kind kind = Kind::Right;
    Difference difference;
  };

  virtual Ruling judge(const Call &call, const Expectation &expected) = 0;
  /// The optimised module, for a report.
  virtual std::string text() const = 0;
};

} // namespace lockstep::oracle
