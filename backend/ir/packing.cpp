#include "backend/ir/packing.h"

#include <algorithm>

namespace lockstep::ir {

void packLanes(Type type, std::span<const Bits> lanes, std::span<uint8_t> bytes) {
  std::fill_n(bytes.begin(), type.storeSize(), 0);
  size_t position = 0;
  for (const Bits lane : lanes) {
    for (unsigned bit = 0; bit < type.bits(); ++bit, ++position) {
      const auto set = static_cast<unsigned>(lane >> bit) & 1U;
      bytes[position / kBitsPerByte] |= set << (position % kBitsPerByte);
    }
  }
}

std::vector<Bits> unpackLanes(Type type, std::span<const uint8_t> bytes) {
  std::vector<Bits> lanes(type.lanes());
  size_t position = 0;
  for (Bits &lane : lanes) {
    for (unsigned bit = 0; bit < type.bits(); ++bit, ++position) {
      const Bits set = (unsigned{bytes[position / kBitsPerByte]} >> (position % kBitsPerByte)) & 1U;
      lane |= set << bit;
    }
  }
  return lanes;
}

} // namespace lockstep::ir
