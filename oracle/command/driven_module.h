#pragma once

#include "oracle/case/case.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// The canary is a wrapper that copies this many bytes from its input to its results.
inline constexpr uint32_t kCanarySize = 8;
/// What `runtime/driver.c` has room for: the globals that are not constant, and a call's input.
inline constexpr uint32_t kDriverMemory = 4U << 20U;

/// A case's module with the same ids, its wrappers, and a `main` that hands the driver a table of
/// addresses: of each global of the case, then of each of its functions, then of the wrappers.
/// Every name is a C identifier, and none is the C library's but a declaration's.
struct DrivenModule {
  Module module;
  /// Positions in the table: of the wrapper for each function that is called, and of the canary.
  std::vector<uint32_t> entries;
  uint32_t canary = 0;
  uint32_t tableSize = 0;
};

Result<DrivenModule> addDriverHooks(const Case &subject);

} // namespace lockstep::oracle
