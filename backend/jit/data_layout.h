#pragma once

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lockstep::jit {

/// Whole pages of a module's memory.
struct Section {
  size_t offset = 0;
  size_t size = 0;

  bool operator==(const Section &) const = default;
};

/// The globals lie below the code, so their distance from it is known before any is generated. A
/// page that cannot be touched stands on each side of the variables and of the constants.
struct DataLayout {
  Section variables;
  Section constants;
  size_t codeOffset = 0;
  /// By global, from the start of the code.
  std::vector<int32_t> globalOffsets;
};

Result<DataLayout> layOutData(const Module &module);

} // namespace lockstep::jit
