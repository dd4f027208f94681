#pragma once

#include <lockstep/op.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace lockstep::ir {

/// The operand and result types of an op. I, F and T are any integer, float or value type, scalar
/// or vector; M is i1 with the same lanes; N is a scalar integer of at most 64 bits; V is a vector
/// and E its element. "given" marks a result type that the instruction states itself.
enum class Shape : uint8_t {
  Leaf,           ///< no operands, in no block; `second` has its instruction as operand 0
  IntUnary,       ///< I -> I
  ByteSwap,       ///< I -> I, a multiple of 16 bits wide
  IntBinary,      ///< I, I -> I
  IntTernary,     ///< I, I, I -> I
  Overflow,       ///< I, I -> I, M
  IntCompare,     ///< I, I -> M, or ptr, ptr -> i1
  Select,         ///< i1 or M, T, T -> T
  Identity,       ///< T -> T
  FloatUnary,     ///< F -> F
  FloatBinary,    ///< F, F -> F
  FloatTernary,   ///< F, F, F -> F
  Ldexp,          ///< F, i32 with the same lanes -> F
  Frexp,          ///< F -> F, i32 with the same lanes
  FloatCompare,   ///< F, F -> M
  IntNarrow,      ///< I -> given narrower I
  IntWiden,       ///< I -> given wider I
  FloatNarrow,    ///< F -> given narrower F
  FloatWiden,     ///< F -> given wider F
  FloatToInt,     ///< F -> given I
  IntToFloat,     ///< I -> given F
  Bitcast,        ///< T -> given T of the same size; no pointers
  PtrToInt,       ///< ptr -> given scalar I
  IntToPtr,       ///< scalar I -> given ptr
  Splat,          ///< E -> given V
  ExtractElement, ///< V, N -> E; the index is unsigned
  InsertElement,  ///< V, E, N -> V
  Shuffle,        ///< V, V, constant <n x i8> -> <n x E>
  IntReduce,      ///< integer V -> E
  FloatReduce,    ///< float V -> E
  OrderedReduce,  ///< E, float V -> E, from the first lane to the last
  Slot,           ///< -> ptr; in the entry block; immediate = size
  Alloca,         ///< i64 size -> ptr; aligned to 16
  StackSave,      ///< -> ptr
  PointerEffect,  ///< ptr ->
  PtrAdd,         ///< ptr, N -> ptr; the index is signed; immediate = scale
  Load,           ///< ptr -> given T
  Store,          ///< T, ptr ->
  StoreTrunc,     ///< scalar I or V, ptr -> ; memoryType has fewer bits or fewer lanes
  MemCopy,        ///< ptr to, ptr from, i64 size ->
  MemSet,         ///< ptr, i8, i64 size ->
  AtomicLoad,     ///< ptr -> given scalar of 8, 16, 32, 64 or 128 bits
  AtomicStore,    ///< such a scalar, ptr ->
  AtomicRmw,      ///< ptr, such a scalar -> the same
  CmpXchg,        ///< ptr, expected, replacement -> old, i1; integers and pointers
  CmpXchgPair,    ///< ptr, expected low, high, replacement low, high -> old low, high; all i64
  Fence,          ///< ->
  Call,           ///< ptr callee, arguments... -> the signature's results; immediate = signature
  VaCopy,         ///< ptr to, ptr from ->
  VaArg,          ///< ptr list -> given i32, i64, f64 or ptr
  Guard,          ///< i1, ptr handler, snapshot... -> ; immediate = exit number
  ExitCall,       ///< ptr handler, snapshot... -> i64; immediate = exit number
  PinnedLoad,     ///< -> given i64 or ptr; immediate = register number
  PinnedStore,    ///< i64 or ptr ->
  Bind,           ///< scalar of at most 64 bits, ptr to 8 bytes aligned to 8 -> the same scalar
  Phi,            ///< T... -> given T; one operand and one target for each distinct predecessor
  Br,             ///< one target
  CondBr,         ///< i1; targets: if true, if false; immediate = weights
  Switch,         ///< scalar I, distinct constants...; targets: default, then one a constant
  IndirectBr,     ///< ptr; targets: every block that it may reach
  Ret,            ///< the function's results
  Unreachable,
};

using Traits = uint8_t;
inline constexpr Traits kPure = 0;
inline constexpr Traits kCommutative = 1U << 0U; ///< Its two operands may be exchanged.
inline constexpr Traits kMayTrap = 1U << 1U;     ///< Undefined for some operands: do not hoist it.
inline constexpr Traits kPinned = 1U << 2U;      ///< Neither merged with an equal one nor moved.
inline constexpr Traits kReads = 1U << 3U;       ///< Depends on state; removable when unused.
inline constexpr Traits kEffect = 1U << 4U;      ///< May read and change state; never removed.
inline constexpr Traits kTerminator = 1U << 5U;
inline constexpr Traits kLowered = 1U << 6U; ///< Exists only inside the backend.

inline constexpr Flags kWrapFlags = kNuw | kNsw;
inline constexpr Flags kGepFlags = kInBounds | kNuw;

struct OpInfo {
  Op op;
  std::string_view name;
  Shape shape;
  Flags allowedFlags;
  Traits traits;

  constexpr bool has(Traits any) const { return (traits & any) != 0; }
  /// A function of its operands alone, though it may be undefined for some.
  constexpr bool isComputation() const {
    return shape != Shape::Leaf && !has(kPinned | kReads | kEffect | kTerminator);
  }
  /// An instruction that a case may contain.
  constexpr bool isInstruction() const { return shape != Shape::Leaf && !has(kLowered); }
};

inline constexpr auto kOpTable = std::to_array<OpInfo>({
#define LOCKSTEP_OP(enumerator, name, shape, flags, traits)                                        \
  {Op::enumerator, name, Shape::shape, flags, traits},
#include <lockstep/ops.def>
#undef LOCKSTEP_OP
});

constexpr const OpInfo &info(Op op) { return kOpTable[static_cast<size_t>(op)]; }
constexpr Shape shapeOf(Op op) { return info(op).shape; }
constexpr bool isCast(Op op) {
  return shapeOf(op) >= Shape::IntNarrow && shapeOf(op) <= Shape::IntToPtr;
}

/// Finds an op that `isInstruction`.
std::optional<Op> findOp(std::string_view name);

std::span<const Predicate> integerPredicates();
std::span<const Predicate> floatPredicates();
std::span<const RmwOp> rmwOps();
/// Each flag on its own, in the order in which text shows them.
std::span<const Flags> singleFlags();
/// The orderings that an atomic op may have.
std::span<const Ordering> orderingsFor(Op op);
std::span<const Ordering> failureOrderings();

/// The predicate that gives the same answer with the operands exchanged.
Predicate swapped(Predicate predicate);
/// The predicate that gives the opposite answer.
Predicate inverted(Predicate predicate);
constexpr bool isSigned(Predicate predicate) {
  return predicate >= Predicate::Slt && predicate <= Predicate::Sge;
}
constexpr bool isFloatRmw(RmwOp rmw) { return rmw >= RmwOp::FAdd; }

// As `.lir` and LLVM both spell them.
constexpr std::string_view nameOf(Op op) { return info(op).name; }
std::string_view nameOf(Predicate predicate);
std::string_view nameOf(RmwOp rmw);
std::string_view nameOf(Ordering ordering);
std::string_view nameOfFlag(Flags flag);

} // namespace lockstep::ir
