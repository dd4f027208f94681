#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/retyped_case.h"
#include "fuzz/reduce/search.h"
#include "fuzz/reduce/traits.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace lockstep::fuzz {
namespace {

using generators::Carry;
using generators::Retyping;

/// One step only: a width that passes between two that fail suggests two bugs, and a jump would
/// turn one into the other. f16 is left out, as it is compiled quite differently.
std::vector<Retyping> narrowings(Type type) {
  const Type from = type.element();
  if (from.isFloat()) {
    return from == kF64 ? std::vector<Retyping>{{from, kF32}} : std::vector<Retyping>{};
  }
  if (from == kI1) {
    return {{from, kI8}};
  }
  std::vector<Retyping> steps;
  const unsigned common = commonWidthFor(from.bits());
  if (common != from.bits()) {
    steps.push_back({from, Type::integer(common)});
  }
  if (common > kBitsPerByte) {
    steps.push_back({from, Type::integer(common / 2)});
  }
  return steps;
}

std::vector<Retyping> laneRemovals(Type type) {
  if (!type.isVector()) {
    return {};
  }
  const unsigned lanes = type.lanes();
  // A long vector is halved before each of its lanes gets a try.
  std::vector<Retyping> steps(lanes <= 4 ? lanes : 1);
  for (unsigned lane = 0; lane < steps.size(); ++lane) {
    steps[lane] = {.fromLanes = lanes, .toLanes = 0, .firstLane = lane};
  }
  if (lanes > 2) {
    const unsigned fewer = std::bit_floor(lanes - 1);
    steps.push_back({.fromLanes = lanes, .toLanes = fewer});
    steps.push_back({.fromLanes = lanes, .toLanes = fewer, .firstLane = lanes - fewer});
  }
  if (lanes == 1 || !std::has_single_bit(lanes)) {
    steps.push_back({.fromLanes = lanes, .toLanes = std::bit_ceil(lanes + 1)});
  }
  return steps;
}

bool takeOneStep(Search &search, std::vector<Retyping> (*stepsFor)(Type)) {
  for (const Type type : typesOf(search.best())) {
    for (const Retyping &step : stepsFor(type)) {
      for (const Carry constants : {Carry::Landmark, Carry::LowBits, Carry::HighBits}) {
        if (!search.exhausted() && search.attempt(retypedCase(search.best(), step, constants))) {
          removeCalls(search);
          return true;
        }
      }
    }
  }
  return false;
}

} // namespace

void removeLanes(Search &search) {
  while (takeOneStep(search, laneRemovals)) {
  }
}

void narrowTypes(Search &search) {
  while (takeOneStep(search, narrowings)) {
  }
}

} // namespace lockstep::fuzz
