#pragma once

#include "oracle/case/case_file.h"

#include <lockstep/result.h>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

namespace lockstep::oracle {

inline constexpr uintmax_t kMaxCaseFileSize = uintmax_t{64} << 20U;

/// Reads a source language. Front ends live above this layer, so the caller names them.
struct FrontEnd {
  std::string_view extension;
  Result<Case> (*parse)(std::string_view text);
};

/// Whether `loadCase` knows this kind of file.
bool hasCaseExtension(const std::filesystem::path &path, std::span<const FrontEnd> frontEnds = {});

/// Whether its name ends in `.ll` or `.bc`.
bool isLlvmFile(const std::filesystem::path &path);

/// Reads a `.lir`, `.ll` or `.bc` file, or one of a front end, into a valid case. One that is not
/// an LLVM case declares only host functions. The error does not name the file.
Result<Case> loadCase(const std::filesystem::path &path, std::span<const FrontEnd> frontEnds = {},
                      Calls calls = Calls::Required);

} // namespace lockstep::oracle
