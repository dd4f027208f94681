#pragma once

#include "backend/ir/body.h"

#include <lockstep/module.h>

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// An instruction, less all that differs between two sightings of one bug.
struct Trait {
  /// Stands for all the ops in `kinOf`.
  Op op{};
  /// The class of its predicate or read-modify-write operation, or empty.
  std::string_view variant;
  bool vector = false;
  bool floating = false;
  /// The width of its widest lane lies in this range, and is or is not one that machines have.
  uint8_t minBits = 0;
  uint8_t maxBits = 0;
  bool oddWidth = false;
  bool hasConstant = false;
  bool hasFlags = false;

  auto operator<=>(const Trait &) const = default;
};

/// If reduction could not make a symbol `dso_local`, the fault is in reaching it, by whatever op.
inline constexpr Trait kPreemptableSymbol{.op = Op::GlobalAddress, .variant = "dso_preemptable"};
bool usesPreemptableSymbol(const Module &module, const ir::Body &body, Value instruction);

/// How likely an op is to be the cause of a failure and not merely to carry values to it.
enum class Prominence : uint8_t { Frame, Control, Transport, Computation };
Prominence prominenceOf(Op op);

/// 1, 8, 16, 32, 64 or 128.
bool isCommonWidth(unsigned bits);
unsigned commonWidthFor(unsigned bits);

Trait traitOf(const ir::Body &body, Value instruction);

/// The distinct traits of a reduced module's most prominent instructions, sorted.
std::vector<Trait> traitsOf(const Module &module);

/// The ops that a trait stands for.
std::vector<Op> kinOf(const Trait &trait);

/// "icmp signed i8 const".
std::string toString(const Trait &trait);

} // namespace lockstep::fuzz
