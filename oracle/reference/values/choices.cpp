#include "oracle/reference/values/choices.h"

#include "backend/ir/bits.h"
#include "backend/ir/try.h"
#include "oracle/reference/values/lane.h"

#include <llvm/Support/xxhash.h>

namespace lockstep::oracle {
namespace {

/// The unspecified bits that may be set in any way. The rest stand for a set of values of which
/// only `bits` is known to be a member.
Bits freeBits(const Lane &lane, ValueType type) {
  const Bits sign = ir::signBit(type.bits());
  if (lane.doubt == Doubt::NanBits) {
    return lane.unspecified & sign;
  }
  if (lane.doubt == Doubt::ZeroSign) {
    return lane.unspecified == sign ? sign : 0;
  }
  return lane.doubt >= Doubt::FrexpExponent ? lane.unspecified : 0;
}

/// Whether the op hands this operand on without looking at it, so that an undef stays one.
bool onlyMoves(const Computation &computation, size_t operand) {
  switch (computation.op) {
  case Operation::Select:
    return operand != 0;
  case Operation::ExtractElement:
    return operand == 0;
  case Operation::InsertElement:
    return operand != 2;
  case Operation::Bitcast:
  case Operation::Splat:
  case Operation::Shuffle:
    return true;
  default:
    return false;
  }
}

} // namespace

Lane placed(const Lane &lane, unsigned width) {
  if (lane.object == 0) {
    return lane;
  }
  // Labels lie side by side, before all objects, so that their distances are small.
  const Bits index = lane.object & kObjectIndexMask;
  const Bits start =
      lane.isLabel ? index
                   : index << objectSpacingBits(lane.addressBits) | Bits{1} << lane.alignmentBits;
  const Bits address = (start + lane.bits) & ir::lowMask(lane.addressBits);
  return exactLane((address >> (lane.firstByte * kBitsPerByte)) & ir::lowMask(width));
}

void Chooser::startRound(uint32_t round) {
  round_ = round;
  state_ = round;
  hasChosen_ = false;
}

Bits Chooser::draw() {
  if (round_ <= 1) {
    return round_ == 0 ? 0 : ~Bits{0};
  }
  const auto bytes = std::bit_cast<std::array<uint8_t, sizeof state_>>(state_);
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(bytes);
  state_ = hash.high64;
  return Bits{hash.high64} << 64U | hash.low64;
}

void Chooser::settle(Lane &lane, ValueType type) {
  if (lane.unspecified == 0 || lane.poison) {
    return;
  }
  const Bits free = freeBits(lane, type);
  hasChosen_ |= free != 0;
  lane = exactLane((lane.bits & ~free) | (draw() & free));
}

void Chooser::settleAll(Lane *lanes, ValueType type) {
  for (unsigned index = 0; index < type.size(); ++index) {
    settle(lanes[index], type.piece(index));
  }
}

std::expected<void, std::string_view> Chooser::compute(const Computation &computation,
                                                       const OperandLanes &operands, Lane *first,
                                                       Lane *second) {
  OperandLanes settled{};
  bool hasAddress = false;
  bool moves = false;
  for (size_t index = 0; index < operands.size() && !computation.operands[index].isVoid();
       ++index) {
    const ValueType type = computation.operands[index];
    operands_[index].assign(operands[index], operands[index] + type.size());
    settled[index] = operands_[index].data();
    hasAddress |= llvm::any_of(operands_[index], [](const Lane &lane) { return lane.object != 0; });
    if (onlyMoves(computation, index)) {
      moves = true;
    } else {
      settleAll(operands_[index].data(), type);
    }
  }
  auto done = oracle::compute(computation, settled, first, second);
  if (hasAddress) {
    // What objects and offsets did not decide, the places of the objects do.
    for (size_t index = 0; index < settled.size() && settled[index] != nullptr; ++index) {
      for (Lane &lane : operands_[index]) {
        lane = placed(lane, computation.operands[index].bits());
      }
    }
    numbers_.resize(computation.result.size());
    LOCKSTEP_TRY(oracle::compute(computation, settled, numbers_.data(), second));
    for (size_t index = 0; index < numbers_.size(); ++index) {
      first[index] = done && first[index].object != 0 ? first[index] : numbers_[index];
    }
  } else if (!done) {
    return done;
  }
  if (!moves) {
    settleAll(first, computation.result);
    settleAll(second, computation.second());
  }
  return {};
}

} // namespace lockstep::oracle
