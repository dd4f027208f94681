#pragma once

#include "oracle/formats/import/module_importer.h"

#include <lockstep/builder.h>

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <vector>

namespace lockstep::oracle {

/// Imports the instructions of one function, in their order.
class BodyImporter {
public:
  BodyImporter(ModuleImporter &module, const llvm::Function &function, FunctionId id)
      : module_(module), function_(function),
        builder_(module.module(), id, BuilderOptions::verbatim()) {}

  Result<void> run();

private:
  /// One for each part of an LLVM value.
  using Values = llvm::SmallVector<Value, 2>;
  using Operands = llvm::ArrayRef<Values>;

  // body_importer.cpp
  Result<void> bindArguments();
  Result<void> importBlock(const llvm::BasicBlock &block);
  /// Runs `step`, and gives its instructions and its error the place of `instruction`.
  Result<void> at(const llvm::Instruction &instruction, llvm::function_ref<Result<void>()> step);
  Result<void> fillPhi(const llvm::PHINode &phi);
  void define(const llvm::Value &source, const Values &values);
  Result<Values> operand(const llvm::Value &value);
  Result<Values> constant(const llvm::Constant &constant);
  Result<Values> vectorConstant(const llvm::Constant &constant);
  Result<Values> expression(const llvm::ConstantExpr &expression);
  Result<std::vector<Values>> operands(llvm::User::const_op_range uses);
  Value index(Value value);
  Value lane(const Values &values, bool isVector, unsigned lane);
  Values resultsOf(Value instruction, size_t count);

  // instructions.cpp
  Result<Values> instruction(const llvm::Instruction &source);
  Result<Values> plain(const llvm::Instruction &source, Operands operands);
  Result<Values> onPointerLanes(const llvm::Instruction &source, Operands operands);
  Result<Values> allocate(const llvm::AllocaInst &source, Value count);
  Result<Values> access(const llvm::Instruction &source, Operands operands);
  Result<Values> atomic(const llvm::Instruction &source, Operands operands);
  Result<Values> elementPointer(const llvm::GetElementPtrInst &source, Operands operands);
  Result<Values> member(const llvm::Instruction &source, llvm::ArrayRef<unsigned> path,
                        Operands operands);
  Result<Values> terminator(const llvm::Instruction &source, Operands operands);
  void indirectBr(const llvm::IndirectBrInst &source, Value address);

  // calls.cpp
  Result<Values> call(const llvm::CallInst &source);
  Result<Values> intrinsic(const llvm::CallInst &source);
  Result<Values> mappedIntrinsic(Op op, const llvm::CallInst &source, Values arguments);
  Result<Values> expandedIntrinsic(const llvm::CallInst &source, const Values &arguments);
  Value isInClasses(Value x, uint64_t classes);

  ModuleImporter &module_;
  const llvm::Function &function_;
  Builder builder_;
  llvm::DenseMap<const llvm::Value *, Values> values_;
  llvm::DenseMap<const llvm::BasicBlock *, Block> blocks_;
  unsigned expressionDepth_ = 0;
};

/// An access may claim less alignment than it has.
uint16_t accessAlignment(llvm::Align alignment);

} // namespace lockstep::oracle
