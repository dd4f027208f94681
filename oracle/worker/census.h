#pragma once

#include <lockstep/op.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

struct Case;

/// Types, as coarsely as a table of what was covered can show them.
inline constexpr auto kTypeGroups =
    std::to_array<std::string_view>({"i1", "i8", "i16", "i32", "i64", "i128", "odd", "f16", "f32",
                                     "f64", "ptr", "int vector", "float vector", "void"});

struct OpUse {
  Op op{};
  /// Into `kTypeGroups`, for the widest of its result and operands.
  uint8_t typeGroup = 0;
};

/// What a case is made of.
struct Census {
  /// Empty if no generator made it.
  std::string generator;
  /// Each once.
  std::vector<OpUse> uses;
};

Census takeCensus(const Case &subject);

} // namespace lockstep::oracle
