#pragma once

#include "generators/edit/retype.h"
#include "oracle/case/case.h"

#include <optional>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::fuzz {

/// The types of an LLVM module's values that our own IR has too, with repeats.
std::vector<Type> numericTypesOf(const llvm::Module &module);

/// The LLVM case in other types and without calls. Nothing if that is not valid IR.
std::optional<oracle::Case> retypeLlvm(const oracle::Case &subject,
                                       const generators::Retyping &retyping,
                                       generators::Carry constants);

} // namespace lockstep::fuzz
