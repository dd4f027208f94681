#include "generators/loop/parts.h"

#include <vector>

namespace lockstep::generators::loop {

Round setUpPart(Nest &nest) {
  static const std::vector<Part> weighted = [] {
    std::vector<Part> parts;
    for (const std::span<const Part> group : {arrayParts(), scalarParts(), controlParts()}) {
      for (const Part &part : group) {
        parts.insert(parts.end(), part.weight, part);
      }
    }
    return parts;
  }();
  Part part = nest.kernel.random.pick(weighted);
  while (part.isSerial && nest.isRegular) {
    part = nest.kernel.random.pick(weighted);
  }
  return part.setUp(nest);
}

} // namespace lockstep::generators::loop
