#include "oracle/reference/lane.h"

#include "backend/ir/float_bits.h"

#include <algorithm>

namespace lockstep::oracle {

using ir::lowMask;

Lane asNumber(const Lane &lane, unsigned width) {
  if (lane.object == 0) {
    return lane;
  }
  const unsigned skipped = lane.firstByte * kBitsPerByte;
  const Bits known = (lowMask(lane.alignmentBits) >> skipped) & lowMask(width);
  return {.bits = (lane.bits >> skipped) & known,
          .unspecified = lowMask(width) & ~known,
          .doubt = Doubt::Address};
}

Lane eitherOf(const Lane &one, const Lane &other, Type type) {
  if (one.poison || other.poison) {
    return one.poison ? one : other;
  }
  if (one.object != 0 && one.object == other.object && one.bits == other.bits &&
      one.firstByte == other.firstByte) {
    return one;
  }
  const Lane left = asNumber(one, type.bits());
  const Lane right = asNumber(other, type.bits());
  Lane result{.bits = left.bits,
              .unspecified = left.unspecified | right.unspecified | (left.bits ^ right.bits),
              .doubt = left.doubt != Doubt::None ? left.doubt : right.doubt};
  if (type.isFloat() && isCertainNan(left, type) && isCertainNan(right, type)) {
    result.setBelow = static_cast<uint8_t>(ir::mantissaBits(type));
  }
  classifyNan(result, type);
  return result;
}

Lane gatherBits(const Lane *lanes, unsigned width, unsigned start, unsigned size) {
  Lane result;
  for (unsigned done = 0; done < size;) {
    const Lane source = asNumber(lanes[(start + done) / width], width);
    if (source.poison) {
      return source;
    }
    const unsigned skipped = (start + done) % width;
    const unsigned count = std::min(width - skipped, size - done);
    const Bits open = (source.unspecified >> skipped) & lowMask(count);
    result.bits |= ((source.bits >> skipped) & lowMask(count)) << done;
    result.unspecified |= open << done;
    if (open != 0) {
      result.doubt = source.doubt;
    }
    done += count;
  }
  return result;
}

std::array<Bits, 4> extremes(const Lane &number, unsigned width) {
  const Bits openSign = number.unspecified & ir::signBit(width);
  std::array patterns{knownOnes(number), possibleOnes(number), knownOnes(number) | openSign,
                      possibleOnes(number) & ~openSign};
  if (number.setBelow != 0) {
    const Bits lowestOpen = number.unspecified & -number.unspecified;
    for (Bits &pattern : patterns) {
      if ((pattern & lowMask(number.setBelow)) == 0) {
        pattern |= lowestOpen;
      }
    }
  }
  return patterns;
}

Lane computedNan(Type type, bool maySignal) {
  const Bits known = maySignal ? ir::infinityBits(type) : ir::quietNanBits(type);
  return {.bits = ir::quietNanBits(type),
          .unspecified = ir::lowMask(type.bits()) & ~known,
          .anyNan = true,
          .setBelow = static_cast<uint8_t>(ir::mantissaBits(type)),
          .doubt = Doubt::NanBits};
}

bool isCertainNan(const Lane &lane, Type type) {
  const Bits exponent = ir::infinityBits(type);
  if (lane.poison || lane.object != 0 || (knownOnes(lane) & exponent) != exponent) {
    return false;
  }
  const unsigned mantissa = ir::mantissaBits(type);
  return (knownOnes(lane) & lowMask(mantissa)) != 0 ||
         (lane.setBelow != 0 && lane.setBelow <= mantissa);
}

void classifyNan(Lane &lane, Type type) {
  lane.anyNan = type.isFloat() && lane.unspecified != 0 && isCertainNan(lane, type);
}

} // namespace lockstep::oracle
