#include "oracle/reference/values/computation.h"

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/reference/values/fast_path.h"
#include "oracle/reference/values/lane.h"

#include <algorithm>

namespace lockstep::oracle {
namespace {

std::expected<void, std::string_view> checkDivision(const Computation &computation,
                                                    const Lane &dividend, const Lane &divisor) {
  const unsigned width = computation.width();
  const Lane by = asNumber(divisor, width);
  const bool isSigned = computation.op == Operation::SDiv || computation.op == Operation::SRem;
  if (!divisor.isExact()) {
    return std::unexpected(by.poison ? "the divisor is poison" : "the divisor is unspecified");
  }
  if (by.bits == 0) {
    return std::unexpected("division by zero");
  }
  if (!isSigned || by.bits != ir::lowMask(width)) {
    return {};
  }
  const Lane number = asNumber(dividend, width);
  if (number.poison || ((number.bits ^ ir::signBit(width)) & ~number.unspecified) == 0) {
    return std::unexpected(number.isExact()
                               ? "signed division of the most negative value by -1"
                               : "signed division by -1 of what may be the most negative value");
  }
  return {};
}

Lane select(ValueType type, const LaneInputs &inputs) {
  const auto &[condition, ifTrue, ifFalse] = inputs;
  if (condition.poison) {
    return condition;
  }
  if (!condition.isExact()) {
    return eitherOf(ifTrue, ifFalse, type);
  }
  return condition.bits != 0 ? ifTrue : ifFalse;
}

Lane freeze(const Lane &lane, unsigned width) {
  Lane frozen = lane.poison ? unspecifiedLane(width, Doubt::Frozen) : lane;
  if (isUndefLike(frozen.doubt)) {
    frozen.doubt = Doubt::Frozen;
  }
  return frozen;
}

LaneResults onNumbers(const Computation &computation, const LaneInputs &inputs) {
  if (computation.math != 0) {
    return computeFastMath(computation, inputs);
  }
  if (computation.operands[0].isFloat() || computation.result.isFloat()) {
    return computeFloats(computation, inputs);
  }
  if (std::ranges::all_of(inputs, &Lane::isExact)) {
    return computeExactIntegers(computation, inputs[0].bits, inputs[1].bits, inputs[2].bits);
  }
  return computePartialIntegers(computation, inputs);
}

LaneResults onAnyLanes(const Computation &computation, const LaneInputs &inputs) {
  switch (computation.op) {
  case Operation::Select:
    return {select(computation.result, inputs)};
  case Operation::Freeze:
    return {freeze(inputs[0], computation.width())};
  case Operation::Copy:
  case Operation::Pi:
    if (computation.math == 0) {
      return {inputs[0]};
    }
    break;
  default:
    break;
  }
  if (const auto *poison = std::ranges::find_if(inputs, &Lane::poison); poison != inputs.end()) {
    return {*poison, *poison};
  }
  if (computation.op == Operation::PtrAdd) {
    return {computePtrAdd(computation, inputs[0], inputs[1])};
  }
  if ((inputs[0].object | inputs[1].object | inputs[2].object) == 0) {
    return onNumbers(computation, inputs);
  }
  if (Lane result; computeAddresses(computation, inputs[0], inputs[1], result)) {
    return {result};
  }
  LaneInputs numbers;
  for (size_t index = 0; index < inputs.size(); ++index) {
    numbers[index] = asNumber(inputs[index], computation.operands[index].bits());
  }
  return onNumbers(computation, numbers);
}

void inheritDoubt(Lane &result, std::span<const Lane> inputs) {
  if (result.unspecified == 0 && !result.poison) {
    result.doubt = Doubt::None;
    return;
  }
  for (const Lane &input : inputs) {
    const Doubt doubt = input.object != 0 ? Doubt::Address : input.doubt;
    if (result.doubt == Doubt::None || (!result.poison && isUndefLike(doubt))) {
      result.doubt = std::max(result.doubt, doubt);
    }
  }
}

Computation scalarOf(Computation computation) {
  computation.result = computation.result.element();
  for (ValueType &type : computation.operands) {
    type = type.element();
  }
  return computation;
}

bool isWide(const Computation &computation) {
  return computation.result.isWide() || computation.operands[0].isWide();
}

std::expected<void, std::string_view>
computeElement(const Computation &scalar, const OperandLanes &operands, Lane *first, Lane *second) {
  if (isWide(scalar)) {
    return computeWide(scalar, operands, first, second);
  }
  LaneInputs inputs;
  for (size_t index = 0; index < inputs.size() && !scalar.operands[index].isVoid(); ++index) {
    inputs[index] = *operands[index];
  }
  if (isDivision(scalar.op)) {
    LOCKSTEP_TRY(checkDivision(scalar, inputs[0], inputs[1]));
  }
  const LaneResults results = computeLane(scalar, inputs);
  *first = results.first;
  if (second != nullptr) {
    *second = results.second;
  }
  return {};
}

std::expected<void, std::string_view> laneByLane(const Computation &computation,
                                                 const OperandLanes &operands, Lane *first,
                                                 Lane *second) {
  const Computation scalar = scalarOf(computation);
  for (unsigned lane = 0; lane < computation.result.lanes(); ++lane) {
    OperandLanes elements{};
    for (size_t index = 0; index < elements.size() && !scalar.operands[index].isVoid(); ++index) {
      const ValueType type = computation.operands[index];
      elements[index] = operands[index] + (type.isVector() ? lane * type.limbs() : 0);
    }
    LOCKSTEP_TRY(computeElement(scalar, elements, first + lane * scalar.result.limbs(),
                                second != nullptr ? second + lane : nullptr));
  }
  return {};
}

} // namespace

ValueType Computation::second() const {
  switch (op) {
  case Operation::SAddOverflow:
  case Operation::UAddOverflow:
  case Operation::SSubOverflow:
  case Operation::USubOverflow:
  case Operation::SMulOverflow:
  case Operation::UMulOverflow:
  case Operation::CmpXchg:
    return result.withElement(kI1);
  case Operation::Frexp:
    return result.withElement(kI32);
  default:
    return {};
  }
}

LaneResults computeLane(const Computation &computation, const LaneInputs &inputs) {
  LaneResults results = onAnyLanes(computation, inputs);
  const bool onlyPassesOn = computation.op == Operation::Freeze ||
                            (computation.op == Operation::Select && inputs[0].isExact());
  if (!onlyPassesOn) {
    inheritDoubt(results.first, inputs);
    inheritDoubt(results.second, inputs);
  }
  return results;
}

std::expected<void, std::string_view>
compute(const Computation &computation, const OperandLanes &operands, Lane *first, Lane *second) {
  // The op table lists the vector ops together.
  const bool isVectorOp =
      computation.op >= Operation::Splat && computation.op <= Operation::ReduceMaximum;
  if (isVectorOp || computation.op == Operation::Bitcast) {
    computeAcrossLanes(computation, operands, first);
    return {};
  }
  return computation.result.isVector() ? laneByLane(computation, operands, first, second)
                                       : computeElement(computation, operands, first, second);
}

Lane computeUpdate(Operation update, ValueType type, const Lane &old, const Lane &operand) {
  const auto apply = [&](Operation op, const Lane &a, const Lane &b) {
    return computeLane({.op = op, .result = type, .operands = {type, type}}, {a, b}).first;
  };
  const auto ifAtLeast = [&](const Lane &a, const Lane &b, const Lane &then, const Lane &orElse) {
    const Computation test{.op = Operation::ICmp,
                           .predicate = Predicate::Uge,
                           .result = kI1,
                           .operands = {type, type}};
    return select(type, {computeLane(test, {a, b}).first, then, orElse});
  };
  const Lane one = exactLane(1);
  switch (update) {
  case Operation::Exchange:
    return operand;
  case Operation::Nand:
    return apply(Operation::Xor, apply(Operation::And, old, operand),
                 exactLane(ir::lowMask(type.bits())));
  case Operation::IncrementWrapping:
    return ifAtLeast(old, operand, exactLane(0), apply(Operation::Add, old, one));
  case Operation::DecrementWrapping:
    // Zero less one is at least any operand too.
    return apply(Operation::UMin, apply(Operation::Sub, old, one), operand);
  case Operation::SubtractIfNoBorrow:
    return ifAtLeast(old, operand, apply(Operation::Sub, old, operand), old);
  default:
    return apply(update, old, operand);
  }
}

} // namespace lockstep::oracle
