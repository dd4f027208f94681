#include "generators/loop/parts.h"

#include <vector>

namespace lockstep::generators::loop {
namespace {

/// Each as often as `weightOf` says.
std::vector<Part> partsBy(uint32_t (*weightOf)(const Part &)) {
  std::vector<Part> parts;
  for (const std::span<const Part> group :
       {arrayParts(), recordParts(), reductionParts(), scalarParts(), controlParts()}) {
    for (const Part &part : group) {
      parts.insert(parts.end(), weightOf(part), part);
    }
  }
  return parts;
}

} // namespace

std::function<Value(Value)> drawNarrowing(Kernel &kernel, Type type, uint32_t rarity) {
  if (!type.isInteger() || type.bits() < kI32.bits() || !kernel.random.oneIn(rarity)) {
    return std::identity();
  }
  const Type narrow = kernel.random.pick({kI8, kI8, kI16});
  const Extension extension = kernel.random.pick({Extension::Zero, Extension::Sign});
  return [=, &builder = kernel.builder](Value value) {
    return builder.resize(builder.trunc(value, narrow), type, extension);
  };
}

Round setUpPart(Nest &nest) {
  static const std::vector<Part> weighted = partsBy([](const Part &part) { return part.weight; });
  Part part = nest.kernel.random.pick(weighted);
  while (part.isSerial && nest.isRegular) {
    part = nest.kernel.random.pick(weighted);
  }
  return part.setUp(nest);
}

Round setUpArm(Nest &nest) {
  // Of what is carried, a vectoriser can skip only the steps of a reduction.
  if (!nest.isRegular || nest.kernel.random.oneIn(3)) {
    return setUpPart(nest);
  }
  return nest.kernel.random.pick({assignElement, assignElement, updateElement, reduceElements})(
      nest);
}

Round setUpIdiom(Nest &nest) {
  static const std::vector<Part> idioms =
      partsBy([](const Part &part) { return part.isIdiom ? 1U : 0U; });
  return nest.kernel.random.pick(idioms).setUp(nest);
}

} // namespace lockstep::generators::loop
