#pragma once

#include "oracle/case/case.h"

#include <lockstep/result.h>

#include <filesystem>

namespace lockstep::oracle {

/// Reads a `.lir`, `.ll` or `.bc` file into a valid case that declares only host functions.
/// The error does not name the file.
Result<Case> loadCase(const std::filesystem::path &path);

} // namespace lockstep::oracle
