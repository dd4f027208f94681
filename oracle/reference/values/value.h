#pragma once

#include <lockstep/type.h>

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace lockstep::oracle {

/// Where poison or unspecified bits came from. Of two, the later one is kept.
enum class Doubt : uint8_t {
  None,
  // Of poison.
  PoisonConstant,
  PoisonArgument,
  BrokenFlag,
  BrokenRange,
  BrokenNonNull,
  BrokenAlignment,
  BrokenFloatClass,
  BrokenFastMath,
  ShiftAmount,
  FloatRange,
  LaneIndex,
  OutOfBounds,
  OddWidthLoad,
  DeadMemory,
  UnwrittenMemory,
  // Of bits that have one value, which is not known.
  Rewritten,
  Approximation,
  SignallingNan,
  HostResult,
  Address,
  LabelDistance, ///< `bits` is the difference of the two labels' ids
  NanBits,
  ZeroSign,
  FrexpExponent,
  Frozen,
  // Of bits that may differ at each use, as those of `undef` do.
  UndefConstant,
  Uninitialised,
  Padding,
  PinnedRegister,
  SpillSlot,
  EndedVaList,
};

/// Completes "poison or unspecified bits from ...".
std::string_view describe(Doubt doubt);

constexpr bool isUndefLike(Doubt doubt) { return doubt >= Doubt::UndefConstant; }

/// An object's id is an index, and above that a count of the index's reuses.
inline constexpr unsigned kObjectIndexBits = 21;
inline constexpr uint32_t kObjectIndexMask = (1U << kObjectIndexBits) - 1;

/// A label at this many times n past its object is the label whose id is greater by n. No program
/// adds such a number but as the distance between two labels.
inline constexpr int64_t kLabelUnit = 1'000'003;

/// What the reference knows of one scalar, lane or limb.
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
  Doubt doubt = Doubt::None;
  /// With an object: the `View` through which it is seen, or 0. With none, if not 0: the run of
  /// `freeze` that it comes from. Two lanes from one run differ exactly as their `bits` do.
  uint32_t tag = 0;
  /// With an object: the width of its address, and how many low bits of that are zero.
  uint8_t addressBits = 0;
  uint8_t alignmentBits = 0;
  /// With an object, in a lane narrower than a pointer: the first byte of the address that it
  /// holds. `bits` is still the whole offset.
  uint8_t firstByte = 0;
  /// With an object: it is a block's address.
  bool isLabel = false;

  /// The same number under every correct compiler.
  bool isExact() const { return unspecified == 0 && object == 0 && !poison; }
  /// Whether `noundef` is broken.
  bool isUndefOrPoison() const { return poison || (unspecified != 0 && isUndefLike(doubt)); }
};

/// What the reference knows of a value of the backend's IR.
struct Known {
  Type type;
  llvm::SmallVector<Lane, 1> lanes;

  static Known exact(Type type, std::span<const Bits> patterns);
  bool isExact() const;
  bool hasPoison() const;
};

} // namespace lockstep::oracle
