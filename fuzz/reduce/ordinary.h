#pragma once

#include "fuzz/reduce/reducer.h"

#include <optional>
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

// A report is taken more seriously if its types are those of everyday programs.
namespace lockstep::fuzz {

/// Reduction ends at the narrowest type that fails. This goes back up to `i32`, if every width on
/// the way fails too. Nothing if the case stays as it is.
std::optional<Reduced> makeOrdinary(const oracle::Case &reduced,
                                    const oracle::Disagreement &disagreement,
                                    oracle::Prober &prober);

/// Those of its types that front ends do not emit for everyday code, such as "i12" and "<1 x i32>".
std::vector<std::string> unusualTypesOf(const llvm::Module &module);

} // namespace lockstep::fuzz
