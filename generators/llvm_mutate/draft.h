#pragma once

#include "generators/values/number_pool.h"
#include "generators/values/random.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/NoFolder.h>

#include <memory>
#include <vector>

namespace lockstep::generators {

/// What is built must reach the compiler unfolded.
using PlainBuilder = llvm::IRBuilder<llvm::NoFolder>;

/// A copy of a function for one edit to change, with the choices that edits share.
class Draft {
public:
  Draft(llvm::Function &function, Random &random, const llvm::Function &donor);

  llvm::Function &function() const { return *function_; }
  Random &random() const { return random_; }
  /// In the same context as the function, though perhaps in another module.
  const llvm::Function &donor() const { return donor_; }
  const NumberPool &numbers() const { return numbers_; }

  /// Of the operands that any value of their type may replace.
  std::vector<llvm::Use *> operands(llvm::function_ref<bool(const llvm::Use &)> isWanted);

  /// These give null if nothing is wanted.
  llvm::Instruction *pickInstruction(llvm::function_ref<bool(const llvm::Instruction &)> isWanted);
  llvm::Use *pickOperand(llvm::function_ref<bool(const llvm::Use &)> isWanted);
  llvm::Use *pickNumericOperand();

  /// A splat, or now and then lanes that differ.
  llvm::Constant *drawConstant(llvm::Type *type);
  /// An argument, a result that is there before `place`, or a constant.
  llvm::Value *pickStandIn(llvm::Type *type, const llvm::Instruction &place);

  /// Moves the body to a function of this type, whose first parameters are the old ones.
  void changeSignature(llvm::FunctionType *type);
  /// Stands for a new parameter until `finish`, so that the arguments stay while an edit holds
  /// them.
  llvm::Value *addParameter(llvm::Type *type);
  /// A declared function that takes this signature, and of which nothing is known.
  llvm::FunctionCallee declare(llvm::StringRef stem, llvm::FunctionType *type) const;

  /// Ends the edit, and gives the function that has the body now.
  llvm::Function &finish();

private:
  llvm::Function *function_;
  Random &random_;
  const llvm::Function &donor_;
  NumberPool numbers_;
  std::vector<std::unique_ptr<llvm::Argument>> newParameters_;
};

/// The instruction before which a new value for this operand must be computed.
llvm::Instruction *placeOf(const llvm::Use &operand);

/// Lets `value` stand for `instruction`, which is erased.
void supersede(llvm::Instruction &instruction, llvm::Value *value);

} // namespace lockstep::generators
