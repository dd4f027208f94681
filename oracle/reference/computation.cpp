#include "oracle/reference/computation.h"

#include "backend/ir/bits.h"
#include "backend/ir/op_table.h"
#include "backend/ir/try.h"
#include "oracle/reference/fast_path.h"
#include "oracle/reference/lane.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace lockstep::oracle {
namespace {

using ir::Shape;

std::expected<void, std::string_view> checkDivision(const Computation &computation,
                                                    const Lane &dividend, const Lane &divisor) {
  if (!divisor.isExact()) {
    return std::unexpected(divisor.poison ? "the divisor is poison" : "the divisor is unspecified");
  }
  if (divisor.bits == 0) {
    return std::unexpected("division by zero");
  }
  const unsigned width = computation.width();
  const bool isSigned = computation.op == Op::SDiv || computation.op == Op::SRem;
  if (!isSigned || divisor.bits != ir::lowMask(width)) {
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

Lane select(Type type, const LaneInputs &inputs) {
  const auto &[condition, ifTrue, ifFalse] = inputs;
  if (condition.poison) {
    return condition;
  }
  if (!condition.isExact()) {
    return eitherOf(ifTrue, ifFalse, type);
  }
  const Lane &chosen = condition.bits != 0 ? ifTrue : ifFalse;
  const Lane &other = condition.bits != 0 ? ifFalse : ifTrue;
  // LLVM deletes `select(isnan x, NaN, x)`, as if one NaN were as good as another.
  if (type.isFloat() && other.anyNan && isCertainNan(chosen, type)) {
    return eitherOf(chosen, other, type);
  }
  return chosen;
}

LaneResults onNumbers(const Computation &computation, const LaneInputs &inputs) {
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
  case Op::Select:
    return {select(computation.result, inputs)};
  case Op::Freeze:
    return {inputs[0].poison ? unspecifiedLane(computation.width(), inputs[0].doubt) : inputs[0]};
  case Op::Copy:
  case Op::Pi:
    return {inputs[0]};
  default:
    break;
  }
  if (const auto *poison = std::ranges::find_if(inputs, &Lane::poison); poison != inputs.end()) {
    return {*poison, *poison};
  }
  if (computation.op == Op::PtrAdd) {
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

void inheritDoubt(Lane &result, const LaneInputs &inputs) {
  if (result.unspecified == 0 && !result.poison) {
    result.doubt = Doubt::None;
    return;
  }
  for (const Lane &input : inputs) {
    if (result.doubt == Doubt::None) {
      result.doubt = input.object != 0 ? Doubt::Address : input.doubt;
    }
  }
}

std::optional<uint64_t> trySmall(const Computation &scalar, const OperandLanes &operands,
                                 unsigned lane) {
  const Lane &a = operands[0][lane];
  const Lane &b = scalar.operands[1].isVoid() ? a : operands[1][lane];
  if (!a.isExact() || !b.isExact()) {
    return std::nullopt;
  }
  return computeSmall(scalar, static_cast<uint64_t>(a.bits), static_cast<uint64_t>(b.bits));
}

std::expected<void, std::string_view> laneByLane(const Computation &computation,
                                                 const OperandLanes &operands, Lane *first,
                                                 Lane *second) {
  Computation scalar = computation;
  scalar.result = scalar.result.element();
  for (Type &type : scalar.operands) {
    type = type.element();
  }
  const bool small = isSmall(scalar);
  LaneInputs inputs;
  for (unsigned lane = 0; lane < computation.result.lanes(); ++lane) {
    if (const auto bits = small ? trySmall(scalar, operands, lane) : std::nullopt) {
      first[lane] = exactLane(*bits);
      continue;
    }
    for (size_t index = 0; index < inputs.size() && !scalar.operands[index].isVoid(); ++index) {
      inputs[index] = operands[index][computation.operands[index].isVector() ? lane : 0];
    }
    if (ir::info(scalar.op).has(ir::kMayTrap)) {
      LOCKSTEP_TRY(checkDivision(scalar, inputs[0], inputs[1]));
    }
    const LaneResults results = computeLane(scalar, inputs);
    first[lane] = results.first;
    if (second != nullptr) {
      second[lane] = results.second;
    }
  }
  return {};
}

Op opOf(RmwOp rmw) {
  switch (rmw) {
  case RmwOp::None:
  case RmwOp::Xchg:
    break;
  case RmwOp::Add:
    return Op::Add;
  case RmwOp::Sub:
    return Op::Sub;
  case RmwOp::And:
  case RmwOp::Nand:
    return Op::And;
  case RmwOp::Or:
    return Op::Or;
  case RmwOp::Xor:
    return Op::Xor;
  case RmwOp::Max:
    return Op::SMax;
  case RmwOp::Min:
    return Op::SMin;
  case RmwOp::UMax:
    return Op::UMax;
  case RmwOp::UMin:
    return Op::UMin;
  case RmwOp::FAdd:
    return Op::FAdd;
  case RmwOp::FSub:
    return Op::FSub;
  case RmwOp::FMax:
    return Op::MaxNum;
  case RmwOp::FMin:
    return Op::MinNum;
  }
  std::unreachable();
}

} // namespace

LaneResults computeLane(const Computation &computation, const LaneInputs &inputs) {
  LaneResults results = onAnyLanes(computation, inputs);
  inheritDoubt(results.first, inputs);
  inheritDoubt(results.second, inputs);
  return results;
}

std::expected<void, std::string_view>
compute(const Computation &computation, const OperandLanes &operands, Lane *first, Lane *second) {
  switch (ir::shapeOf(computation.op)) {
  case Shape::Bitcast:
  case Shape::Splat:
  case Shape::ExtractElement:
  case Shape::InsertElement:
  case Shape::Shuffle:
  case Shape::IntReduce:
  case Shape::FloatReduce:
  case Shape::OrderedReduce:
    computeAcrossLanes(computation, operands, first);
    return {};
  default:
    return laneByLane(computation, operands, first, second);
  }
}

Lane computeRmw(RmwOp rmw, Type type, const Lane &old, const Lane &operand) {
  if (rmw == RmwOp::Xchg) {
    return operand;
  }
  Computation step{.op = opOf(rmw), .result = type, .operands = {type, type}};
  const Lane result = computeLane(step, {old, operand}).first;
  if (rmw != RmwOp::Nand) {
    return result;
  }
  step.op = Op::Xor;
  return computeLane(step, {result, exactLane(ir::lowMask(type.bits()))}).first;
}

} // namespace lockstep::oracle
