#include "oracle/reference/values/lane.h"

#include "oracle/reference/values/float_format.h"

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

Lane eitherOf(const Lane &one, const Lane &other, ValueType type) {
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
              .doubt = std::max(left.doubt, right.doubt)};
  if (type.isFloat() && isCertainNan(left, type) && isCertainNan(right, type)) {
    result.setBelow = static_cast<uint8_t>(mantissaBits(type));
  }
  classifyNan(result, type);
  return result;
}

Lane gatherBits(const Lane *lanes, unsigned width, unsigned start, unsigned size) {
  const ValueType element = ValueType::integer(width);
  const Lane *next = lanes + start / width * element.limbs();
  unsigned inElement = start % width;
  next += inElement / kLimbBits;
  Bits bits = 0;
  Bits unspecified = 0;
  Doubt doubt = Doubt::None;
  for (unsigned done = 0; done < size; ++next) {
    const unsigned skipped = inElement % kLimbBits;
    const unsigned limbWidth = std::min(kLimbBits, width - (inElement - skipped));
    const unsigned count = std::min(limbWidth - skipped, size - done);
    if (next->isExact()) {
      bits |= ((next->bits >> skipped) & lowMask(count)) << done;
    } else if (next->poison) {
      return *next;
    } else {
      const Lane source = asNumber(*next, limbWidth);
      const Bits open = (source.unspecified >> skipped) & lowMask(count);
      bits |= ((source.bits >> skipped) & lowMask(count)) << done;
      unspecified |= open << done;
      doubt = open != 0 ? std::max(doubt, source.doubt) : doubt;
    }
    done += count;
    inElement = inElement + count == width ? 0 : inElement + count;
  }
  return {.bits = bits, .unspecified = unspecified, .doubt = doubt};
}

void spreadPoison(Lane *lanes, ValueType type) {
  for (unsigned first = 0; type.isWide() && first < type.size(); first += type.limbs()) {
    const std::span limbs(lanes + first, type.limbs());
    if (const auto poison = std::ranges::find_if(limbs, &Lane::poison); poison != limbs.end()) {
      std::ranges::fill(limbs, Lane(*poison));
    }
  }
}

void reverseElements(Lane *lanes, ValueType type) {
  std::reverse(lanes, lanes + type.size());
  for (unsigned first = 0; first < type.size(); first += type.limbs()) {
    std::reverse(lanes + first, lanes + first + type.limbs());
  }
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

Lane computedNan(ValueType type, bool maySignal) {
  const Bits known = maySignal ? infinityBits(type) : quietNanBits(type);
  return {.bits = quietNanBits(type),
          .unspecified = ir::lowMask(type.bits()) & ~known,
          .anyNan = true,
          .setBelow = static_cast<uint8_t>(mantissaBits(type)),
          .doubt = Doubt::NanBits};
}

bool isCertainNan(const Lane &lane, ValueType type) {
  const Bits exponent = infinityBits(type);
  if (lane.poison || lane.object != 0 || (knownOnes(lane) & exponent) != exponent) {
    return false;
  }
  const unsigned mantissa = mantissaBits(type);
  return (knownOnes(lane) & lowMask(mantissa)) != 0 ||
         (lane.setBelow != 0 && lane.setBelow <= mantissa);
}

void classifyNan(Lane &lane, ValueType type) {
  lane.anyNan = type.isFloat() && lane.unspecified != 0 && isCertainNan(lane, type);
}

} // namespace lockstep::oracle
