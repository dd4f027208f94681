#pragma once

#include "oracle/case/case.h"

#include <optional>
#include <string>

// What an LLVM case is made of, for its signature.
namespace lockstep::fuzz {

/// Its own functions in our IR, without those of its stubs, so that it has the shape that the same
/// bug has in a `.lir` case. Nothing if our IR cannot say them.
std::optional<Module> importedCode(const oracle::Case &subject);
/// Whether it is an LLVM module that our IR cannot say.
inline bool needsWiderIr(const oracle::Case &subject) {
  return subject.llvm && !importedCode(subject);
}

/// Sorted, each with its type: "add i256, llvm.fabs.f128".
std::string listLlvmOps(const oracle::Case &subject);

} // namespace lockstep::fuzz
