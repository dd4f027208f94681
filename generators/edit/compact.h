#pragma once

#include "backend/ir/body.h"
#include "oracle/case/case.h"

#include <vector>

namespace lockstep::generators {

/// A subset of a module's functions and globals, by index.
struct SymbolSet {
  std::vector<bool> functions;
  std::vector<bool> globals;
};

/// Each is once there, in the order of its first call.
std::vector<FunctionId> calledFunctions(const oracle::Case &subject);

SymbolSet allSymbols(const Module &module);
/// Those that the case's calls lead to, by any chain of references.
SymbolSet usedSymbols(const oracle::Case &subject);

/// Rebuilds a case from the symbols in `kept`, with dense ids and without what edits left behind.
/// The address of any other symbol becomes null, and calls of the case that need one go. So do
/// value names and stated outcomes.
void compact(oracle::Case &subject, const SymbolSet &kept);

/// Adds, under new names, the functions of a case with the same globals, and its calls.
/// Declarations are shared.
void addFunctionsOf(oracle::Case &joint, const oracle::Case &part);

/// Removes each instruction that no effect depends on.
void removeDeadCode(ir::Body &body);

} // namespace lockstep::generators
