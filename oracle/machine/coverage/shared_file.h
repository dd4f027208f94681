#pragma once

#include "oracle/system/descriptor.h"

#include <lockstep/result.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace lockstep::oracle {

/// A file in memory. Processes that are forked later have it mapped, and others open it by its
/// path. Only the pages that are touched take memory.
class SharedFile {
public:
  /// It is all zero.
  static Result<SharedFile> create(size_t size);

  uint8_t *bytes() const { return bytes_.get(); }
  const std::string &path() const { return path_; }
  /// From now on it is written only through its path.
  void protect();

private:
  struct Unmap {
    size_t size;
    void operator()(uint8_t *bytes) const;
  };

  Descriptor descriptor_;
  std::unique_ptr<uint8_t, Unmap> bytes_{nullptr, Unmap{0}};
  std::string path_;
};

} // namespace lockstep::oracle
