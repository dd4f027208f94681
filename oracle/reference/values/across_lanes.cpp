#include "oracle/reference/values/computation.h"
#include "oracle/reference/values/lane.h"

#include <algorithm>
#include <span>
#include <utility>

namespace lockstep::oracle {
namespace {

void regroup(ValueType from, const Lane *operand, ValueType to, Lane *result) {
  unsigned start = 0;
  for (unsigned index = 0; index < to.size(); ++index) {
    const unsigned width = to.piece(index).bits();
    // Built in its place, as copying a lane that has just been written is slow.
    new (&result[index]) Lane(
        from.bits() == to.bits() ? operand[index] : gatherBits(operand, from.bits(), start, width));
    if (result[index].unspecified != 0) {
      classifyNan(result[index], to);
    }
    start += width;
  }
  spreadPoison(result, to);
}

void bitcast(const Computation &computation, const Lane *operand, Lane *result) {
  const ValueType from = computation.operands[0];
  if (!computation.bigEndian) {
    regroup(from, operand, computation.result, result);
    return;
  }
  llvm::SmallVector<Lane> reversed(operand, operand + from.size());
  reverseElements(reversed.data(), from);
  regroup(from, reversed.data(), computation.result, result);
  reverseElements(result, computation.result);
}

bool selectsLane(const Lane &index, ValueType vector) {
  return index.isExact() && index.bits < vector.lanes();
}

Lane badIndex(const Lane &index) {
  return poisonLane(index.doubt != Doubt::None ? index.doubt : Doubt::LaneIndex);
}

void shuffle(ValueType source, const OperandLanes &operands, std::span<Lane> result) {
  const unsigned count = source.lanes();
  for (size_t lane = 0; lane < result.size(); ++lane) {
    const auto index = static_cast<unsigned>(operands[2][lane].bits);
    result[lane] = index < 2 * count
                       ? *(index < count ? operands[0] + index : operands[1] + (index - count))
                       : poisonLane(Doubt::LaneIndex);
  }
}

Operation stepOf(Operation reduction) {
  switch (reduction) {
  case Operation::ReduceAdd:
    return Operation::Add;
  case Operation::ReduceMul:
    return Operation::Mul;
  case Operation::ReduceAnd:
    return Operation::And;
  case Operation::ReduceOr:
    return Operation::Or;
  case Operation::ReduceXor:
    return Operation::Xor;
  case Operation::ReduceSMin:
    return Operation::SMin;
  case Operation::ReduceSMax:
    return Operation::SMax;
  case Operation::ReduceUMin:
    return Operation::UMin;
  case Operation::ReduceUMax:
    return Operation::UMax;
  case Operation::ReduceFAdd:
    return Operation::FAdd;
  case Operation::ReduceFMul:
    return Operation::FMul;
  case Operation::ReduceMinNum:
    return Operation::MinNum;
  case Operation::ReduceMaxNum:
    return Operation::MaxNum;
  case Operation::ReduceMinimum:
    return Operation::Minimum;
  case Operation::ReduceMaximum:
    return Operation::Maximum;
  default:
    std::unreachable();
  }
}

Lane reduce(const Computation &computation, Lane total, std::span<const Lane> lanes) {
  const ValueType type = computation.result;
  const Computation step{.op = stepOf(computation.op), .result = type, .operands = {type, type}};
  for (const Lane &lane : lanes) {
    total = computeLane(step, {total, lane}).first;
  }
  return total;
}

} // namespace

void computeAcrossLanes(const Computation &computation, const OperandLanes &operands,
                        Lane *result) {
  const ValueType source = computation.operands[0];
  const std::span lanes(result, computation.result.size());
  switch (computation.op) {
  case Operation::Bitcast:
    bitcast(computation, operands[0], result);
    return;
  case Operation::Splat:
    std::ranges::fill(lanes, *operands[0]);
    return;
  case Operation::ExtractElement:
    if (selectsLane(*operands[1], source)) {
      std::copy_n(operands[0] + operands[1]->bits * source.limbs(), source.limbs(), result);
    } else {
      std::ranges::fill(lanes, badIndex(*operands[1]));
    }
    return;
  case Operation::InsertElement:
    if (selectsLane(*operands[2], source)) {
      std::copy_n(operands[0], lanes.size(), result);
      std::copy_n(operands[1], source.limbs(), result + operands[2]->bits * source.limbs());
    } else {
      std::ranges::fill(lanes, badIndex(*operands[2]));
    }
    return;
  case Operation::Shuffle:
    shuffle(source, operands, lanes);
    return;
  case Operation::ReduceFAdd:
  case Operation::ReduceFMul:
    *result = reduce(computation, *operands[0], {operands[1], computation.operands[1].lanes()});
    return;
  default:
    // A lone float is combined with itself, as a NaN counts as computed even then.
    const size_t skipped = source.isFloat() && source.lanes() == 1 ? 0 : 1;
    *result = reduce(computation, *operands[0], {operands[0] + skipped, source.lanes() - skipped});
  }
}

} // namespace lockstep::oracle
