#pragma once

#include "backend/ir/body.h"

#include <lockstep/result.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// An op on the types that generation keeps away from.
struct Avoidance {
  Op op{};
  /// The lane width of the op's widest operand or result lies in this range.
  uint8_t minBits = 0;
  uint8_t maxBits = kMaxIntegerBits;
  /// Whether it concerns vectors or scalars.
  bool vector = false;

  bool operator==(const Avoidance &) const = default;
};

/// The narrowest avoidance that covers an instruction that is, or is about to be, in `body`.
Avoidance avoidanceOf(const ir::Body &body, Op op, std::span<const Value> operands,
                      ir::ResultTypes results);

/// What a compiler may lack, whatever the op.
enum class Ability : uint8_t {
  // clang-format off
  Vectors, F16, F32, F64, WideIntegers, OddWidths, MustTail, Variadic, ByValue, TwoResults,
  WiderIr,
  // clang-format on
};

/// As a profile spells it: "odd-widths".
std::string_view nameOf(Ability ability);

/// What cases keep away from: what an engine cannot do, and what only repeats a known bug.
struct Profile {
  std::vector<Avoidance> avoided;
  std::vector<Ability> lacking;

  bool isEmpty() const { return avoided.empty() && lacking.empty(); }
  bool lacks(Ability ability) const;
  /// Of an instruction that is, or is about to be, in `body`.
  bool avoids(const ir::Body &body, Op op, std::span<const Value> operands,
              ir::ResultTypes results) const;
  /// The first ability or op that the module has and this keeps away from, by name.
  std::optional<std::string_view> firstAvoidedIn(const Module &module) const;
  void add(const Profile &other);
};

/// One word without spaces, and empty for the default profile: `f16,frem,vector.add:65-128`.
std::string formatProfile(const Profile &profile);
Result<Profile> parseProfile(std::string_view text);

} // namespace lockstep::oracle
