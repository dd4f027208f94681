#pragma once

#include "oracle/engine/engine.h"

#include <lockstep/builder.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace lockstep::oracle {

/// Applies a request's limit to optional steps, and reports those that are taken. It must outlive
/// what it hands out, and the request must outlive it.
class StepCounter {
public:
  explicit StepCounter(const CompileRequest &request, CompilerHalf half = CompilerHalf::Optimizer)
      : request_(request), half_(half) {}

  /// Whether the step is to be taken.
  bool take(std::string_view step) {
    if (!isWatching()) {
      return true;
    }
    if (request_.stepLimit && taken_ >= *request_.stepLimit) {
      return false;
    }
    ++taken_;
    if (request_.onStep) {
      request_.onStep(step);
    }
    return true;
  }

  /// Empty, and so free, if the request neither limits nor lists steps.
  StepGate gate() {
    if (!isWatching()) {
      return {};
    }
    return [this](std::string_view step) { return take(step); };
  }

  /// For an inner engine, whose steps go on from here.
  CompileRequest remainder() {
    if (!isWatching()) {
      return {};
    }
    CompileRequest inner{.onStep = [this](std::string_view step) { take(step); }};
    if (request_.stepLimit) {
      inner.stepLimit = *request_.stepLimit - taken_;
    }
    return inner;
  }

private:
  bool isWatching() const {
    return request_.half == half_ && (request_.stepLimit || request_.onStep);
  }

  const CompileRequest &request_;
  CompilerHalf half_;
  uint32_t taken_ = 0;
};

} // namespace lockstep::oracle
