#pragma once

#include "backend/ir/body.h"

#include <cstdint>
#include <optional>

namespace lockstep::opt {

/// The bytes that a load or store touches.
struct Location {
  /// The pointer, less its constant offsets.
  Value base;
  uint64_t offset = 0;
  /// The slot or global that it points into, or no value if that is not known.
  Value object;
  Type type;

  bool operator==(const Location &) const = default;
};

/// Of a `load` or `store` that is not volatile; nothing for any other instruction.
std::optional<Location> plainAccess(const Module &module, const ir::Body &body, Value instruction);

bool mayOverlap(const Location &one, const Location &other);

} // namespace lockstep::opt
