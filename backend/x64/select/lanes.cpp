#include "backend/x64/select/selector.h"
#include "backend/x64/select/vector_ops.h"

#include <algorithm>
#include <array>
#include <bit>

// Moving lanes: splats, extraction, insertion and shuffles. A scalar float is the lowest lane of
// its register, and the other lanes are garbage.
namespace lockstep::x64 {
namespace {

using enum Opcode;

constexpr uint8_t kLowQwordTwice = laneOrder(0, 1, 0, 1);
constexpr uint8_t kHighQwordTwice = laneOrder(2, 3, 2, 3);
/// In the control of `pshufb`.
constexpr uint8_t kZeroByte = 0x80;
/// The immediate of `insertps` has the destination lane from this bit.
constexpr unsigned kInsertedLaneShift = 4;
constexpr int64_t kLowByte = 0xff;

} // namespace

VReg Selector::inLowestLane(Value scalar) {
  return body_.type(scalar).isFloat() ? reg(scalar)
                                      : compute(ToVector, wordSizeOf(scalar), {reg(scalar)});
}

std::optional<unsigned> Selector::laneOf(Value vector, Value index) const {
  if (!body_.isConstant(index) || body_.bits(index) >= body_.type(vector).lanes()) {
    return std::nullopt;
  }
  return static_cast<unsigned>(body_.bits(index));
}

VReg Selector::selectSplat() {
  const unsigned size = sizeOf(operand(0));
  VReg vector = inLowestLane(operand(0));
  if (size == kByte) {
    vector = packed(Punpcklbw, vector, vector);
  }
  if (size <= kWord) {
    vector = packed(Pshuflw, vector, 0);
  }
  return packed(Pshufd, vector, size == kQword ? kLowQwordTwice : 0);
}

VReg Selector::selectExtract() {
  const std::optional<unsigned> lane = laneOf(operand(0), operand(1));
  if (!lane) {
    return {};
  }
  const unsigned size = sizeOf(current_);
  const bool isFloat = body_.type(current_).isFloat();
  VReg vector = reg(operand(0));
  if (!isFloat && lane != 0) {
    constexpr std::array kOpcodes{Pextrb, Pextrw, Pextrd, Pextrq};
    const Opcode opcode = kOpcodes[std::countr_zero(size)];
    if (cpu_ >= levelOf(opcode)) {
      return compute(opcode, size, {vector, *lane});
    }
    if (size == kByte) {
      const VReg word = compute(Pextrw, kWord, {vector, *lane / 2});
      return *lane % 2 == 0 ? word : compute(Shr, kDword, {word, kBitsPerByte});
    }
  }
  if (lane != 0) {
    vector = packed(Pshufd, vector, size == kQword ? kHighQwordTwice : *lane);
  }
  return isFloat ? vector : compute(FromVector, wordSizeOf(current_), {vector});
}

VReg Selector::selectInsert() {
  const std::optional<unsigned> lane = laneOf(operand(0), operand(2));
  if (!lane) {
    return {};
  }
  const Value scalar = operand(1);
  const unsigned size = sizeOf(scalar);
  const VReg vector = reg(operand(0));
  constexpr std::array kOpcodes{Pinsrb, Pinsrw, Pinsrd, Pinsrq};
  const Opcode opcode = kOpcodes[std::countr_zero(size)];
  if (!body_.type(scalar).isFloat() && cpu_ >= levelOf(opcode)) {
    return compute(opcode, size, {vector, reg(scalar), *lane});
  }
  if (size == kByte) {
    return insertByte(vector, *lane);
  }
  const VReg element = inLowestLane(scalar);
  if (lane == 0) {
    return packed(size == kQword ? Movsd : Movss, vector, element);
  }
  if (size == kQword) {
    return packed(Punpcklqdq, vector, element);
  }
  if (cpu_ >= levelOf(Insertps)) {
    return compute(Insertps, kVectorSize, {vector, element, *lane << kInsertedLaneShift});
  }
  // The lane changes places with the lowest, is replaced there, and changes back.
  std::array<unsigned, 4> order{*lane, 1, 2, 3};
  order[*lane] = 0;
  const uint8_t exchange = laneOrder(order[0], order[1], order[2], order[3]);
  return packed(Pshufd, packed(Movss, packed(Pshufd, vector, exchange), element), exchange);
}

/// Through the 16-bit lane that holds it.
VReg Selector::insertByte(VReg vector, unsigned lane) {
  const bool isHigh = lane % 2 != 0;
  const VReg word = compute(Pextrw, kWord, {vector, lane / 2});
  const VReg kept = compute(And, kDword, {word, isHigh ? kLowByte : ~kLowByte});
  const VReg byte =
      isHigh ? compute(Shl, kDword, {reg(operand(1)), kBitsPerByte}) : extended(operand(1), false);
  return compute(Pinsrw, kWord, {vector, compute(Or, kDword, {kept, byte}), lane / 2});
}

VReg Selector::selectShuffle() {
  const std::optional<ShufflePlan> plan = planShuffle(body_, current_, cpu_);
  if (!plan) {
    return {};
  }
  const auto source = [&](size_t index) { return reg(operand(plan->sources[index])); };
  switch (plan->kind) {
  case ShufflePlan::Kind::Permute:
    return plan->control == laneOrder(0, 1, 2, 3) ? source(0)
                                                  : packed(plan->opcode, source(0), plan->control);
  case ShufflePlan::Kind::Binary:
    return packed(plan->opcode, source(0), source(1));
  case ShufflePlan::Kind::Pick:
    return compute(plan->opcode, kVectorSize, {source(0), source(1), plan->control});
  case ShufflePlan::Kind::AnyDwords:
    return shuffleDwords(plan->bytes);
  case ShufflePlan::Kind::AnyBytes:
    return shuffleBytes(plan->bytes);
  }
  return {};
}

/// Each half of the result is first gathered in the even lanes of a vector of its own.
VReg Selector::shuffleDwords(std::span<const uint8_t> bytes) {
  const auto gather = [&](unsigned half) {
    const unsigned first = bytes[half * kQword];
    const unsigned second = bytes[half * kQword + kDword];
    return compute(Shufps, kVectorSize,
                   {reg(operand(first / kVectorSize)), reg(operand(second / kVectorSize)),
                    laneOrder(first / kDword, 0, second / kDword, 0)});
  };
  return compute(Shufps, kVectorSize, {gather(0), gather(1), laneOrder(0, 2, 0, 2)});
}

VReg Selector::shuffleBytes(std::span<const uint8_t> bytes) {
  VReg result;
  for (const unsigned source : {0, 1}) {
    const auto isFromSource = [&](uint8_t byte) { return byte / kVectorSize == source; };
    if (std::ranges::none_of(bytes, isFromSource)) {
      continue;
    }
    std::array<uint8_t, kVectorSize> control{};
    for (size_t index = 0; index < control.size(); ++index) {
      control[index] = isFromSource(bytes[index]) ? bytes[index] % kVectorSize : kZeroByte;
    }
    const VReg part =
        packed(Pshufb, reg(operand(source)), vectorConstant(std::bit_cast<Bits>(control)));
    result = result ? packed(Por, result, part) : part;
  }
  return result;
}

} // namespace lockstep::x64
