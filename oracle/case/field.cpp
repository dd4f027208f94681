#include "oracle/case/field.h"

#include "backend/ir/bits.h"
#include "oracle/case/layout.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace lockstep::oracle {
namespace {

/// The first NaN or pointer that starts at or after `position`.
template <typename Marks> auto firstFrom(Marks &marks, uint32_t position) {
  return std::ranges::lower_bound(marks, position, {},
                                  [](const auto &mark) { return mark.position; });
}

Type integerOfBytes(uint32_t size) { return Type::integer(size * kBitsPerByte); }

} // namespace

Pattern blankPattern(uint32_t size) { return {.bytes = Bytes(size), .compared = Bytes(size)}; }

Pattern exactPattern(Bytes image) {
  Bytes compared(image.size(), UINT8_MAX);
  return {.bytes = std::move(image), .compared = std::move(compared)};
}

Field fieldAt(const Pattern &pattern, uint32_t position, Type preferred, uint32_t end) {
  if (const auto nan = firstFrom(pattern.nans, position); nan != pattern.nans.end()) {
    if (nan->position == position) {
      return {.position = position, .type = nan->type, .anyNan = true};
    }
    end = std::min(end, nan->position);
  }
  if (const auto pointer = firstFrom(pattern.pointers, position);
      pointer != pattern.pointers.end()) {
    if (pointer->position == position) {
      const Type type = preferred == kI64 ? kI64 : kPtr;
      return {.position = position, .type = type, .pointer = pointer->target};
    }
    end = std::min(end, pointer->position);
  }
  const uint32_t room = end - position;
  const Type type =
      preferred.storeSize() <= room ? preferred : integerOfBytes(std::bit_floor(room));
  const Bits compared =
      readBits(pattern.compared, position, type.storeSize()) & ir::lowMask(type.bits());
  const Bits bits = readBits(pattern.bytes, position, type.storeSize()) & compared;
  return {.position = position, .type = type, .bits = bits, .compared = compared};
}

std::vector<Field> fieldsOf(const Pattern &pattern, uint32_t begin, uint32_t end, Type preferred) {
  const uint32_t stride = preferred.storeSize();
  std::vector<Field> fields;
  for (uint32_t position = begin; position < end; position = fields.back().end()) {
    // After a field of another type, a short one leads back to the grid.
    const uint32_t boundary = position + stride - (position - begin) % stride;
    fields.push_back(fieldAt(pattern, position, preferred, std::min(end, boundary)));
  }
  return fields;
}

void putField(Pattern &pattern, const Field &field) {
  const uint32_t size = field.type.storeSize();
  const auto merge = [&](Bytes &image, Bits bits) {
    const Bits padding = readBits(image, field.position, size) & ~ir::lowMask(field.type.bits());
    writeBits(image, field.position, size, padding | bits);
  };
  merge(pattern.bytes, field.bits & field.compared);
  merge(pattern.compared, field.compared);
  if (field.anyNan) {
    pattern.nans.insert(firstFrom(pattern.nans, field.position), {field.position, field.type});
  }
  if (field.pointer) {
    pattern.pointers.insert(firstFrom(pattern.pointers, field.position),
                            {field.position, *field.pointer});
  }
}

void appendValue(Pattern &pattern, std::span<const Field> lanes) {
  auto position = static_cast<uint32_t>(pattern.bytes.size());
  for (Field lane : lanes) {
    lane.position = position;
    position += ir::unpackedLaneSize(lane.type);
    pattern.bytes.resize(ir::alignUp(position, sizeof(uint64_t)));
    pattern.compared.resize(pattern.bytes.size(), UINT8_MAX);
    putField(pattern, lane);
    // A lane that may be poison says nothing of the padding that it is extended over either.
    if (lane.compared == 0 && !lane.anyNan && !lane.pointer) {
      const bool fillsWord = lanes.size() == 1 && lane.type.isInteger();
      const size_t end = fillsWord ? pattern.compared.size() : position;
      std::fill_n(pattern.compared.begin() + lane.position, end - lane.position, 0);
    }
  }
}

} // namespace lockstep::oracle
