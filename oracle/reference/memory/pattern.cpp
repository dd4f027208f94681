#include "oracle/reference/memory/pattern.h"

#include "backend/ir/bits.h"
#include "oracle/reference/values/lane.h"

#include <algorithm>
#include <cstring>

namespace lockstep::oracle {
namespace {

void grow(Pattern &pattern, size_t size) {
  pattern.bytes.resize(pattern.bytes.size() + size);
  pattern.compared.resize(pattern.bytes.size());
  if (!pattern.poison.empty()) {
    pattern.poison.resize(pattern.bytes.size());
  }
}

void allowPoison(Pattern &pattern, size_t position, size_t size) {
  pattern.poison.resize(pattern.bytes.size());
  std::fill_n(pattern.poison.data() + position, size, UINT8_MAX);
}

/// Notes the pointer or NaN that `cells` begins with, and gives its size, or 0 if there is none.
size_t noteWhole(Pattern &pattern, uint32_t position, std::span<const Cell> cells,
                 const Memory &memory) {
  if (cells[0].isAddress()) {
    const ValueType type = memory.pointerType();
    const size_t size = type.storeSize();
    const bool fits = cells.size() >= size && (type == kPtr || size == sizeof(uint32_t));
    const std::optional<Address> target =
        fits ? memory.addressIn(memory.loadLane(cells.data(), type)) : std::nullopt;
    if (!target) {
      return 1;
    }
    (type == kPtr ? pattern.pointers : pattern.narrowPointers).push_back({position, *target});
    return size;
  }
  const Cell::Mark mark = cells[0].mark();
  const unsigned size = mark.bits / kBitsPerByte;
  if (mark.kind != Cell::Mark::Kind::Nan || cells.size() < size ||
      !isMarkedRun(cells.data(), size, mark)) {
    return 0;
  }
  pattern.nans.push_back({position, Type::floating(mark.bits)});
  return size;
}

/// LLVM drops stores of undef without asking whether what they cover is poison.
bool mayBecomePoison(Cell cell, const Memory &memory) {
  return cell.isPoison() || (memory.choices() == Choices::LeftOpen && isUndefLike(cell.doubt()));
}

void writeCells(Pattern &pattern, size_t start, std::span<const Cell> cells, const Memory &memory) {
  uint8_t *const bytes = pattern.bytes.data() + start;
  uint8_t *const compared = pattern.compared.data() + start;
  // Most often all is plain, and this loop can be vectorised.
  Cell all;
  for (size_t place = 0; place < cells.size(); ++place) {
    all = all | cells[place];
    bytes[place] = cells[place].bits();
  }
  if (all.isPlain()) {
    std::fill_n(compared, cells.size(), UINT8_MAX);
    return;
  }
  for (size_t place = 0; place < cells.size();) {
    const Cell cell = cells[place];
    if (!cell.isPlain()) [[unlikely]] {
      const auto position = static_cast<uint32_t>(start + place);
      if (const size_t size = noteWhole(pattern, position, cells.subspan(place), memory)) {
        std::fill_n(bytes + place, size, 0);
        std::fill_n(compared + place, size, 0);
        place += size;
        continue;
      }
      if (mayBecomePoison(cell, memory)) {
        allowPoison(pattern, position, 1);
      }
    }
    compared[place] = static_cast<uint8_t>(~cell.unspecified());
    bytes[place] = cell.bits() & compared[place];
    ++place;
  }
}

/// Of pointers, NaNs and poison.
void forgetNotes(Pattern &pattern, size_t start, size_t size) {
  const auto isInside = [&](const auto &note) { return note.position - start < size; };
  std::erase_if(pattern.pointers, isInside);
  std::erase_if(pattern.narrowPointers, isInside);
  std::erase_if(pattern.nans, isInside);
  if (!pattern.poison.empty()) {
    std::fill_n(pattern.poison.data() + start, size, 0);
  }
}

/// The bytes are compared with zero until this is called.
void writeInexact(Pattern &pattern, uint32_t position, Type element, const Lane &lane,
                  const Memory &memory) {
  const unsigned size = ir::unpackedLaneSize(element);
  const bool isWholeAddress = lane.object != 0 && element.bits() == kPointerBits &&
                              (element.isPointer() || lane.addressBits == kPointerBits);
  Bits compared = 0;
  if (lane.poison) {
    allowPoison(pattern, position, size);
  } else if (const auto target = isWholeAddress ? memory.addressIn(lane) : std::nullopt) {
    pattern.pointers.push_back({position, *target});
  } else if (lane.anyNan && element.isFloat()) {
    pattern.nans.push_back({position, element});
  } else if (!isWholeAddress || memory.choices() == Choices::Made) {
    const Lane number = memory.choices() == Choices::Made ? placed(lane, element.bits())
                                                          : asNumber(lane, element.bits());
    const Bits known = knownOnes(number);
    std::memcpy(&pattern.bytes[position], &known, size);
    compared = ~number.unspecified;
  }
  std::memcpy(&pattern.compared[position], &compared, size);
}

} // namespace

void appendCells(Pattern &pattern, std::span<const Cell> cells, const Memory &memory) {
  const size_t start = pattern.bytes.size();
  grow(pattern, cells.size());
  writeCells(pattern, start, cells, memory);
}

void appendResults(Pattern &pattern, std::span<const Param> results, const Lane *lanes,
                   const Memory &memory) {
  for (const Param &result : results) {
    const Type type = result.type;
    auto position = static_cast<uint32_t>(pattern.bytes.size());
    pattern.bytes.resize(position + ir::unpackedSize(type));
    pattern.compared.resize(pattern.bytes.size(), UINT8_MAX);
    grow(pattern, 0);
    const unsigned size = ir::unpackedLaneSize(type);
    for (const Lane &lane : std::span(lanes, type.lanes())) {
      if (lane.isExact()) {
        std::memcpy(&pattern.bytes[position], &lane.bits, size);
      } else if (lane.poison && type.isInteger() && !type.isVector()) {
        // It is extended over its padding, which a caller may leave to the callee.
        allowPoison(pattern, position, ir::unpackedSize(type));
        std::fill_n(pattern.compared.begin() + position, ir::unpackedSize(type), 0);
      } else {
        writeInexact(pattern, position, type.element(), lane, memory);
      }
      position += size;
    }
    lanes += type.lanes();
  }
}

Pattern Memory::patternFromCells() const {
  Pattern pattern;
  for (const Compared &global : fixed_->compared) {
    if (global.object != 0 && !objects_[global.object].unknown) {
      appendCells(pattern, objects_[global.object].cells, *this);
    } else {
      grow(pattern, global.size);
    }
  }
  return pattern;
}

void Memory::writePatternOfGlobals(Pattern &pattern) const {
  pattern = fixed_->initialPattern;
  const bool wasPlain = pattern.pointers.empty() && pattern.narrowPointers.empty() &&
                        pattern.nans.empty() && pattern.poison.empty();
  size_t start = 0;
  for (const Compared &global : fixed_->compared) {
    const Object &object = objects_[global.object];
    if (object.isWritten() && wasPlain) {
      const auto written = std::span(object.cells).first(object.writtenEnd);
      writeCells(pattern, start + object.writtenBegin, written.subspan(object.writtenBegin), *this);
    } else if (object.isWritten() && !object.unknown) {
      // A write may have cut through a pointer or a NaN, so the whole object is looked at anew.
      forgetNotes(pattern, start, global.size);
      writeCells(pattern, start, object.cells, *this);
    }
    start += global.size;
  }
  if (!wasPlain) {
    std::ranges::sort(pattern.pointers, {}, &Relocation::position);
    std::ranges::sort(pattern.nans, {}, &AnyNan::position);
  }
}

} // namespace lockstep::oracle
