#include "generators/kernel/arrays.h"

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "generators/values/patterns.h"

#include <algorithm>
#include <array>

namespace lockstep::generators {
namespace {

constexpr std::array kArgumentChances = {0U, 50U, 100U, 100U};
constexpr std::array kSharingChances = {0U, 20U, 20U, 60U};
constexpr std::array kShiftChances = {0U, 15U, 50U};
/// The wider one is more than a vectorised loop takes in one trip.
constexpr std::array kSlacks = {9U, 40U, 72U};
constexpr uint32_t kMaxShift = 8;
constexpr uint16_t kArrayAlignment = 16;

using Contents = Bits (*)(Random &, Type);

Bits mostlyZero(Random &random, Type type) {
  return random.oneIn(4) ? smallPattern(random, type) : 0;
}

/// With a few extreme values, a sum or a search meets them on some inputs and not on others.
Bits mostlySmall(Random &random, Type type) {
  return random.oneIn(32) ? specialPattern(random, type) : smallPattern(random, type);
}

/// Their sums are exact in any order, as they must be where a compiler may choose it.
Bits wholeNumber(Random &random, Type type) {
  return ir::fromDouble(type, static_cast<int>(random.below(8)) - 3);
}

constexpr auto kIntegerContents = std::to_array<Contents>(
    {uniformPattern, uniformPattern, specialPattern, smallPattern, mostlySmall, mostlyZero});
/// One NaN or infinity would be all that is left of a reduction.
constexpr auto kFloatContents = std::to_array<Contents>(
    {wholeNumber, wholeNumber, wholeNumber, smallPattern, mostlySmall, specialPattern});

} // namespace

Arrays::Arrays(Scribe &scribe, Indexes &indexes)
    : scribe_(scribe), indexes_(indexes), random_(scribe.random),
      arguments_(random_.pick(kArgumentChances)), sharing_(random_.pick(kSharingChances)),
      shifts_(random_.pick(kShiftChances)) {}

GlobalId Arrays::addGlobal(Type element, uint32_t count) {
  const Contents contents =
      element.isFloat() ? random_.pick(kFloatContents) : random_.pick(kIntegerContents);
  return scribe_.writer.owner().addGlobal(element, count, kArrayAlignment,
                                          [&] { return contents(random_, element); });
}

Value Arrays::pointInto(GlobalId global, Type element, uint32_t slack) {
  const uint32_t size = ir::naturalAlignment(element);
  return slack == 0
             ? scribe_.builder.address(global)
             : scribe_.writer.addArgument(kPtr, Domain::pointerInto(global, slack * size, size));
}

/// The array, from an argument of its own if it has slack.
Arrays::Array Arrays::addView(Array array) {
  if (arrays_.empty()) {
    takesOffsets_ = random_.oneIn(4);
  }
  if (takesOffsets_ && array.slack != 0) {
    array.offset = indexes_.argument(kI64, 0, array.slack - 1);
  }
  array.pointer = pointInto(array.global, array.element, array.offset ? 0 : array.slack);
  return arrays_.emplace_back(array);
}

Arrays::Array Arrays::choose(Type element, uint32_t count, Access access) {
  Module &module = scribe_.builder.module();
  std::vector<Array> fitting;
  for (const Array &array : arrays_) {
    const bool permits = access == Access::Read || !module.global(array.global).constant;
    if (array.element == element && array.count >= count && permits) {
      fitting.push_back(array);
    }
  }
  constexpr size_t kEnoughArrays = 5;
  if (!fitting.empty() && (random_.percent(sharing_) || fitting.size() >= kEnoughArrays)) {
    Array array = random_.pick(fitting);
    if (array.slack == 0 || fitting.size() >= kEnoughArrays || random_.oneIn(2)) {
      return array;
    }
    return addView(array);
  }
  // Were all that is read at a fixed place, every call would compute the same.
  const bool isArgument =
      random_.percent(arguments_) || (access == Access::Read && random_.oneIn(2));
  const uint32_t slack = isArgument ? random_.pick(kSlacks) : 0;
  const GlobalId global = addGlobal(element, count + kMaxShift + slack);
  module.global(global).constant = access == Access::Read && random_.oneIn(4);
  return addView(
      {.global = global, .element = element, .count = count + kMaxShift, .slack = slack});
}

Value Arrays::step(Value pointer, Type element, const Index &distance) {
  if (distance.isConstant() && distance.low == 0) {
    return pointer;
  }
  const Index wide = random_.oneIn(16) ? distance : indexes_.resize(distance, kI64);
  const bool goesUp = distance.low >= 0 && random_.oneIn(2);
  return scribe_.builder.ptrAdd(pointer, wide.value, ir::naturalAlignment(element),
                                indexes_.promise(goesUp ? ir::kGepFlags : kInBounds));
}

Value Arrays::step(Value pointer, Type element, int64_t distance) {
  return step(pointer, element, indexes_.constant(kI64, distance));
}

Value Arrays::place(Type element, const Index &index, Access access, uint32_t count) {
  const uint32_t shift =
      random_.percent(shifts_) ? random_.pick({1U, 1U, 2U, 3U, 4U, kMaxShift}) : 0;
  const int64_t first = std::min<int64_t>(index.low, 0);
  const Array array = choose(element, index.high - first + shift + count, access);
  const Value start = array.offset ? step(array.pointer, element, *array.offset) : array.pointer;
  if (random_.oneIn(2)) {
    return step(start, element, indexes_.compute(Op::Add, index, shift - first));
  }
  return step(step(start, element, shift - first), element, index);
}

Value Arrays::placeBehindArgument(Type element) {
  return pointInto(addGlobal(element, 1), element, 1);
}

Value Arrays::placeInTable(Type element, const Index &index, uint32_t count) {
  const int64_t first = std::min<int64_t>(index.low, 0);
  const GlobalId table = addGlobal(element, index.high - first + count);
  return step(step(scribe_.builder.address(table), element, -first), element, index);
}

Value Arrays::terminated(Type element, uint32_t count) {
  const uint32_t rarity = random_.pick({8U, 64U});
  uint32_t position = 0;
  const GlobalId global =
      scribe_.writer.owner().addGlobal(element, count + 2, kArrayAlignment, [&]() -> Bits {
        const bool ends = position++ >= count || random_.oneIn(rarity);
        return ends ? 0 : uniformPattern(random_, element);
      });
  return pointInto(global, element, count);
}

} // namespace lockstep::generators
