#pragma once

#include "generators/llvm_mutate/draft.h"

#include <llvm/IR/Intrinsics.h>

#include <vector>

namespace llvm {
class Loop;
} // namespace llvm

namespace lockstep::generators::widening {

/// The place just after an instruction that gives a number, where more is to be computed.
class Site {
public:
  Site(Draft &draft, llvm::Instruction &value);

  /// A constant, or an earlier number at this type.
  llvm::Value *other(llvm::Type *type);
  /// Any number as one of another type. The lanes of a vector that is made of a scalar differ.
  llvm::Value *convert(llvm::Value *number, llvm::Type *type);
  /// Null if the intrinsic does not exist for these types.
  llvm::Value *call(llvm::Intrinsic::ID intrinsic, llvm::Type *result,
                    llvm::ArrayRef<llvm::Value *> operands);
  llvm::GlobalVariable *addGlobal(llvm::Constant *contents);
  /// Stores it where the judge sees it.
  void observe(llvm::Value *result);
  /// Takes back all that was written here.
  void undo();

  Draft &draft;
  Random &random;
  llvm::Instruction &value;
  llvm::LLVMContext &context;
  PlainBuilder builder;

private:
  llvm::Value *convertElements(llvm::Value *number, llvm::Type *type);

  /// The last instruction before the place, or null.
  llvm::Instruction *previous_;
};

// Each of these returns false if it does not suit the site, and may have written something.
bool copyAtWiderType(Site &site);
bool copyWithMoreLanes(Site &site);
bool callRareIntrinsic(Site &site);
bool accessUnderMask(Site &site);
bool passInAggregate(Site &site);
bool consumeMask(Site &site);
bool makeTailCalls(Site &site);
bool makeUnevenTailCalls(Site &site);
bool computeOnScalableVectors(Site &site);
bool callLibrary(Site &site);
bool callUnknownFunction(Site &site);
bool invokeUnknownFunction(Site &site);
bool callX86Intrinsics(Site &site);

/// What an unknown function with vector variants makes of a scalar in the loop.
llvm::Value *callWithVariants(Site &site, const llvm::Loop &loop);

/// A list that stays as it is while functions are added.
std::vector<llvm::Function *> definedIn(llvm::Module &module);

/// A line for each instruction and a variable for each value, which every pass has to carry along.
void perhapsAddDebugInfo(llvm::Module &module, Random &random);
/// Gives slots and address computations the types of records.
void useRecordTypes(llvm::Function &function, Random &random);

} // namespace lockstep::generators::widening
