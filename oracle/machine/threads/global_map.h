#pragma once

#include "oracle/machine/threads/processor.h"

#include <cstdint>
#include <vector>

namespace lockstep::oracle {

/// Between the addresses of a case's globals and positions in its memory image.
class GlobalMap {
public:
  /// In the order of the image.
  void add(uint64_t address, uint32_t size);

  uint32_t imageSize() const { return imageSize_; }
  uint64_t addressOf(uint32_t position) const;
  /// Fills in the positions of an access, in pieces that end at each multiple of `granule`. It is
  /// one piece if that is 0.
  void locate(SharedAccess &access, uint32_t granule) const;

private:
  struct Extent {
    uint64_t address = 0;
    uint32_t position = 0;
    uint32_t size = 0;
  };

  std::vector<Extent> extents_;
  uint32_t imageSize_ = 0;
};

} // namespace lockstep::oracle
