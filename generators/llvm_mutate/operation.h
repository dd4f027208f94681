#pragma once

#include "generators/llvm_mutate/draft.h"

#include <llvm/IR/Intrinsics.h>

#include <span>

namespace lockstep::generators {

/// An instruction or an intrinsic.
struct Operation {
  unsigned opcode = llvm::Instruction::Call;
  llvm::Intrinsic::ID intrinsic = llvm::Intrinsic::not_intrinsic;

  bool operator==(const Operation &) const = default;
};

/// Operations with the same types of operands and result, which may thus stand for each other.
struct Family {
  /// `Keeps...` families give the type that they take.
  enum class Kind : uint8_t { KeepsInteger, KeepsFloat, Other };

  Kind kind = Kind::Other;
  /// Without the switch that `abs`, `ctlz` and `cttz` take.
  unsigned operands = 1;
  std::span<const Operation> members;
};

std::span<const Family> allFamilies();
/// Null if it is in none.
const Family *familyOf(const llvm::Instruction &instruction);

/// An instruction is likelier than an intrinsic, as more folds ask for one.
Operation pickOperation(Random &random, const Family &family);

llvm::CmpInst::Predicate drawPredicate(Random &random, const llvm::Type *operands);

/// Null if the operation does not exist for these types.
llvm::Value *build(PlainBuilder &builder, Random &random, Operation operation, llvm::Type *result,
                   llvm::ArrayRef<llvm::Value *> operands);

/// The intrinsic's declaration for this signature, or null if it has none.
llvm::Function *declareIntrinsic(llvm::Module &module, llvm::Intrinsic::ID intrinsic,
                                 llvm::FunctionType *type);

} // namespace lockstep::generators
