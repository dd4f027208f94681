#pragma once

#include "oracle/system/process.h"

namespace lockstep::oracle {

/// What makes `clang` do as this command of `{opt}` or `{llc}` does. Its first word stays, and so
/// do the files at its end. The passes must be a level's own. Options that LLVM's library reads are
/// handed on to it.
Command forClang(const Command &command);

} // namespace lockstep::oracle
