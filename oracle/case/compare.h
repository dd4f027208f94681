#pragma once

#include "oracle/case/outcome.h"

#include <lockstep/module.h>

#include <optional>
#include <span>
#include <string>

// The only place where masks, NaNs and pointers are applied.
namespace lockstep::oracle {

/// The first part in which two outcomes differ, as a run line would state it.
struct Difference {
  std::string expected;
  std::string got;
};

/// These allocate nothing.
bool matches(const Pattern &pattern, std::span<const uint8_t> image, const Addresses &addresses);
bool matches(const Expectation &expectation, const Outcome &outcome, const Addresses &addresses);

/// Whether every outcome that `known` allows is as `stated`.
bool implies(const Expectation &known, const Expectation &stated);

/// An outcome without addresses, and without the bits that `shape` does not compare.
Expectation observe(const Module &module, const Outcome &outcome, const Addresses &addresses,
                    const Expectation &shape);

/// `got` must not imply `expected`.
Difference describeDifference(const Module &module, std::span<const Type> resultTypes,
                              const Expectation &expected, const Expectation &got);

} // namespace lockstep::oracle
