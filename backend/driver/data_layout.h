#pragma once

#include "backend/codegen/machine_ir.h"
#include "backend/ir/scratch.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <array>
#include <cstdint>
#include <span>
#include <utility>

namespace lockstep::driver {

enum class Section : uint8_t { Variables, Constants, Code };
inline constexpr std::array kSections{Section::Variables, Section::Constants, Section::Code};

template <typename T> struct BySection {
  std::array<T, kSections.size()> items{};

  T &operator[](Section section) { return items[std::to_underlying(section)]; }
  const T &operator[](Section section) const { return items[std::to_underlying(section)]; }
  auto operator<=>(const BySection &) const = default;
};

inline Section sectionOf(const Global &global) {
  return global.constant ? Section::Constants : Section::Variables;
}

/// A section's size is a multiple of its alignment.
struct Layout {
  BySection<uint32_t> sizes;
  BySection<uint32_t> alignments{{1, 1, 1}};
  /// By global. A declared one has no base.
  ScratchVector<codegen::Memory> globals;

  uint32_t offsetOf(GlobalId global) const { return globals[global.index].displacement; }
};

/// Leaves the code's section empty.
Result<Layout> layOutData(const Module &module);

/// Without relocations, into memory that holds zeros.
void copyInitialBytes(const Global &global, uint8_t *to);

} // namespace lockstep::driver
