#pragma once

#include "generators/llvm_mutate/draft.h"

// Each edit changes one thing, and returns false if it finds nothing to change. It may leave the
// function invalid or undefined: the verifier and the reference decide what is kept.
namespace lockstep::generators::edits {

// constants.cpp
bool changeConstant(Draft &draft);
bool changeEqualConstants(Draft &draft);
bool redrawConstantsTogether(Draft &draft);
bool makeLanesUneven(Draft &draft);
bool changeImmediate(Draft &draft);

// operations.cpp
bool changeOperation(Draft &draft);
bool changePredicate(Draft &draft);
bool changeAccess(Draft &draft);
bool insertOperation(Draft &draft);
bool insertCasts(Draft &draft);
bool insertSelect(Draft &draft);
bool removeOperation(Draft &draft);

// operands.cpp
bool swapOperands(Draft &draft);
bool replaceOperand(Draft &draft);
bool replaceEverywhere(Draft &draft);
bool addUse(Draft &draft);
bool removeEffect(Draft &draft);
bool moveEffect(Draft &draft);

// promises.cpp
/// Sets one of those that it can have, if there is any.
void addSomeFlag(llvm::Instruction &instruction, Random &random);
bool toggleFlag(Draft &draft);
bool redrawAllFlags(Draft &draft);
bool toggleAttribute(Draft &draft);
bool toggleLoadMetadata(Draft &draft);
bool addAssumption(Draft &draft);

// loop_hints.cpp
bool redrawLoopHints(Draft &draft);

// splice.cpp
bool splice(Draft &draft);

// types.cpp
bool changeScalarType(Draft &draft);
bool changeLaneCount(Draft &draft);

} // namespace lockstep::generators::edits
