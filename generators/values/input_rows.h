#pragma once

#include "generators/values/domain.h"
#include "generators/values/random.h"
#include "oracle/case/case.h"
#include "oracle/reference/reference.h"

#include <lockstep/module.h>

#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::generators {

/// Generated programs are short, so a call that runs longer than this never ends.
inline constexpr oracle::ReferenceLimits kGeneratedLimits{.steps = 50'000};

/// Arguments of so few bits are always tried in full.
inline constexpr unsigned kAlwaysExhaustiveBits = 6;

struct RowRequest {
  /// Running this many costs a small part of what compiling the function does.
  static constexpr uint32_t kDefaultCount = 44;

  FunctionId function;
  /// One for each parameter. Without one, a number is any number and a pointer is null.
  std::span<const Domain> domains;
  /// Calls of the function that are defined. Rows near them are likely to be defined too.
  std::span<const oracle::Call> anchors;
  uint32_t count = kDefaultCount;
};

/// The anchors, then distinct further calls of a function: every one there is if they are few, and
/// otherwise boundary values, the function's constants and their neighbours, and values that are
/// solved to flip its comparisons. Some may be undefined. `reference` must be for `module`.
std::vector<oracle::Call> inputRows(Random &random, const Module &module,
                                    oracle::Reference &reference, const RowRequest &request);

} // namespace lockstep::generators
