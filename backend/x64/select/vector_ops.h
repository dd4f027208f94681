#pragma once

#include "backend/ir/body.h"
#include "backend/x64/opcodes.h"

#include <array>
#include <cstdint>
#include <optional>

// What SSE offers for vectors. The legaliser is promised by these just what selection then does.
namespace lockstep::x64 {

/// The single instruction for an op on integer lanes of this size, if the level has one.
std::optional<Opcode> packedOpcode(Op op, unsigned laneSize, Cpu cpu);

/// The shift by a count for each lane, if the level has one.
std::optional<Opcode> laneShiftOpcode(Op op, unsigned laneSize, Cpu cpu);

/// The value of each lane of a constant that has the same in all.
std::optional<uint64_t> uniformConstant(const ir::Body &body, Value vector);

/// How a shuffle is done. Sources are numbered 0 and 1.
struct ShufflePlan {
  enum class Kind : uint8_t {
    Permute,   ///< `opcode` with `control`, on the first source
    Binary,    ///< `opcode` on the two sources
    Pick,      ///< `opcode` with `control`, on the two sources
    AnyDwords, ///< four 32-bit lanes from anywhere
    AnyBytes,  ///< sixteen `bytes` from anywhere
  };

  Kind kind{};
  Opcode opcode{};
  uint8_t control = 0;
  std::array<uint8_t, 2> sources{};
  /// For each byte of the result, its place in the two sources.
  std::array<uint8_t, kVectorSize> bytes{};
};

std::optional<ShufflePlan> planShuffle(const ir::Body &body, Value shuffle, Cpu cpu);

/// The immediate of `pshufd` and `shufps` that takes these four lanes.
constexpr uint8_t laneOrder(unsigned first, unsigned second, unsigned third, unsigned fourth) {
  unsigned order = 0;
  for (const unsigned lane : {fourth, third, second, first}) {
    order = order << 2U | lane % 4;
  }
  return static_cast<uint8_t>(order);
}

} // namespace lockstep::x64
