#pragma once

#include "oracle/case/case.h"
#include "oracle/reference/llvm/llvm_program.h"

#include <vector>

// Which symbol of a case each symbol of an optimised module is.
namespace lockstep::oracle {

Identities findCounterparts(const Case &source, const llvm::Module &target);
/// For each global of the target, and then for each function.
std::vector<Address> findCounterparts(const Case &source, const Module &target);

} // namespace lockstep::oracle
