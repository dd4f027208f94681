#include "generators/loop/parts.h"

#include <vector>

namespace lockstep::generators::loop {
namespace {

/// Each as often as `weightOf` says.
std::vector<Part> partsBy(uint32_t (*weightOf)(const Part &)) {
  std::vector<Part> parts;
  for (const std::span<const Part> group : {arrayParts(), scalarParts(), controlParts()}) {
    for (const Part &part : group) {
      parts.insert(parts.end(), weightOf(part), part);
    }
  }
  return parts;
}

} // namespace

Round setUpPart(Nest &nest) {
  static const std::vector<Part> weighted = partsBy([](const Part &part) { return part.weight; });
  Part part = nest.kernel.random.pick(weighted);
  while (part.isSerial && nest.isRegular) {
    part = nest.kernel.random.pick(weighted);
  }
  return part.setUp(nest);
}

Round setUpIdiom(Nest &nest) {
  static const std::vector<Part> idioms =
      partsBy([](const Part &part) { return part.isIdiom ? 1U : 0U; });
  return nest.kernel.random.pick(idioms).setUp(nest);
}

} // namespace lockstep::generators::loop
