#pragma once

#include "oracle/case/case.h"

#include <cstddef>
#include <span>
#include <vector>

namespace lockstep::generators::conform {

/// About two dozen values of a scalar type at which ops change their behaviour. Those that
/// compilers treat specially as constants come first.
std::vector<Bits> boundaryValues(Type type);
/// Those, and the limits and rounding ties of conversions to other types.
std::vector<Bits> conversionValues(Type type);
/// One of a sequence of values without a pattern, none of them zero or a NaN.
Bits irregularValue(Type type, size_t index);

/// An operand, and the values that it or each of its lanes takes.
struct Domain {
  Type type;
  std::vector<Bits> values;
};

/// One value from each domain.
using Combination = std::vector<Bits>;
using Row = std::vector<oracle::Datum>;

/// All of them or, if those are more than `most`, a fixed sample.
std::vector<Combination> combinations(std::span<const Domain> domains, size_t most);

/// Arguments in which every combination comes up in some lane.
std::vector<Row> packLanes(std::span<const Domain> domains,
                           const std::vector<Combination> &combinations);

} // namespace lockstep::generators::conform
