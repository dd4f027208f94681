#pragma once

#include <lockstep/type.h>

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <span>

namespace lockstep::oracle {

/// What the reference knows of one scalar or lane.
struct Lane {
  /// One of the patterns that it may have.
  Bits bits = 0;
  /// The bits that a correct compiler may choose otherwise.
  Bits unspecified = 0;
  /// For a pointer, or an integer made from one: the object that `bits` is an offset into, or 0.
  uint32_t object = 0;
  bool poison = false;
  /// A float that is certain to be a NaN, though its sign and payload are unspecified.
  bool anyNan = false;

  /// The same number under every correct compiler.
  bool isExact() const { return unspecified == 0 && object == 0 && !poison && !anyNan; }
};

/// What the reference knows of a value.
struct Known {
  Type type;
  llvm::SmallVector<Lane, 1> lanes;

  static Known exact(Type type, std::span<const Bits> patterns);
  bool isExact() const;
  bool hasPoison() const;
};

} // namespace lockstep::oracle
