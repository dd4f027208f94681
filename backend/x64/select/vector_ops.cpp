#include "backend/x64/select/vector_ops.h"

#include <algorithm>
#include <bit>
#include <span>

namespace lockstep::x64 {
namespace {

using enum Opcode;
using Bytes = std::array<uint8_t, kVectorSize>;
/// For lanes of 1, 2, 4 and 8 bytes.
using ByLaneSize = std::array<std::optional<Opcode>, 4>;

std::optional<Opcode> pickByLaneSize(const ByLaneSize &opcodes, unsigned laneSize, Cpu cpu) {
  const std::optional<Opcode> opcode = opcodes[std::countr_zero(laneSize)];
  return opcode && levelOf(*opcode) <= cpu ? opcode : std::nullopt;
}

ByLaneSize packedOpcodes(Op op) {
  switch (op) {
  case Op::And:
    return {Pand, Pand, Pand, Pand};
  case Op::Or:
    return {Por, Por, Por, Por};
  case Op::Xor:
    return {Pxor, Pxor, Pxor, Pxor};
  case Op::Add:
    return {Paddb, Paddw, Paddd, Paddq};
  case Op::Sub:
    return {Psubb, Psubw, Psubd, Psubq};
  case Op::Mul:
    return {std::nullopt, Pmullw, Pmulld};
  case Op::SAddSat:
    return {Paddsb, Paddsw};
  case Op::UAddSat:
    return {Paddusb, Paddusw};
  case Op::SSubSat:
    return {Psubsb, Psubsw};
  case Op::USubSat:
    return {Psubusb, Psubusw};
  case Op::SMin:
    return {Pminsb, Pminsw, Pminsd};
  case Op::SMax:
    return {Pmaxsb, Pmaxsw, Pmaxsd};
  case Op::UMin:
    return {Pminub, Pminuw, Pminud};
  case Op::UMax:
    return {Pmaxub, Pmaxuw, Pmaxud};
  case Op::Abs:
    return {Pabsb, Pabsw, Pabsd};
  default:
    return {};
  }
}

/// Whether the shuffle moves aligned runs of this many bytes.
bool movesWhole(const Bytes &bytes, unsigned size) {
  for (unsigned index = 0; index < kVectorSize; ++index) {
    const unsigned start = bytes[index - index % size];
    if (start % size != 0 || bytes[index] != start + index % size) {
      return false;
    }
  }
  return true;
}

uint8_t sourceOf(uint8_t byte) { return byte / kVectorSize; }

/// Whether the shuffle takes turns at the lanes of two sources, from byte `start` of each.
bool interleaves(const Bytes &bytes, unsigned size, unsigned start) {
  for (unsigned index = 0; index < kVectorSize; ++index) {
    const unsigned lane = index / size;
    const unsigned source = sourceOf(bytes[lane % 2 * size]);
    if (bytes[index] != source * kVectorSize + start + lane / 2 * size + index % size) {
      return false;
    }
  }
  return true;
}

bool planInterleave(ShufflePlan &plan) {
  constexpr std::array kLow{Punpcklbw, Punpcklwd, Punpckldq, Punpcklqdq};
  constexpr std::array kHigh{Punpckhbw, Punpckhwd, Punpckhdq, Punpckhqdq};
  for (unsigned step = 0; step < kLow.size(); ++step) {
    const unsigned size = 1U << step;
    const bool low = interleaves(plan.bytes, size, 0);
    if (low || interleaves(plan.bytes, size, kQword)) {
      plan.kind = ShufflePlan::Kind::Binary;
      plan.opcode = low ? kLow[step] : kHigh[step];
      plan.sources = {sourceOf(plan.bytes[0]), sourceOf(plan.bytes[size])};
      return true;
    }
  }
  return false;
}

void planDwords(ShufflePlan &plan) {
  const auto lane = [&](unsigned index) { return plan.bytes[index * kDword] / kDword; };
  const auto source = [&](unsigned index) { return sourceOf(plan.bytes[index * kDword]); };
  plan.control = laneOrder(lane(0), lane(1), lane(2), lane(3));
  plan.sources = {source(0), source(2)};
  if (source(0) != source(1) || source(2) != source(3)) {
    plan.kind = ShufflePlan::Kind::AnyDwords;
  } else if (source(0) == source(2)) {
    plan.kind = ShufflePlan::Kind::Permute;
    plan.opcode = Pshufd;
  } else {
    plan.kind = ShufflePlan::Kind::Pick;
    plan.opcode = Shufps;
  }
}

} // namespace

std::optional<Opcode> packedOpcode(Op op, unsigned laneSize, Cpu cpu) {
  return pickByLaneSize(packedOpcodes(op), laneSize, cpu);
}

std::optional<Opcode> laneShiftOpcode(Op op, unsigned laneSize, Cpu cpu) {
  if (op == Op::AShr) {
    return pickByLaneSize({std::nullopt, std::nullopt, Vpsravd}, laneSize, cpu);
  }
  return pickByLaneSize(op == Op::Shl ? ByLaneSize{std::nullopt, std::nullopt, Vpsllvd, Vpsllvq}
                                      : ByLaneSize{std::nullopt, std::nullopt, Vpsrlvd, Vpsrlvq},
                        laneSize, cpu);
}

std::optional<uint64_t> uniformConstant(const ir::Body &body, Value vector) {
  if (!body.isConstant(vector)) {
    return std::nullopt;
  }
  const std::span<const Bits> lanes = body.lanes(vector);
  if (std::ranges::count(lanes, lanes.front()) != std::ssize(lanes)) {
    return std::nullopt;
  }
  return static_cast<uint64_t>(lanes.front());
}

std::optional<ShufflePlan> planShuffle(const ir::Body &body, Value shuffle, Cpu cpu) {
  const std::span<const Bits> mask = body.lanes(body.operand(shuffle, 2));
  const unsigned laneSize = body.type(shuffle).element().storeSize();
  const bool oneSource = body.operand(shuffle, 0) == body.operand(shuffle, 1);
  ShufflePlan plan;
  for (unsigned index = 0; index < kVectorSize; ++index) {
    const auto lane = static_cast<unsigned>(mask[index / laneSize]);
    const unsigned byte = lane == kPoisonLane ? index : lane * laneSize + index % laneSize;
    plan.bytes[index] = static_cast<uint8_t>(oneSource ? byte % kVectorSize : byte);
  }
  if (planInterleave(plan)) {
    return plan;
  }
  if (movesWhole(plan.bytes, kDword)) {
    planDwords(plan);
    return plan;
  }
  plan.kind = ShufflePlan::Kind::AnyBytes;
  return cpu >= levelOf(Pshufb) ? std::optional(plan) : std::nullopt;
}

} // namespace lockstep::x64
