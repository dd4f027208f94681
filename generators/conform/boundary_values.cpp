#include "generators/conform/boundary_values.h"

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "generators/values/random.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lockstep::generators::conform {
namespace {

// NOLINTBEGIN(*-magic-numbers): the numbers are the point.
std::vector<Bits> integerBoundaries(Type type) {
  const unsigned width = type.bits();
  const Bits one = 1;
  const Bits ones = ~Bits{0};
  const Bits lowest = ir::signBit(width);
  const Bits root = one << (width / 2);
  // clang-format off
  return {0, 1, ones, 2, lowest, lowest - 1, 3, 7, width - 1, 10, ones - 7, root, root - 1,
          irregularValue(type, 0), one << 31U, ones - 1, lowest + 1, width, 0x80, 0xff, ones / 3,
          ~irregularValue(type, 1)};
  // clang-format on
}

std::vector<Bits> floatBoundaries(Type type) {
  const auto of = [&](double value) { return ir::fromDouble(type, value); };
  const Bits sign = ir::signBit(type.bits());
  const Bits infinity = ir::infinityBits(type);
  const Bits leastNormal = Bits{1} << ir::mantissaBits(type);
  const Bits firstWhole = of(std::ldexp(1.0, static_cast<int>(ir::mantissaBits(type))));
  // clang-format off
  return {0, sign, of(1), of(-1), of(2), of(0.5), infinity, ir::quietNanBits(type), of(3), of(0.1),
          sign | infinity, 1, infinity - 1, of(-2.5), of(1.5), of(-0.5), of(0.5) - 1, of(1) + 1,
          leastNormal, sign | (leastNormal - 1), sign | (infinity - 1), firstWhole - 1,
          firstWhole + 1, sign | ir::quietNanBits(type) | 1};
  // clang-format on
}

void addIntegerTies(std::vector<Bits> &values, Type type) {
  for (unsigned top = 0; top < type.bits(); ++top) {
    values.insert(values.end(), {Bits{1} << top, ir::lowMask(top)});
  }
  for (const unsigned precision : {11U, 24U, 53U}) {
    for (const unsigned top : {precision, type.bits() - 2, type.bits() - 1}) {
      if (top >= precision && top < type.bits()) {
        const Bits half = Bits{1} << (top - precision);
        const Bits tie = Bits{1} << top | half;
        values.insert(values.end(), {tie, tie + 1, tie - 1, tie + 2 * half, -tie, -tie - 1});
      }
    }
  }
}

void addFloatLimits(std::vector<Bits> &values, Type type) {
  const Bits sign = ir::signBit(type.bits());
  const auto around = [&](double value) {
    const Bits bits = ir::fromDouble(type, value);
    values.insert(values.end(), {bits, bits - 1, bits + 1, sign | bits, sign | (bits + 1)});
  };
  for (const int power :
       {-150, -25, 4, 5, 7, 8, 15, 16, 31, 32, 33, 47, 48, 63, 64, 65, 127, 128}) {
    around(std::ldexp(1.0, power));
  }
  for (const double tie : {1 + 0x1p-11, 1 + 0x3p-11, 1 + 0x1p-24, 1 + 0x3p-24, 65520.0}) {
    around(tie);
  }
}
// NOLINTEND(*-magic-numbers)

std::vector<Bits> distinct(const std::vector<Bits> &values, Type type) {
  std::vector<Bits> kept;
  for (const Bits value : values) {
    if (std::ranges::count(kept, value & ir::lowMask(type.bits())) == 0) {
      kept.push_back(value & ir::lowMask(type.bits()));
    }
  }
  return kept;
}

} // namespace

std::vector<Bits> boundaryValues(Type type) {
  return distinct(type.isFloat() ? floatBoundaries(type) : integerBoundaries(type), type);
}

std::vector<Bits> conversionValues(Type type) {
  std::vector<Bits> values = boundaryValues(type);
  (type.isFloat() ? addFloatLimits : addIntegerTies)(values, type);
  return distinct(values, type);
}

Bits irregularValue(Type type, size_t index) {
  const Bits bits = Random(0, index).wide() | 1U;
  if (type.isFloat()) {
    const Bits free = ir::lowMask(ir::mantissaBits(type)) | ir::signBit(type.bits());
    return ir::fromDouble(type, 1.0) | (bits & free);
  }
  return bits & ir::lowMask(type.bits());
}

std::vector<Combination> combinations(std::span<const Domain> domains, size_t most) {
  size_t total = 1;
  for (const Domain &domain : domains) {
    total = std::min(total * domain.values.size(), most + 1);
  }
  Random random(0);
  std::vector<Combination> all(std::min(total, most));
  for (size_t number = 0; number < all.size(); ++number) {
    size_t rest = number;
    for (const Domain &domain : domains) {
      const size_t size = domain.values.size();
      // A sample starts with the diagonal, so that it has every value, and equal operands.
      const size_t sampled = number < size ? number : random.below(size);
      all[number].push_back(domain.values[total > most ? sampled : rest % size]);
      rest /= size;
    }
  }
  return all;
}

std::vector<Row> packLanes(std::span<const Domain> domains,
                           const std::vector<Combination> &combinations) {
  // With a scalar among them, each combination needs a row of its own.
  size_t stride = kMaxLanes;
  for (const Domain &domain : domains) {
    stride = std::min<size_t>(stride, domain.type.isPointer() ? stride : domain.type.lanes());
  }
  if (std::ranges::all_of(domains, [](const Domain &each) { return !each.type.isVector(); })) {
    stride = 1;
  }
  std::vector<Row> rows;
  for (size_t first = 0; first < combinations.size(); first += stride) {
    Row &row = rows.emplace_back();
    for (size_t operand = 0; operand < domains.size(); ++operand) {
      oracle::Datum &datum = row.emplace_back(domains[operand].type);
      for (size_t lane = 0; lane < datum.type.lanes(); ++lane) {
        datum.lanes.push_back(combinations[(first + lane) % combinations.size()][operand]);
      }
    }
  }
  return rows;
}

} // namespace lockstep::generators::conform
