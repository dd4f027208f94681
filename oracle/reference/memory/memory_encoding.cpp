// How values become cells, and cells values.

#include "backend/ir/bits.h"
#include "oracle/reference/memory/memory.h"
#include "oracle/reference/values/float_format.h"
#include "oracle/reference/values/lane.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

using Mark = Cell::Mark;

uint8_t byteOf(Bits bits, unsigned place) {
  return static_cast<uint8_t>(bits >> (place * kBitsPerByte));
}

Cell cellOf(const Lane &number, unsigned place) {
  return number.poison ? Cell::poison(number.doubt)
                       : Cell::data(byteOf(number.bits, place), byteOf(number.unspecified, place),
                                    number.doubt);
}

bool hasPadding(ValueType type) { return type.totalBits() % kBitsPerByte != 0; }

Mark oddWidthMark(ValueType type) {
  return {Mark::Kind::OddWidth, static_cast<uint8_t>(type.bits()),
          static_cast<uint8_t>(type.lanes())};
}

/// Where the `Lane` at `index` starts, in a value whose elements are whole bytes.
unsigned startOfPiece(ValueType type, unsigned index, bool bigEndian) {
  const unsigned elementSize = type.element().storeSize();
  const unsigned below = index % type.limbs() * kLimbBits / kBitsPerByte;
  return index / type.limbs() * elementSize +
         (bigEndian ? elementSize - below - type.piece(index).storeSize() : below);
}

} // namespace

bool isMarkedRun(const Cell *cells, unsigned count, Mark mark) {
  for (unsigned place = 0; place < count; ++place) {
    const Cell cell = cells[place];
    if (cell.isAddress() || cell.mark() != mark ||
        cell.place() != place % (1U << Cell::kPlaceBits)) {
      return false;
    }
  }
  return true;
}

void markAsStored(Cell *cells, ValueType type) {
  for (unsigned place = 0; hasPadding(type) && place < type.storeSize(); ++place) {
    cells[place] = cells[place].marked(oddWidthMark(type), place);
  }
}

/// The address that a cell holds a byte of, from that byte on.
Lane Memory::addressHeldBy(Cell cell) const {
  const uint32_t view = (cell.holder() & Cell::kIsView) != 0 ? cell.holder() & ~Cell::kIsView : 0;
  Lane lane = pointerTo(view != 0 ? views_[view].object : cell.holder(), cell.offset());
  lane.tag = view;
  lane.firstByte = static_cast<uint8_t>(cell.addressPlace());
  return lane;
}

bool Memory::isAddressRun(const Cell *cells, unsigned size) const {
  const Cell lowest = cells[significance(0, size)];
  if (!lowest.isAddress() || (lowest.addressPlace() + size) * kBitsPerByte > model_.addressBits) {
    return false;
  }
  for (unsigned place = 1; place < size; ++place) {
    if (cells[significance(place, size)] !=
        Cell::address(lowest.holder(), lowest.offset(), lowest.addressPlace() + place)) {
      return false;
    }
  }
  return true;
}

Lane Memory::numberIn(const Cell *cells, unsigned size) const {
  Lane lane;
  for (unsigned place = 0; place < size; ++place) {
    Cell cell = cells[significance(place, size)];
    if (cell.isAddress()) {
      cell = choices_ == Choices::Made ? cellOf(placed(addressHeldBy(cell), kBitsPerByte), 0)
                                       : Cell::unknown(Doubt::Address);
    }
    if (cell.isPoison()) {
      return poisonLane(cell.doubt());
    }
    lane.bits |= Bits{cell.bits()} << (place * kBitsPerByte);
    lane.unspecified |= Bits{cell.unspecified()} << (place * kBitsPerByte);
    lane.doubt = std::max(lane.doubt, cell.doubt());
  }
  return lane;
}

Lane Memory::loadLane(const Cell *cells, ValueType element) const {
  const unsigned size = element.storeSize();
  if (isAddressRun(cells, size)) {
    return addressHeldBy(cells[significance(0, size)]);
  }
  Lane lane = numberIn(cells, size);
  if (lane.unspecified == 0) {
    return lane;
  }
  const Mark mark = cells[0].mark();
  if ((mark.kind == Mark::Kind::SetBelow || mark.kind == Mark::Kind::Nan) &&
      mark.bits == element.bits() && isMarkedRun(cells, size, mark)) {
    lane.setBelow = mark.detail;
  }
  classifyNan(lane, element);
  return lane;
}

void Memory::storeLane(Cell *cells, ValueType element, const Lane &lane) {
  const unsigned size = element.storeSize();
  const auto offset = static_cast<int64_t>(ir::asSigned(lane.bits, model_.addressBits));
  if (lane.object != 0 && Cell::holdsOffset(offset) && lane.tag != kAnyView) {
    const uint32_t holder = lane.tag != 0 ? lane.tag | Cell::kIsView : lane.object;
    views_[lane.tag].stored = true;
    for (unsigned place = 0; place < size; ++place) {
      cells[significance(place, size)] = Cell::address(holder, offset, lane.firstByte + place);
    }
    return;
  }
  const Lane number =
      choices_ == Choices::Made ? placed(lane, element.bits()) : asNumber(lane, element.bits());
  Mark mark;
  const auto width = static_cast<uint8_t>(element.bits());
  // A pattern can ask for any NaN only in the backend's formats and byte order.
  if (number.anyNan && !model_.bigEndian && element == Type::floating(width)) {
    mark = {Mark::Kind::Nan, width, static_cast<uint8_t>(mantissaBits(element)), ++serial_};
  } else if (number.setBelow != 0 && number.unspecified != 0) {
    mark = {Mark::Kind::SetBelow, width, number.setBelow, ++serial_};
  }
  for (unsigned place = 0; place < size; ++place) {
    const Cell cell = cellOf(number, significance(place, size));
    cells[place] = mark.kind == Mark::Kind::None ? cell : cell.marked(mark, place);
  }
}

/// LLVM may assume that padding is as its own store of that type left it.
void Memory::loadPacked(const Cell *cells, ValueType type, Lane *lanes) const {
  const unsigned size = type.storeSize();
  if (hasPadding(type) && choices_ == Choices::LeftOpen &&
      !isMarkedRun(cells, size, oddWidthMark(type))) {
    const bool fresh = cells[0] == Cell::unknown(Doubt::Uninitialised);
    std::fill_n(lanes, type.size(), poisonLane(fresh ? Doubt::Uninitialised : Doubt::OddWidthLoad));
    return;
  }
  llvm::SmallVector<Lane, kMaxVectorBits / kBitsPerByte> bytes;
  for (unsigned place = 0; place < size; ++place) {
    bytes.push_back(numberIn(cells + significance(place, size), 1));
    // A load of the type that was stored finds its bits, wherever they are.
    if (model_.bigEndian && hasPadding(type) && bytes.back().doubt == Doubt::Padding) {
      bytes.back() = exactLane(bytes.back().bits);
    }
  }
  unsigned start = 0;
  for (unsigned index = 0; index < type.size(); ++index) {
    lanes[index] = gatherBits(bytes.data(), kBitsPerByte, start, type.piece(index).bits());
    start += type.piece(index).bits();
  }
  if (model_.bigEndian && !type.isWide()) {
    reverseElements(lanes, type);
  }
}

void Memory::storePacked(Cell *cells, ValueType type, const Lane *lanes) const {
  llvm::SmallVector<Lane, 0> reversed;
  if (model_.bigEndian && !type.isWide()) {
    reversed.assign(lanes, lanes + type.size());
    reverseElements(reversed.data(), type);
    lanes = reversed.data();
  }
  const unsigned size = type.storeSize();
  for (unsigned place = 0; place < size; ++place) {
    const unsigned start = place * kBitsPerByte;
    const unsigned used = std::min(kBitsPerByte, type.totalBits() - start);
    Lane byte = gatherBits(lanes, type.bits(), start, used);
    byte.unspecified |= ir::lowMask(kBitsPerByte) & ~ir::lowMask(used);
    if (byte.doubt == Doubt::None) {
      byte.doubt = Doubt::Padding;
    }
    // Big-endian targets differ in which end the padding is at.
    if (model_.bigEndian && hasPadding(type) && choices_ == Choices::LeftOpen) {
      byte.unspecified = ir::lowMask(kBitsPerByte);
    }
    cells[significance(place, size)] = cellOf(byte, 0);
  }
  markAsStored(cells, type);
}

void Memory::load(const Cell *cells, ValueType type, Lane *lanes) const {
  if (type.bits() % kBitsPerByte != 0) {
    loadPacked(cells, type, lanes);
  } else {
    for (unsigned index = 0; index < type.size(); ++index) {
      lanes[index] =
          loadLane(cells + startOfPiece(type, index, model_.bigEndian), type.piece(index));
    }
  }
  spreadPoison(lanes, type);
}

void Memory::store(Cell *cells, ValueType type, const Lane *lanes) {
  if (type.bits() % kBitsPerByte != 0) {
    storePacked(cells, type, lanes);
    return;
  }
  for (unsigned index = 0; index < type.size(); ++index) {
    storeLane(cells + startOfPiece(type, index, model_.bigEndian), type.piece(index), lanes[index]);
  }
}

void Memory::storeUnpacked(Cell *cells, ValueType type, const Lane *lanes) {
  const unsigned size = std::bit_ceil(type.element().storeSize());
  std::fill_n(cells, unpackedSize(type), Cell::exact(0));
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    if (type.bits() == size * kBitsPerByte) {
      storeLane(cells + lane * size, type.element(), lanes[lane]);
    } else {
      storeLane(cells + lane * size, ValueType::integer(size * kBitsPerByte),
                asNumber(lanes[lane], type.bits()));
    }
  }
}

} // namespace lockstep::oracle
