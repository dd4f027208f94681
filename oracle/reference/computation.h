#pragma once

#include "oracle/reference/value.h"

#include <lockstep/op.h>

#include <array>
#include <cstdint>
#include <expected>
#include <string_view>

// What `evaluate` is made of. The interpreter calls these on its own registers.
namespace lockstep::oracle {

inline constexpr size_t kMaxComputationOperands = 3;

/// An op that is a function of its operands, with all that its meaning depends on.
struct Computation {
  Op op{};
  Predicate predicate = Predicate::None;
  Flags flags = kNoFlags;
  uint32_t scale = 0;
  Type result;
  /// Void where there is no such operand.
  std::array<Type, kMaxComputationOperands> operands{};

  bool has(Flags flag) const { return (flags & flag) != 0; }
  /// Of the first operand's lanes.
  unsigned width() const { return operands[0].bits(); }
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

/// What `atomicrmw` leaves in memory.
Lane computeRmw(RmwOp rmw, Type type, const Lane &old, const Lane &operand);

// The parts of `computeLane`. None is given poison, and only the last an address.

/// An integer op, comparison or cast on exact patterns.
LaneResults computeExactIntegers(const Computation &computation, Bits a, Bits b, Bits c);
/// The same where some bits are unspecified.
LaneResults computePartialIntegers(const Computation &computation, const LaneInputs &inputs);
/// An op that takes or gives a float.
LaneResults computeFloats(const Computation &computation, const LaneInputs &inputs);
/// Gives false if the result has nothing to do with the operands' objects.
bool computeAddresses(const Computation &computation, const Lane &a, const Lane &b, Lane &result);

Lane computePtrAdd(const Computation &computation, const Lane &base, const Lane &index);

/// `bitcast`, and the ops that move or combine lanes.
void computeAcrossLanes(const Computation &computation, const OperandLanes &operands, Lane *result);

} // namespace lockstep::oracle
