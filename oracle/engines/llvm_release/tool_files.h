#pragma once

#include "oracle/engine/watchable.h"

#include <lockstep/result.h>

#include <filesystem>
#include <vector>

namespace lockstep::oracle {

/// Where the code of `opt` or `llc` lies: in LLVM's libraries, or in the tool if it loads none.
Result<std::vector<CompilerFile>> filesOfTool(const std::filesystem::path &tool);

} // namespace lockstep::oracle
