#pragma once

// Each reduction proposes edits, and `Search` decides. reducer.cpp gives their order.
namespace lockstep::fuzz {

class Search;

/// Or, when compiling fails, one call of each function.
void keepFailingCall(Search &search);
/// Keeps as few calls as will do.
void removeCalls(Search &search);
/// Removes all that is unused, unreachable or dead at once.
void sweepUnused(Search &search);
/// Removes functions and globals piecemeal, for when sweeping them all loses the failure.
void removeUnusedSymbols(Search &search);
/// Tries every small expression on its own, many to a probe, with the values that it had.
void isolateComputations(Search &search);
/// Calls an inner function from the run line, with the arguments that it had.
void callInnerFunctions(Search &search);
void inlineCalls(Search &search);

/// Makes branches go where they last went.
void foldBranches(Search &search);
/// Removes cases of switches, and makes branches go where they did not.
void removeEdges(Search &search);
/// Turns jumps into returns, which opens loops.
void returnInsteadOfJumping(Search &search);
void mergeBlocks(Search &search);

/// Returns partway through the run, having stored the values that were still needed.
void cutRunShort(Search &search);
/// Returns an intermediate value.
void returnEarly(Search &search);
/// Does nothing but return an argument, for a fault in passing it.
void returnArgument(Search &search);
/// Returns an intermediate value extended: the simplest use that shows stray upper bits.
void consumeByExtending(Search &search);
/// Makes a value by truncating an argument: the simplest source of stray upper bits.
void produceByTruncating(Search &search);

void removeEffects(Search &search);
void replaceByArguments(Search &search);
void replaceByConstants(Search &search);
/// Also a load by what was stored.
void replaceByOperands(Search &search);
/// Shortens snapshots and variadic calls.
void removeExtraOperands(Search &search);
/// Makes an overflow op whose flag is unused a plain one.
void dropOverflowResults(Search &search);
/// And results.
void removeParameters(Search &search);

void removeFlags(Search &search);
void removeAttributes(Search &search);
void removeLanes(Search &search);
void narrowTypes(Search &search);

/// So that a constant is left only where the failure needs one.
void makeConstantsArguments(Search &search);
void shrinkConstants(Search &search);
void shrinkInputs(Search &search);
void shrinkGlobals(Search &search);

/// Of either kind of case.
void removeDrawnFlags(Search &search);

} // namespace lockstep::fuzz
