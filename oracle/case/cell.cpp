#include "oracle/case/cell.h"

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

Cell cellAt(const Pattern &pattern, uint32_t position, Type preferred, uint32_t end) {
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

std::vector<Cell> cellsOf(const Pattern &pattern, uint32_t begin, uint32_t end, Type preferred) {
  const uint32_t stride = preferred.storeSize();
  std::vector<Cell> cells;
  for (uint32_t position = begin; position < end; position = cells.back().end()) {
    // After a cell of another type, a short one leads back to the grid.
    const uint32_t boundary = position + stride - (position - begin) % stride;
    cells.push_back(cellAt(pattern, position, preferred, std::min(end, boundary)));
  }
  return cells;
}

void putCell(Pattern &pattern, const Cell &cell) {
  const uint32_t size = cell.type.storeSize();
  const auto merge = [&](Bytes &image, Bits bits) {
    const Bits padding = readBits(image, cell.position, size) & ~ir::lowMask(cell.type.bits());
    writeBits(image, cell.position, size, padding | bits);
  };
  merge(pattern.bytes, cell.bits & cell.compared);
  merge(pattern.compared, cell.compared);
  if (cell.anyNan) {
    pattern.nans.insert(firstFrom(pattern.nans, cell.position), {cell.position, cell.type});
  }
  if (cell.pointer) {
    pattern.pointers.insert(firstFrom(pattern.pointers, cell.position),
                            {cell.position, *cell.pointer});
  }
}

void appendValue(Pattern &pattern, std::span<const Cell> lanes) {
  auto position = static_cast<uint32_t>(pattern.bytes.size());
  for (Cell lane : lanes) {
    lane.position = position;
    position += ir::unpackedLaneSize(lane.type);
    pattern.bytes.resize(ir::alignUp(position, sizeof(uint64_t)));
    pattern.compared.resize(pattern.bytes.size(), UINT8_MAX);
    putCell(pattern, lane);
  }
}

} // namespace lockstep::oracle
