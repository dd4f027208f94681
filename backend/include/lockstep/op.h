#pragma once

#include <lockstep/type.h>

#include <compare>
#include <cstdint>
#include <limits>

namespace lockstep {

/// A typed index. The default one refers to nothing.
template <typename Tag> struct Id {
  static constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();
  uint32_t index = kNone;

  constexpr explicit operator bool() const { return index != kNone; }
  constexpr auto operator<=>(const Id &) const = default;
};

/// Values and blocks belong to one function; the others to one module.
using Value = Id<struct ValueTag>;
using Block = Id<struct BlockTag>;
using FunctionId = Id<struct FunctionTag>;
using GlobalId = Id<struct GlobalTag>;
using SignatureId = Id<struct SignatureTag>;

/// The names are stable from release to release; the numbers are not.
enum class Op : uint8_t {
#define LOCKSTEP_OP(enumerator, name, shape, flags, traits) enumerator,
#include <lockstep/ops.def>
#undef LOCKSTEP_OP
};

/// A set of the flags below. All but `kVolatile` are promises: broken, the result is poison.
using Flags = uint16_t;
inline constexpr Flags kNoFlags = 0;
inline constexpr Flags kNuw = 1U << 0U;
inline constexpr Flags kNsw = 1U << 1U; ///< On `abs`: the operand is not the most negative value.
inline constexpr Flags kExact = 1U << 2U;
inline constexpr Flags kDisjoint = 1U << 3U;
inline constexpr Flags kNonNeg = 1U << 4U;
inline constexpr Flags kSameSign = 1U << 5U;
inline constexpr Flags kNonZero = 1U << 6U; ///< On `ctlz` and `cttz`: the operand is not zero.
inline constexpr Flags kInBounds = 1U << 7U;
inline constexpr Flags kVolatile = 1U << 8U;

/// `Eq` to `Sge` are for `icmp`, and those that begin with F for `fcmp`.
enum class Predicate : uint8_t {
  // clang-format off
  None,
  Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge,
  FFalse, FOeq, FOgt, FOge, FOlt, FOle, FOne, FOrd,
  FUno, FUeq, FUgt, FUge, FUlt, FUle, FUne, FTrue,
  // clang-format on
};

enum class RmwOp : uint8_t {
  // clang-format off
  None,
  Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin,
  // clang-format on
};

enum class Ordering : uint8_t { None, Unordered, Monotonic, Acquire, Release, AcqRel, SeqCst };

/// `Must` is a guaranteed tail call: the signature is the caller's own, and `ret` follows.
enum class TailKind : uint8_t { None, Hint, Must, Never };

/// What an instruction holds besides its operands. Fields that its op does not use stay default.
struct Details {
  Flags flags = kNoFlags;
  Predicate predicate = Predicate::None;
  RmwOp rmw = RmwOp::None;
  Ordering ordering = Ordering::None;
  Ordering failureOrdering = Ordering::None;
  TailKind tail = TailKind::None;
  /// What `store.trunc` writes.
  Type memoryType;
  /// In bytes, a power of two, for every op that allocates or accesses memory through a pointer.
  uint16_t alignment = 0;
  /// The size of a slot, the scale of `ptradd`, an exit number, the number of a pinned register,
  /// the `SignatureId` of a call, or the packed weights of a `br.if`.
  uint32_t immediate = 0;

  bool has(Flags flag) const { return (flags & flag) != 0; }
  bool operator==(const Details &) const = default;
};

/// In a shuffle mask, makes that lane poison.
inline constexpr uint8_t kPoisonLane = 0xff;

} // namespace lockstep
