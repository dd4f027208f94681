#pragma once

#include "oracle/engines/llvm/llvm_options.h"

#include <string>

namespace lockstep::oracle {

/// The source of a program that needs only LLVM, and does to a `.ll` file what an `IRBuilder` with
/// this folder would have done while building it.
std::string folderProgram(LlvmFolder folder);

} // namespace lockstep::oracle
