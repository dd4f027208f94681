#include "fuzz/store/version.h"

#include <llvm/Config/llvm-config.h>

namespace lockstep::fuzz {

std::string versionLine() { return "lockstep " LOCKSTEP_VERSION " (LLVM " LLVM_VERSION_STRING ")"; }

} // namespace lockstep::fuzz
