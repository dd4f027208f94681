#pragma once

#include "backend/ir/body.h"
#include "oracle/reference/computation.h"
#include "oracle/reference/host/host.h"
#include "oracle/reference/memory.h"

#include <array>
#include <cstdint>
#include <vector>

// A module laid out for interpreting: each value has a place, and phis are moves on edges.
namespace lockstep::oracle {

/// Where a value's first lane is: among the registers of a frame, or the constants of its function.
using Place = uint32_t;
inline constexpr Place kConstantPlace = 1U << 31U;

/// The instructions that are common enough to have a path of their own.
enum class Path : uint8_t { Small, Compute, PtrAdd, Load, Store, Jump, Branch, General };

struct Instruction {
  /// For an op that is no computation, only the op, the flags and the types count.
  Computation computation;
  Path path = Path::General;
  /// A slot or `alloca` that has a `lifetime.start`.
  bool startsDead = false;
  uint16_t alignment = 0;
  /// The second result follows the first.
  Place result = 0;
  /// The first few. Where there are fewer, the first is repeated.
  std::array<Place, kMaxComputationOperands> operands{};
  /// A terminator has an edge for each target; a switch's cases are sorted by value.
  uint32_t firstEdge = 0;
  Value value;
  FunctionId function;
};

struct PhiMove {
  Place from = 0;
  Place to = 0;
  uint32_t lanes = 0;
  Value phi;
};

struct Edge {
  /// What a switch must be given to take it.
  Bits value = 0;
  Block block;
  /// The first instruction of `block` that is no phi.
  uint32_t target = 0;
  uint32_t firstMove = 0;
  uint32_t moveCount = 0;
};

struct Routine {
  FunctionId function;
  const ir::Body *body = nullptr;
  /// For a declaration that is a host function.
  const HostFunction *host = nullptr;
  std::vector<Instruction> instructions;
  std::vector<Edge> edges;
  std::vector<PhiMove> moves;
  /// The positions of the slots in `instructions`.
  std::vector<uint32_t> slots;
  std::vector<Lane> constants;
  /// By value.
  std::vector<Place> places;
  /// The first registers hold the arguments, in order.
  uint32_t registerCount = 0;
};

/// One routine for each function. Block addresses are added to `memory`.
std::vector<Routine> decode(const Module &module, Memory &memory);

} // namespace lockstep::oracle
