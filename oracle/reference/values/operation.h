#pragma once

#include <lockstep/op.h>

#include <cstdint>

namespace lockstep::oracle {

/// The backend's ops, under the same names and numbers, and then those that only LLVM's IR needs.
enum class Operation : uint8_t {
#define LOCKSTEP_OP(enumerator, ...) enumerator,
#include <lockstep/ops.def>
#undef LOCKSTEP_OP

  MinimumNumber,
  MaximumNumber,
  MulAdd,    ///< fused or not, as the compiler likes
  ClassTest, ///< the immediate is a mask of `llvm::FPClassTest`
  Maths,     ///< the immediate is a `MathsFunction`

  // What only `atomicrmw` does.
  Exchange,
  Nand,
  IncrementWrapping,
  DecrementWrapping,
  SubtractIfNoBorrow,

  // These are no computations: see `Instruction`.
  Assemble,
  LoadIf,
  StoreIf,
  FillWithPattern,
  Touch,
  SetInvariant,
  Check,
  Assume,
  AssumeReturned,
  AssumeSeparate,
  BeginWatch,
  EndWatch,
  DeclareScope,
  Progress,
  PromiseProgress,
  Fail,
  Refuse,
  Show,
};

constexpr Operation operationOf(Op op) { return static_cast<Operation>(op); }

/// The functions of the maths library, which no standard asks to be rounded correctly.
enum class MathsFunction : uint8_t {
  // clang-format off
  Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Exp, Exp2, Exp10, Log, Log2, Log10,
  Atan2, Pow, PowInteger,
  // clang-format on
};

/// As the immediate of `minnum` and `maxnum`: -0.0 is less than +0.0, as it is from LLVM 21 on.
inline constexpr uint64_t kOrdersZeros = 1;

/// A set of LLVM's fast-math flags.
using MathFlags = uint8_t;
inline constexpr MathFlags kNoNans = 1U << 0U;
inline constexpr MathFlags kNoInfinities = 1U << 1U;
inline constexpr MathFlags kNoSignedZeros = 1U << 2U;
inline constexpr MathFlags kReassociate = 1U << 3U;
inline constexpr MathFlags kReciprocal = 1U << 4U;
inline constexpr MathFlags kContract = 1U << 5U;
inline constexpr MathFlags kApproximate = 1U << 6U;
/// From "denormal-fp-math": subnormal numbers may count as zero.
inline constexpr MathFlags kMayFlush = 1U << 7U;
/// Those that allow other results than IEEE 754's, which stay right too.
inline constexpr MathFlags kRewriteFlags =
    kReassociate | kReciprocal | kContract | kApproximate | kMayFlush;

} // namespace lockstep::oracle
