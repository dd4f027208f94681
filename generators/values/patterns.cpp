#include "generators/values/patterns.h"

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"

#include <algorithm>
#include <array>
#include <bit>

namespace lockstep::generators {
namespace {

using ir::lowMask;
using ir::signBit;

constexpr std::array kMachineWidths = {8U, 16U, 32U, 64U};
constexpr auto kRepeatedBytes = std::to_array<uint8_t>({0x01, 0x0f, 0x33, 0x55, 0x7f, 0x80, 0xaa});

Bits anyBit(Random &random, unsigned width) { return Bits{1} << random.below(width); }

/// -1, 0 or 1.
Bits nudge(Random &random) { return Bits{random.below(3)} - 1; }

Bits extreme(Random &random, unsigned width) {
  return random.pick({Bits{0}, Bits{1}, lowMask(width), signBit(width), signBit(width) - 1});
}

/// Each may leave bits above the width.
using IntegerStyle = Bits (*)(Random &, unsigned width);

constexpr auto kIntegerStyles = std::to_array<IntegerStyle>({
    extreme,
    extreme,
    anyBit,
    [](Random &random, unsigned) { return Bits{random.below(16)}; },
    [](Random &random, unsigned) { return Bits{random.below(8)} - 4; },
    [](Random &random, unsigned width) { return -anyBit(random, width); },
    [](Random &random, unsigned width) { return anyBit(random, width) - 1; },
    [](Random &random, unsigned width) {
      return relatedPattern(random, Type::integer(width), anyBit(random, width));
    },
    [](Random &random, unsigned width) { return extreme(random, width) + (width > 2 ? 1 : 0); },
    // A run of ones.
    [](Random &random, unsigned width) {
      const unsigned start = random.below(width);
      return lowMask(random.between(1, width - start)) << start;
    },
    // The limits of a narrower type, which are also those of immediates.
    [](Random &random, unsigned width) {
      const unsigned narrow = std::min(random.pick(kMachineWidths), (width + 1) / 2);
      return random.pick({lowMask(narrow), lowMask(narrow) + 1, signBit(narrow),
                          signBit(narrow) - 1, -signBit(narrow), ~signBit(narrow)});
    },
    [](Random &random, unsigned width) {
      const auto logarithm = static_cast<unsigned>(std::bit_width(width)) - 1;
      return Bits{random.pick({width - 1, width, width / 2, logarithm})};
    },
    [](Random &random, unsigned) { return ~Bits{0} / lowMask(8) * random.pick(kRepeatedBytes); },
    // Extreme halves make carries between registers.
    [](Random &random, unsigned width) {
      const unsigned half = std::max(std::bit_ceil(width) / 2, 1U);
      const Bits high = random.oneIn(2) ? extreme(random, half) : random.wide();
      return high << half | extreme(random, half);
    },
    // A few far bits make ties when rounded to a float.
    [](Random &random, unsigned width) {
      const unsigned top = random.below(width);
      const unsigned gap = ir::mantissaBits(random.pick({kF16, kF32, kF64})) + 1;
      const Bits tie = top >= gap ? Bits{1} << (top - gap) : anyBit(random, width);
      return (Bits{1} << top | tie) + nudge(random);
    },
    [](Random &random, unsigned width) {
      const Bits mask = lowMask(random.between(1, width));
      return random.wide() & mask;
    },
});

int exponentBias(Type type) {
  return static_cast<int>(ir::infinityBits(type) >> ir::mantissaBits(type)) / 2;
}

/// Clamped to the finite exponents.
Bits powerOfTwo(Type type, int exponent) {
  const int biased = std::clamp(exponent + exponentBias(type), 0, 2 * exponentBias(type));
  return static_cast<Bits>(biased) << ir::mantissaBits(type);
}

/// Sums and products of short mantissas are exact, or land on rounding ties.
Bits mantissa(Random &random, Type type) {
  const unsigned length = random.between(1, ir::mantissaBits(type));
  return (random.wide() & lowMask(length)) << (ir::mantissaBits(type) - length);
}

Bits quieted(Type type, Bits bits) {
  return ir::isNanBits(type, bits) ? bits | ir::quietNanBits(type) : bits;
}

/// Each gives a magnitude.
using FloatStyle = Bits (*)(Random &, Type);

constexpr auto kFloatStyles = std::to_array<FloatStyle>({
    [](Random &, Type) { return Bits{0}; },
    [](Random &random, Type type) { return random.oneIn(2) ? 0 : powerOfTwo(type, 0); },
    [](Random &random, Type type) {
      return random.pick({ir::infinityBits(type), ir::quietNanBits(type)});
    },
    [](Random &random, Type type) {
      const Bits leastNormal = Bits{1} << ir::mantissaBits(type);
      return random.pick({Bits{1}, leastNormal - 1, leastNormal, ir::infinityBits(type) - 1});
    },
    [](Random &random, Type type) { return ir::fromDouble(type, random.below(16) * 0.5); },
    [](Random &random, Type type) {
      const Bits power = powerOfTwo(type, static_cast<int>(random.below(4)) - 1);
      return power + nudge(random);
    },
    // Where conversions to integers stop fitting, and where fractions end.
    [](Random &random, Type type) {
      const unsigned width = random.pick({8U, 16U, 32U, 64U, 128U, ir::mantissaBits(type) + 1});
      const Bits power = powerOfTwo(type, static_cast<int>(width - random.below(2)));
      return power + nudge(random);
    },
    [](Random &random, Type type) {
      const Bits power = powerOfTwo(type, static_cast<int>(random.below(16)) - 4);
      return power | mantissa(random, type);
    },
    [](Random &random, Type type) {
      const Bits power = random.wide() % ir::infinityBits(type) & ir::infinityBits(type);
      return power | (random.oneIn(2) ? 0 : mantissa(random, type));
    },
    [](Random &random, Type type) { return anyBit(random, ir::mantissaBits(type)); },
    // Just beside a tie of the next narrower float, where rounding twice goes wrong.
    [](Random &random, Type type) {
      const unsigned kept = ir::mantissaBits(type == kF64 && random.oneIn(2) ? kF32 : kF16);
      const unsigned dropped = std::max(ir::mantissaBits(type) - kept, 1U);
      const Bits head = powerOfTwo(type, 0) | mantissa(random, type);
      return ((head & ~lowMask(dropped)) | signBit(dropped)) + nudge(random);
    },
});

Bits relatedInteger(Random &random, unsigned width, Bits seed) {
  const Bits lowestBit = seed & -seed;
  const Bits power = Bits{1} << (seed % width);
  return random.pick({seed + 1, seed - 1, seed + 1, seed - 1, -seed, ~seed, seed << 1U, seed >> 1U,
                      seed ^ signBit(width), width - seed, power, power - 1, -power, lowestBit,
                      lowMask(width) >> (seed % width), lowMask(width) / std::max(seed, Bits{1})});
}

Bits relatedFloat(Random &random, Type type, Bits seed) {
  const Bits exponentUnit = Bits{1} << ir::mantissaBits(type);
  const Bits negated = seed ^ signBit(type.bits());
  return random.pick(
      {seed + 1, seed - 1, negated, negated, seed + exponentUnit, seed - exponentUnit});
}

std::vector<Bits> integerBoundaries(unsigned width) {
  const Bits least = signBit(width);
  std::vector<Bits> values = {0, 1, ~Bits{0}, least, least - 1, 2, ~Bits{1}, least + 1, 3};
  values.insert(values.end(), {width - 1, width, Bits{1} << (width / 2), lowMask(width / 2)});
  for (const unsigned narrow : kMachineWidths) {
    if (narrow < width) {
      values.insert(values.end(), {signBit(narrow) - 1, signBit(narrow), -signBit(narrow),
                                   lowMask(narrow), lowMask(narrow) + 1});
    }
  }
  return values;
}

std::vector<Bits> floatBoundaries(Type type) {
  const Bits one = powerOfTwo(type, 0);
  const Bits half = powerOfTwo(type, -1);
  const Bits leastNormal = Bits{1} << ir::mantissaBits(type);
  const auto fractionBits = static_cast<int>(ir::mantissaBits(type));
  std::vector<Bits> values;
  for (const Bits magnitude :
       {Bits{0}, one, ir::infinityBits(type), ir::quietNanBits(type), Bits{1},
        ir::infinityBits(type) - 1, leastNormal, leastNormal - 1, half, half - 1, one + 1,
        ir::fromDouble(type, 1.0 + 0.5), ir::fromDouble(type, 2.0 + 0.5),
        powerOfTwo(type, fractionBits) + 1, powerOfTwo(type, kI32.bits() - 1),
        powerOfTwo(type, kI64.bits() - 1)}) {
    values.insert(values.end(), {magnitude, magnitude | signBit(type.bits())});
  }
  return values;
}

} // namespace

std::vector<Bits> boundaryValues(Type type) {
  std::vector<Bits> distinct;
  for (Bits bits : type.isFloat() ? floatBoundaries(type) : integerBoundaries(type.bits())) {
    bits &= lowMask(type.bits());
    if (std::ranges::find(distinct, bits) == distinct.end()) {
      distinct.push_back(bits);
    }
  }
  return distinct;
}

Bits specialPattern(Random &random, Type type) {
  if (!type.isFloat()) {
    const IntegerStyle style = random.pick(kIntegerStyles);
    return style(random, type.bits()) & lowMask(type.bits());
  }
  const FloatStyle style = random.pick(kFloatStyles);
  const Bits magnitude = style(random, type.element());
  return random.oneIn(2) ? magnitude : magnitude | signBit(type.bits());
}

Bits uniformPattern(Random &random, Type type) {
  const Bits bits = random.wide() & lowMask(type.bits());
  return type.isFloat() ? quieted(type, bits) : bits;
}

Bits smallPattern(Random &random, Type type) {
  const int magnitude = static_cast<int>(random.below(random.pick({2U, 4U, 16U, 64U})));
  const int number = random.oneIn(3) ? -magnitude - 1 : magnitude;
  if (type.isFloat()) {
    return ir::fromDouble(type.element(), number / random.pick({1.0, 2.0, 2.0 * 4}));
  }
  return static_cast<Bits>(number) & lowMask(type.bits());
}

Bits roundingPattern(Random &random, Type type) {
  const Bits sign = random.oneIn(2) ? signBit(type.bits()) : 0;
  if (random.oneIn(3)) {
    return sign | random.between(1, 3);
  }
  // Two of these have a product that is often one bit too long.
  const unsigned all = ir::mantissaBits(type.element());
  const unsigned length = (all + 1) / 2 + random.below(2);
  const Bits fraction = ((random.wide() & lowMask(length)) | 1) << (all - length);
  return sign | powerOfTwo(type.element(), static_cast<int>(random.below(8))) | fraction;
}

Bits relatedPattern(Random &random, Type type, Bits seed) {
  if (type.isFloat()) {
    return quieted(type, relatedFloat(random, type, seed) & lowMask(type.bits()));
  }
  return relatedInteger(random, type.bits(), seed) & lowMask(type.bits());
}

} // namespace lockstep::generators
