#pragma once

#include <lockstep/type.h>

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace lockstep::oracle {

/// Where poison or unspecified bits came from. It serves messages alone.
enum class Doubt : uint8_t {
  None,
  PoisonConstant,
  UndefConstant,
  BrokenFlag,
  ShiftAmount,
  FloatRange,
  LaneIndex,
  OutOfBounds,
  NanBits,
  SignallingNan,
  ZeroSign,
  FrexpExponent,
  Address,
  Uninitialised,
  Padding,
  OddWidthLoad,
  PinnedRegister,
  SpillSlot,
  EndedVaList,
  HostResult,
};

/// Completes "poison or unspecified bits from ...".
std::string_view describe(Doubt doubt);

/// What the reference knows of one scalar or lane.
struct Lane {
  /// One of the patterns that it may have.
  Bits bits = 0;
  /// The bits that a correct compiler may choose otherwise.
  Bits unspecified = 0;
  /// For a pointer, or an integer made from one: the object that `bits` is an offset into, or 0.
  uint32_t object = 0;
  /// Also set where the value only may be poison.
  bool poison = false;
  /// A float that is certain to be a NaN, though its sign and payload are unspecified.
  bool anyNan = false;
  /// If not 0, some bit below this position is set, though none need be known to be. So it is with
  /// the payload of a NaN, and with what `memcmp` returns.
  uint8_t setBelow = 0;
  /// With an object: how many low bits of its address are zero.
  uint8_t alignmentBits = 0;
  /// With an object, in a lane narrower than a pointer: the first byte of the address that it
  /// holds. `bits` is still the whole offset.
  uint8_t firstByte = 0;
  Doubt doubt = Doubt::None;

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
