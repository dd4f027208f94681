#pragma once

#include "oracle/case/case.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// The driver's function that takes the table of addresses.
inline constexpr std::string_view kDriverEntry = "lockstep_drive";
/// The canary is a wrapper that copies this many bytes from its input to its results.
inline constexpr uint32_t kCanarySize = 8;
/// What `runtime/driver.c` has room for: the globals of one case that are not constant.
inline constexpr uint32_t kDriverMemory = 4U << 20U;

/// Cases that are compiled as one module, because starting a compiler costs more than a case does.
using Bundle = std::span<const Case *const>;

/// Where one case's symbols stand in the table of addresses, by their ids in that case.
struct Placement {
  std::vector<uint32_t> globals;
  std::vector<uint32_t> functions;
  /// Of the wrapper for each function that is called.
  std::vector<uint32_t> entries;
};

/// The table of addresses that a program hands to the driver.
struct DriverTable {
  /// One for each case.
  std::vector<Placement> placements;
  /// Of the symbol at each position. The canary comes last.
  std::vector<std::string> names;
};

/// The modules of some cases, their wrappers, and a `main` that calls the driver. Every name is a C
/// identifier, and none is the C library's but a declaration's.
struct DrivenModule : DriverTable {
  Module module;
};

/// The driver records what is printed, and has the host functions that are not the C library's.
std::string driverName(const std::string &host);

/// The cases as one, with all their calls in order. They state nothing.
Case joinCases(Bundle cases);

Result<DrivenModule> addDriverHooks(Bundle cases);

} // namespace lockstep::oracle
