#pragma once

#include "oracle/reference/values/operation.h"
#include "oracle/reference/values/value.h"
#include "oracle/reference/values/value_type.h"

#include <llvm/ADT/APInt.h>

#include <array>
#include <expected>
#include <string_view>

// What `evaluate` is made of. The interpreter calls these on its own registers.
namespace lockstep::oracle {

inline constexpr size_t kMaxComputationOperands = 3;

/// An op that is a function of its operands, with all that its meaning depends on.
struct Computation {
  Operation op{};
  Predicate predicate = Predicate::None;
  Flags flags = kNoFlags;
  MathFlags math = 0;
  bool bigEndian = false;
  /// For `ptradd`, the scale. On it, `kNsw` stands for LLVM's `nusw`.
  uint64_t immediate = 0;
  ValueType result;
  /// Void where there is no such operand.
  std::array<ValueType, kMaxComputationOperands> operands{};

  bool has(Flags flag) const { return (flags & flag) != 0; }
  /// Of the first operand's lanes.
  unsigned width() const { return operands[0].bits(); }
  /// The type of the second result, or void.
  ValueType second() const;
};

/// The first lane of each operand.
using OperandLanes = std::array<const Lane *, kMaxComputationOperands>;
/// One lane of each operand, and of each result.
using LaneInputs = std::array<Lane, kMaxComputationOperands>;
struct LaneResults {
  Lane first;
  Lane second;
};

/// Writes every lane of the results, which must not overlap the operands. `second` is null unless
/// the op has two. The error names the undefined behaviour.
std::expected<void, std::string_view>
compute(const Computation &computation, const OperandLanes &operands, Lane *first, Lane *second);

/// One lane of an op that works lane by lane. A division must be known to be defined.
LaneResults computeLane(const Computation &computation, const LaneInputs &inputs);

/// What `atomicrmw` leaves in one lane of memory.
Lane computeUpdate(Operation update, ValueType type, const Lane &old, const Lane &operand);

// The parts of `compute`. None is given poison, and only those for addresses an address.

struct IntegerResult {
  llvm::APInt value;
  Doubt poison = Doubt::None;
  bool overflow = false;
};
/// An integer op, comparison or cast on exact patterns.
IntegerResult computeApInts(const Computation &computation, const llvm::APInt &a,
                            const llvm::APInt &b, const llvm::APInt &c);
LaneResults computeExactIntegers(const Computation &computation, Bits a, Bits b, Bits c);
/// The same where some bits are unspecified.
LaneResults computePartialIntegers(const Computation &computation, const LaneInputs &inputs);
/// An op that takes or gives a float, as IEEE 754 has it.
LaneResults computeFloats(const Computation &computation, const LaneInputs &inputs);
/// The same under its fast-math flags.
LaneResults computeFastMath(const Computation &computation, LaneInputs inputs);
Lane computeMaths(const Computation &computation, Bits a, Bits b);
/// Conversions between a float and an integer of any width.
IntegerResult floatToInteger(const Computation &computation, Bits bits);
Lane integerToFloat(const Computation &computation, const llvm::APInt &value);
/// Gives false if the result has nothing to do with the operands' objects.
bool computeAddresses(const Computation &computation, const Lane &a, const Lane &b, Lane &result);
Lane computePtrAdd(const Computation &computation, const Lane &base, const Lane &index);

/// `bitcast`, and the ops that move or combine lanes.
void computeAcrossLanes(const Computation &computation, const OperandLanes &operands, Lane *result);
/// One element of an op on integers of several limbs. These may be poison.
std::expected<void, std::string_view>
computeWide(const Computation &scalar, const OperandLanes &operands, Lane *first, Lane *second);

constexpr bool isDivision(Operation op) {
  return op == Operation::UDiv || op == Operation::SDiv || op == Operation::URem ||
         op == Operation::SRem;
}

} // namespace lockstep::oracle
