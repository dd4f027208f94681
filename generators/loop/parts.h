#pragma once

#include "generators/loop/nest.h"

#include <cstdint>
#include <span>

namespace lockstep::generators::loop {

/// One thing that the body of a loop may do.
struct Part {
  Round (*setUp)(Nest &nest) = nullptr;
  uint32_t weight = 1;
  /// Whether each trip waits for the last, or may be the last, so that few vectorisers try.
  bool isSerial = false;
  /// Whether compilers know a loop by it, if the loop does nothing else.
  bool isIdiom = false;
};

/// Those that write arrays, that carry scalars from trip to trip, and that branch.
std::span<const Part> arrayParts();
std::span<const Part> scalarParts();
std::span<const Part> controlParts();

/// Any part that suits the loop. Those that branch hold others.
Round setUpPart(Nest &nest);
/// One that is to be the whole body.
Round setUpIdiom(Nest &nest);

} // namespace lockstep::generators::loop
