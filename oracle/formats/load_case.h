#pragma once

#include "oracle/case/case.h"

#include <lockstep/result.h>

#include <cstdint>
#include <filesystem>

namespace lockstep::oracle {

inline constexpr uintmax_t kMaxCaseFileSize = uintmax_t{64} << 20U;

/// Whether `loadCase` knows this kind of file.
bool hasCaseExtension(const std::filesystem::path &path);

/// Reads a `.lir`, `.ll` or `.bc` file into a valid case that declares only host functions.
/// The error does not name the file.
Result<Case> loadCase(const std::filesystem::path &path);

} // namespace lockstep::oracle
