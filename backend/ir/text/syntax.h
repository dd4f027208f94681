#pragma once

#include "backend/ir/op_table.h"

#include <lockstep/module.h>

#include <array>
#include <string_view>

// The keywords that the printer and the parser share. Each list is indexed by its enumeration,
// whose default has no word.
namespace lockstep::ir {

inline constexpr auto kLinkageWords = std::to_array<std::string_view>({"", "internal", "private"});
inline constexpr auto kExtensionWords = std::to_array<std::string_view>({"", "signext", "zeroext"});
inline constexpr auto kPassingWords = std::to_array<std::string_view>({"", "byval", "sret"});
inline constexpr auto kTailWords =
    std::to_array<std::string_view>({"", "tail", "musttail", "notail"});

/// The word before an instruction's immediate, as in `, scale 4`.
constexpr std::string_view immediateWord(Shape shape) {
  switch (shape) {
  case Shape::PtrAdd:
    return "scale";
  case Shape::Guard:
  case Shape::ExitCall:
    return "exit";
  case Shape::PinnedLoad:
  case Shape::PinnedStore:
    return "register";
  default:
    return {};
  }
}

/// Whether the result type comes first, as in `load i32, ptr %p`, and not after `to`.
constexpr bool hasLeadingType(Shape shape) {
  return shape == Shape::Load || shape == Shape::AtomicLoad || shape == Shape::VaArg ||
         shape == Shape::PinnedLoad;
}

} // namespace lockstep::ir
