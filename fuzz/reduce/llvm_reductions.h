#pragma once

// The ways in which an LLVM case gets smaller. Those that change only calls are in reductions.h.
namespace lockstep::fuzz {

class Search;

namespace llvm_reductions {

// Functions.
/// Leaves only the failing call, and what its function can reach.
void cutOutCalled(Search &search);
void removeUnusedFunctions(Search &search);
/// Calls a function directly, with the arguments that it was given.
void callInnerFunctions(Search &search);
void inlineCalls(Search &search);
void removeParameters(Search &search);
/// Returns a value on the way to the result, or nothing.
void returnEarly(Search &search);

// Control flow.
void foldBranches(Search &search);
void removeEdges(Search &search);
void mergeBlocks(Search &search);

// Values.
void removeUnusedInstructions(Search &search);
void replaceByConstants(Search &search);
void replaceByArguments(Search &search);
void replaceByOperands(Search &search);
void promoteSlots(Search &search);

// What is said of them.
void removeAttributes(Search &search);
void removeMetadata(Search &search);
void removeFlags(Search &search);
void simplifySymbols(Search &search);

// Numbers.
void shrinkGlobals(Search &search);
void shrinkConstants(Search &search);

} // namespace llvm_reductions
} // namespace lockstep::fuzz
