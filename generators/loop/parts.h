#pragma once

#include "generators/loop/nest.h"

#include <cstdint>
#include <functional>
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

/// Those that write arrays, that work on records, that make one result of many elements, that carry
/// other scalars from trip to trip, and that branch.
std::span<const Part> arrayParts();
std::span<const Part> recordParts();
std::span<const Part> reductionParts();
std::span<const Part> scalarParts();
std::span<const Part> controlParts();

/// The plainest of them.
Round assignElement(Nest &nest);
Round updateElement(Nest &nest);
Round reduceElements(Nest &nest);

/// Draws what a variable goes through each time it is read: mostly nothing, and otherwise the loss
/// of its high bits, as when it is declared narrower than it is computed.
std::function<Value(Value)> drawNarrowing(Kernel &kernel, Type type, uint32_t rarity);

/// Any part that suits the loop. Those that branch hold others.
Round setUpPart(Nest &nest);
/// One that is to run in only some trips.
Round setUpArm(Nest &nest);
/// One that is to be the whole body.
Round setUpIdiom(Nest &nest);

} // namespace lockstep::generators::loop
