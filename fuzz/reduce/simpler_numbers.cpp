#include "fuzz/reduce/simpler_numbers.h"

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "fuzz/reduce/cost.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>
#include <utility>

namespace lockstep::fuzz {
namespace {

using oracle::Datum;

std::vector<Bits> fewNumbers(Type type, Bits bits) {
  if (type.isFloat()) {
    return {0, ir::fromDouble(type, 1.0), ir::fromDouble(type, -1.0),
            ir::fromDouble(type, std::trunc(ir::toDouble(type, bits))),
            bits & ~ir::lowMask(ir::mantissaBits(type))};
  }
  const Bits lowHalf = ir::lowMask(std::bit_width(bits) / 2);
  return {0, 1, ~Bits{0}, 2, 3, std::bit_floor(bits), bits & lowHalf, bits & ~lowHalf};
}

std::vector<Bits> manyNumbers(Type type, Bits bits) {
  std::vector<Bits> numbers = fewNumbers(type, bits);
  for (unsigned bit = 0; bit < type.bits(); ++bit) {
    const Bits mask = ir::lowMask(bit);
    numbers.insert(numbers.end(),
                   {mask, mask + 1, ~mask, bits & mask, bits & ~mask, bits ^ (mask + 1)});
  }
  return numbers;
}

/// Every lane alike, and each half of the lanes that are not zero cleared.
std::vector<Datum> wholeValues(const Datum &datum, const std::vector<Bits> &numbers) {
  std::vector<Datum> values;
  values.reserve(numbers.size() + 2);
  for (const Bits number : numbers) {
    values.push_back({datum.type, std::vector(datum.lanes.size(), number)});
  }
  const auto filled = std::ssize(datum.lanes) - std::ranges::count(datum.lanes, Bits{0});
  for (const bool firstHalf : {true, false}) {
    Datum halved = datum;
    ptrdiff_t seen = 0;
    for (Bits &lane : halved.lanes) {
      if (lane != 0 && (seen++ < filled / 2) == firstHalf) {
        lane = 0;
      }
    }
    values.push_back(std::move(halved));
  }
  return values;
}

std::vector<Datum> simplestFirst(std::vector<Datum> values, const Datum &original) {
  for (Datum &value : values) {
    for (Bits &lane : value.lanes) {
      lane &= ir::lowMask(value.type.bits());
    }
  }
  std::erase_if(values,
                [&](const Datum &value) { return intricacy(value) >= intricacy(original); });
  std::ranges::sort(values, [](const Datum &one, const Datum &other) {
    return std::forward_as_tuple(intricacy(one), one.lanes) <
           std::forward_as_tuple(intricacy(other), other.lanes);
  });
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

} // namespace

std::vector<Datum> fewSimplerThan(const Datum &datum) {
  std::vector<Bits> numbers = fewNumbers(datum.type.element(), datum.lanes.front());
  numbers.insert(numbers.end(), {datum.lanes.front(), datum.lanes.back()});
  return simplestFirst(wholeValues(datum, numbers), datum);
}

std::vector<Datum> manySimplerThan(const Datum &datum) {
  if (datum.type.isPointer()) {
    return simplestFirst({{kPtr, {0}}, {kPtr, {0}, datum.base}}, datum);
  }
  const Type element = datum.type.element();
  std::vector<Bits> numbers = manyNumbers(element, datum.lanes.front());
  numbers.insert(numbers.end(), datum.lanes.begin(), datum.lanes.end());
  std::vector<Datum> values = wholeValues(datum, numbers);
  for (size_t lane = 0; lane < datum.lanes.size(); ++lane) {
    for (const Bits number : fewNumbers(element, datum.lanes[lane])) {
      values.push_back(datum);
      values.back().lanes[lane] = number;
    }
  }
  return simplestFirst(std::move(values), datum);
}

} // namespace lockstep::fuzz
