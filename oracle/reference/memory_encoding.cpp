// How values become cells, and cells values.

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "oracle/reference/lane.h"
#include "oracle/reference/memory.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

using Mark = Cell::Mark;

constexpr unsigned kPointerBytes = kPointerBits / kBitsPerByte;

uint8_t byteOf(Bits bits, unsigned place) {
  return static_cast<uint8_t>(bits >> (place * kBitsPerByte));
}

Cell cellOf(const Lane &number, unsigned place) {
  return number.poison ? Cell::poison(number.doubt)
                       : Cell::data(byteOf(number.bits, place), byteOf(number.unspecified, place),
                                    number.doubt);
}

Lane numberIn(const Cell *cells, unsigned size) {
  Lane lane;
  for (unsigned place = 0; place < size; ++place) {
    const Cell cell = cells[place].isAddress() ? Cell::unknown(Doubt::Address) : cells[place];
    if (cell.isPoison()) {
      return poisonLane(cell.doubt());
    }
    lane.bits |= Bits{cell.bits()} << (place * kBitsPerByte);
    lane.unspecified |= Bits{cell.unspecified()} << (place * kBitsPerByte);
    if (cell.unspecified() != 0) {
      lane.doubt = cell.doubt();
    }
  }
  return lane;
}

bool isAddressRun(const Cell *cells, unsigned size) {
  if (!cells[0].isAddress() || cells[0].addressPlace() + size > kPointerBytes) {
    return false;
  }
  for (unsigned place = 1; place < size; ++place) {
    if (cells[place] != cells[0].following(place)) {
      return false;
    }
  }
  return true;
}

bool hasPadding(Type type) { return type.totalBits() % kBitsPerByte != 0; }

Mark oddWidthMark(Type type) {
  return {Mark::Kind::OddWidth, static_cast<uint8_t>(type.bits()),
          static_cast<uint8_t>(type.lanes())};
}

/// LLVM may assume that padding is as its own store of that type left it.
void loadPacked(const Cell *cells, Type type, Lane *lanes) {
  if (hasPadding(type) && !isMarkedRun(cells, type.storeSize(), oddWidthMark(type))) {
    const bool fresh = cells[0] == Cell::unknown(Doubt::Uninitialised);
    std::fill_n(lanes, type.lanes(),
                poisonLane(fresh ? Doubt::Uninitialised : Doubt::OddWidthLoad));
    return;
  }
  llvm::SmallVector<Lane, kMaxVectorBits / kBitsPerByte> bytes;
  for (unsigned place = 0; place < type.storeSize(); ++place) {
    bytes.push_back(numberIn(cells + place, 1));
  }
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    lanes[lane] = gatherBits(bytes.data(), kBitsPerByte, lane * type.bits(), type.bits());
  }
}

void storePacked(Cell *cells, Type type, const Lane *lanes) {
  for (unsigned place = 0; place < type.storeSize(); ++place) {
    const unsigned start = place * kBitsPerByte;
    const unsigned used = std::min(kBitsPerByte, type.totalBits() - start);
    Lane byte = gatherBits(lanes, type.bits(), start, used);
    byte.unspecified |= ir::lowMask(kBitsPerByte) & ~ir::lowMask(used);
    if (byte.doubt == Doubt::None) {
      byte.doubt = Doubt::Padding;
    }
    const Cell cell = cellOf(byte, 0);
    cells[place] = hasPadding(type) ? cell.marked(oddWidthMark(type), place) : cell;
  }
}

} // namespace

bool isMarkedRun(const Cell *cells, unsigned count, Mark mark) {
  for (unsigned place = 0; place < count; ++place) {
    const Cell cell = cells[place];
    if (cell.isAddress() || cell.mark() != mark || cell.place() != place) {
      return false;
    }
  }
  return true;
}

Lane Memory::loadLane(const Cell *cells, Type element) const {
  const unsigned size = element.storeSize();
  if (isAddressRun(cells, size)) {
    Lane lane = pointerTo(cells[0].object(), cells[0].offset());
    lane.firstByte = static_cast<uint8_t>(cells[0].addressPlace());
    return lane;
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

void Memory::storeLane(Cell *cells, Type element, const Lane &lane) {
  const unsigned size = element.storeSize();
  const auto offset = static_cast<int64_t>(lane.bits);
  if (lane.object != 0 && Cell::holdsOffset(offset)) {
    for (unsigned place = 0; place < size; ++place) {
      cells[place] = Cell::address(lane.object, offset, lane.firstByte + place);
    }
    return;
  }
  const Lane number = asNumber(lane, element.bits());
  Mark mark;
  if (number.anyNan) {
    mark = {Mark::Kind::Nan, static_cast<uint8_t>(element.bits()),
            static_cast<uint8_t>(ir::mantissaBits(element)), ++serial_};
  } else if (number.setBelow != 0 && number.unspecified != 0) {
    mark = {Mark::Kind::SetBelow, static_cast<uint8_t>(element.bits()), number.setBelow, ++serial_};
  }
  for (unsigned place = 0; place < size; ++place) {
    const Cell cell = cellOf(number, place);
    cells[place] = mark.kind == Mark::Kind::None ? cell : cell.marked(mark, place);
  }
}

void Memory::load(const Cell *cells, Type type, Lane *lanes) const {
  if (type.bits() % kBitsPerByte != 0) {
    loadPacked(cells, type, lanes);
    return;
  }
  const Type element = type.element();
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    lanes[lane] = loadLane(cells + lane * element.storeSize(), element);
  }
}

void Memory::store(Cell *cells, Type type, const Lane *lanes) {
  if (type.bits() % kBitsPerByte != 0) {
    storePacked(cells, type, lanes);
    return;
  }
  const Type element = type.element();
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    storeLane(cells + lane * element.storeSize(), element, lanes[lane]);
  }
}

void Memory::storeUnpacked(Cell *cells, Type type, const Lane *lanes) {
  std::fill_n(cells, ir::unpackedSize(type), Cell::exact(0));
  const unsigned size = ir::unpackedLaneSize(type);
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    if (type.bits() == size * kBitsPerByte) {
      storeLane(cells + lane * size, type.element(), lanes[lane]);
    } else {
      storeLane(cells + lane * size, Type::integer(size * kBitsPerByte),
                asNumber(lanes[lane], type.bits()));
    }
  }
}

} // namespace lockstep::oracle
