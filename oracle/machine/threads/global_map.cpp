#include "oracle/machine/threads/global_map.h"

#include <algorithm>

namespace lockstep::oracle {

void GlobalMap::add(uint64_t address, uint32_t size) {
  extents_.push_back({address, imageSize_, size});
  imageSize_ += size;
}

uint64_t GlobalMap::addressOf(uint32_t position) const {
  const Extent &extent = *std::ranges::find_if(
      extents_, [&](const Extent &each) { return position - each.position < each.size; });
  return extent.address + (position - extent.position);
}

void GlobalMap::locate(SharedAccess &access, uint32_t granule) const {
  const uint64_t end = access.address + access.size;
  for (uint64_t byte = access.address; byte != end; ++byte) {
    for (const Extent &extent : extents_) {
      if (const uint64_t offset = byte - extent.address; offset < extent.size) {
        access.positions.push_back(extent.position + static_cast<uint32_t>(offset));
        access.offsets.push_back(static_cast<uint32_t>(byte - access.address));
      }
    }
    const auto count = static_cast<uint32_t>(access.positions.size());
    const bool endsPiece = byte + 1 == end || (granule != 0 && (byte + 1) % granule == 0);
    if (endsPiece && count != (access.pieceEnds.empty() ? 0 : access.pieceEnds.back())) {
      access.pieceEnds.push_back(count);
    }
  }
}

} // namespace lockstep::oracle
