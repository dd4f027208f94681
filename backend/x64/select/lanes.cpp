#include "backend/x64/select/topics.h"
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

VReg inLowestLane(Selection &out, Value scalar) {
  return out.body.type(scalar).isFloat()
             ? out.reg(scalar)
             : out.compute(ToVector, out.wordSizeOf(scalar), {out.reg(scalar)});
}

std::optional<unsigned> laneOf(Selection &out, Value vector, Value index) {
  if (!out.body.isConstant(index) || out.body.bits(index) >= out.body.type(vector).lanes()) {
    return std::nullopt;
  }
  return static_cast<unsigned>(out.body.bits(index));
}

/// Through the 16-bit lane that holds it.
VReg insertByte(Selection &out, VReg vector, unsigned lane) {
  const bool isHigh = lane % 2 != 0;
  const VReg word = out.compute(Pextrw, kWord, {vector, lane / 2});
  const VReg kept = out.compute(And, kDword, {word, isHigh ? kLowByte : ~kLowByte});
  const VReg byte = isHigh ? out.compute(Shl, kDword, {out.reg(out.operand(1)), kBitsPerByte})
                           : out.extended(out.operand(1), false);
  return out.compute(Pinsrw, kWord, {vector, out.compute(Or, kDword, {kept, byte}), lane / 2});
}

/// Each half of the result is first gathered in the even lanes of a vector of its own.
VReg shuffleDwords(Selection &out, std::span<const uint8_t> bytes) {
  const auto gather = [&](unsigned half) {
    const unsigned first = bytes[half * kQword];
    const unsigned second = bytes[half * kQword + kDword];
    return out.compute(Shufps, kVectorSize,
                       {out.reg(out.operand(first / kVectorSize)),
                        out.reg(out.operand(second / kVectorSize)),
                        laneOrder(first / kDword, 0, second / kDword, 0)});
  };
  return out.compute(Shufps, kVectorSize, {gather(0), gather(1), laneOrder(0, 2, 0, 2)});
}

VReg shuffleBytes(Selection &out, std::span<const uint8_t> bytes) {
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
    const VReg part = out.packed(Pshufb, out.reg(out.operand(source)),
                                 out.vectorConstant(std::bit_cast<Bits>(control)));
    result = result ? out.packed(Por, result, part) : part;
  }
  return result;
}

} // namespace

VReg selectSplat(Selection &out) {
  const unsigned size = out.sizeOf(out.operand(0));
  VReg vector = inLowestLane(out, out.operand(0));
  if (size == kByte) {
    vector = out.packed(Punpcklbw, vector, vector);
  }
  if (size <= kWord) {
    vector = out.packed(Pshuflw, vector, 0);
  }
  return out.packed(Pshufd, vector, size == kQword ? kLowQwordTwice : 0);
}

VReg selectExtract(Selection &out) {
  const std::optional<unsigned> lane = laneOf(out, out.operand(0), out.operand(1));
  if (!lane) {
    return {};
  }
  const unsigned size = out.sizeOf(out.current);
  const bool isFloat = out.body.type(out.current).isFloat();
  VReg vector = out.reg(out.operand(0));
  if (!isFloat && lane != 0) {
    constexpr std::array kOpcodes{Pextrb, Pextrw, Pextrd, Pextrq};
    const Opcode opcode = kOpcodes[std::countr_zero(size)];
    if (out.cpu >= levelOf(opcode)) {
      return out.compute(opcode, size, {vector, *lane});
    }
    if (size == kByte) {
      const VReg word = out.compute(Pextrw, kWord, {vector, *lane / 2});
      return *lane % 2 == 0 ? word : out.compute(Shr, kDword, {word, kBitsPerByte});
    }
  }
  if (lane != 0) {
    vector = out.packed(Pshufd, vector, size == kQword ? kHighQwordTwice : *lane);
  }
  return isFloat ? vector : out.compute(FromVector, out.wordSizeOf(out.current), {vector});
}

VReg selectInsert(Selection &out) {
  const std::optional<unsigned> lane = laneOf(out, out.operand(0), out.operand(2));
  if (!lane) {
    return {};
  }
  const Value scalar = out.operand(1);
  const unsigned size = out.sizeOf(scalar);
  const VReg vector = out.reg(out.operand(0));
  constexpr std::array kOpcodes{Pinsrb, Pinsrw, Pinsrd, Pinsrq};
  const Opcode opcode = kOpcodes[std::countr_zero(size)];
  if (!out.body.type(scalar).isFloat() && out.cpu >= levelOf(opcode)) {
    return out.compute(opcode, size, {vector, out.reg(scalar), *lane});
  }
  if (size == kByte) {
    return insertByte(out, vector, *lane);
  }
  const VReg element = inLowestLane(out, scalar);
  if (lane == 0) {
    return out.packed(size == kQword ? Movsd : Movss, vector, element);
  }
  if (size == kQword) {
    return out.packed(Punpcklqdq, vector, element);
  }
  if (out.cpu >= levelOf(Insertps)) {
    return out.compute(Insertps, kVectorSize, {vector, element, *lane << kInsertedLaneShift});
  }
  // The lane changes places with the lowest, is replaced there, and changes back.
  std::array<unsigned, 4> order{*lane, 1, 2, 3};
  order[*lane] = 0;
  const uint8_t exchange = laneOrder(order[0], order[1], order[2], order[3]);
  return out.packed(Pshufd, out.packed(Movss, out.packed(Pshufd, vector, exchange), element),
                    exchange);
}

VReg selectShuffle(Selection &out) {
  const std::optional<ShufflePlan> plan = planShuffle(out.body, out.current, out.cpu);
  if (!plan) {
    return {};
  }
  const auto source = [&](size_t index) { return out.reg(out.operand(plan->sources[index])); };
  switch (plan->kind) {
  case ShufflePlan::Kind::Permute:
    return plan->control == laneOrder(0, 1, 2, 3)
               ? source(0)
               : out.packed(plan->opcode, source(0), plan->control);
  case ShufflePlan::Kind::Binary:
    return out.packed(plan->opcode, source(0), source(1));
  case ShufflePlan::Kind::Pick:
    return out.compute(plan->opcode, kVectorSize, {source(0), source(1), plan->control});
  case ShufflePlan::Kind::AnyDwords:
    return shuffleDwords(out, plan->bytes);
  case ShufflePlan::Kind::AnyBytes:
    return shuffleBytes(out, plan->bytes);
  }
  return {};
}

} // namespace lockstep::x64
