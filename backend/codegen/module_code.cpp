#include "backend/codegen/module_code.h"

#include <algorithm>
#include <utility>

namespace lockstep::codegen {

std::span<uint8_t> ModuleCode::reserve(size_t capacity) {
  if (capacity > capacity_) {
    capacity_ = std::max(capacity, capacity_ * 2);
    auto larger = std::make_unique_for_overwrite<uint8_t[]>(capacity_);
    std::ranges::copy(bytes(), larger.get());
    bytes_ = std::move(larger);
  }
  return {bytes_.get(), capacity};
}

} // namespace lockstep::codegen
