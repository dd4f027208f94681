#include "oracle/reference/value.h"

#include <algorithm>

namespace lockstep::oracle {

Known Known::exact(Type type, std::span<const Bits> patterns) {
  Known known{.type = type};
  for (const Bits bits : patterns) {
    known.lanes.push_back({.bits = bits});
  }
  return known;
}

bool Known::isExact() const { return std::ranges::all_of(lanes, &Lane::isExact); }

bool Known::hasPoison() const { return std::ranges::any_of(lanes, &Lane::poison); }

} // namespace lockstep::oracle
