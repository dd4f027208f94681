#pragma once

#include "backend/driver/data_layout.h"
#include "backend/jit/mapping.h"

#include <lockstep/result.h>

#include <cstdint>
#include <span>

namespace lockstep::jit {

using driver::BySection;
using driver::Section;

/// Where the sections of a module are, and where they are written while it is loaded.
struct Places {
  BySection<uint8_t *> addresses;
  BySection<uint8_t *> writable;
};

/// The three sections side by side, with an untouchable page below each.
class Pages {
public:
  /// They are written in place, until `seal`.
  static Result<Pages> createPrivate(const BySection<uint32_t> &sizes);
  /// They are sealed from the start. Constants and code are written through a second address.
  static Result<Pages> createShared(const BySection<uint32_t> &sizes);

  const Places &places() const { return places_; }
  /// Makes the constants read-only, and the code executable.
  Result<void> seal() const;
  /// Gives up the second address.
  void stopWriting() { writable_ = {}; }

private:
  Result<void> reserve(const BySection<uint32_t> &sizes);
  std::span<uint8_t> pagesOf(Section section) const {
    return {places_.addresses[section], sizes_[section]};
  }

  Mapping mapping_;
  Mapping writable_;
  BySection<size_t> sizes_;
  Places places_;
};

} // namespace lockstep::jit
