#include "oracle/reference/computation.h"
#include "oracle/reference/lane.h"

#include <algorithm>
#include <span>
#include <utility>

namespace lockstep::oracle {
namespace {

void bitcast(Type from, const Lane *operand, Type to, Lane *result) {
  for (unsigned lane = 0; lane < to.lanes(); ++lane) {
    result[lane] = from.bits() == to.bits()
                       ? operand[lane]
                       : gatherBits(operand, from.bits(), lane * to.bits(), to.bits());
    classifyNan(result[lane], to);
  }
}

bool selectsLane(const Lane &index, Type vector) {
  return index.isExact() && index.bits < vector.lanes();
}

Lane badIndex(const Lane &index) {
  return poisonLane(index.doubt != Doubt::None ? index.doubt : Doubt::LaneIndex);
}

void shuffle(Type source, const OperandLanes &operands, std::span<Lane> result) {
  const unsigned count = source.lanes();
  for (size_t lane = 0; lane < result.size(); ++lane) {
    const auto index = static_cast<unsigned>(operands[2][lane].bits);
    result[lane] =
        index < 2 * count ? operands[index / count][index % count] : poisonLane(Doubt::LaneIndex);
  }
}

Op stepOf(Op reduction) {
  switch (reduction) {
  case Op::ReduceAdd:
    return Op::Add;
  case Op::ReduceMul:
    return Op::Mul;
  case Op::ReduceAnd:
    return Op::And;
  case Op::ReduceOr:
    return Op::Or;
  case Op::ReduceXor:
    return Op::Xor;
  case Op::ReduceSMin:
    return Op::SMin;
  case Op::ReduceSMax:
    return Op::SMax;
  case Op::ReduceUMin:
    return Op::UMin;
  case Op::ReduceUMax:
    return Op::UMax;
  case Op::ReduceFAdd:
    return Op::FAdd;
  case Op::ReduceFMul:
    return Op::FMul;
  case Op::ReduceMinNum:
    return Op::MinNum;
  case Op::ReduceMaxNum:
    return Op::MaxNum;
  case Op::ReduceMinimum:
    return Op::Minimum;
  case Op::ReduceMaximum:
    return Op::Maximum;
  default:
    std::unreachable();
  }
}

Lane reduce(const Computation &computation, Lane total, std::span<const Lane> lanes) {
  const Type type = computation.result;
  const Computation step{.op = stepOf(computation.op), .result = type, .operands = {type, type}};
  for (const Lane &lane : lanes) {
    total = computeLane(step, {total, lane}).first;
  }
  return total;
}

} // namespace

void computeAcrossLanes(const Computation &computation, const OperandLanes &operands,
                        Lane *result) {
  const Type source = computation.operands[0];
  const std::span lanes(result, computation.result.lanes());
  switch (computation.op) {
  case Op::Bitcast:
    bitcast(source, operands[0], computation.result, result);
    return;
  case Op::Splat:
    std::ranges::fill(lanes, *operands[0]);
    return;
  case Op::ExtractElement:
    *result =
        selectsLane(*operands[1], source) ? operands[0][operands[1]->bits] : badIndex(*operands[1]);
    return;
  case Op::InsertElement:
    if (selectsLane(*operands[2], source)) {
      std::copy_n(operands[0], lanes.size(), result);
      result[operands[2]->bits] = *operands[1];
    } else {
      std::ranges::fill(lanes, badIndex(*operands[2]));
    }
    return;
  case Op::Shuffle:
    shuffle(source, operands, lanes);
    return;
  case Op::ReduceFAdd:
  case Op::ReduceFMul:
    *result = reduce(computation, *operands[0], {operands[1], computation.operands[1].lanes()});
    return;
  default:
    // A lone float is combined with itself, as a NaN counts as computed even then.
    const size_t skipped = source.isFloat() && source.lanes() == 1 ? 0 : 1;
    *result = reduce(computation, *operands[0], {operands[0] + skipped, source.lanes() - skipped});
  }
}

} // namespace lockstep::oracle
