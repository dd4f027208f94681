#pragma once

#include "oracle/case/case.h"
#include "oracle/case/target.h"

#include <optional>
#include <span>

// Arguments and results are little-endian in an outcome, whatever the target. Memory and snapshots
// are the target's own bytes.
namespace lockstep::oracle {

/// Turns an image of these values into what a wrapper on the target loads or stores, and back.
void reorderValues(std::span<uint8_t> image, std::span<const Type> types, const Target &target);

/// The same of a wrapper's input, which entries.h describes.
void reorderInput(std::span<uint8_t> input, const Call &call, const Target &target);

/// With each pointer that the target does not write as the host would turned into its bytes, or
/// nothing if there is none.
std::optional<Expectation> withPointersAsBytes(const Expectation &expected,
                                               const Addresses &addresses, const Target &target);

} // namespace lockstep::oracle
