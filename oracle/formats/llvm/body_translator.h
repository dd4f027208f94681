#pragma once

#include "backend/ir/body.h"
#include "oracle/formats/llvm/module_translator.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>

#include <cstdint>
#include <utility>
#include <vector>

namespace lockstep::oracle {

/// Replays the instructions of one function through an `IRBuilder`, as a front end would.
class BodyTranslator {
public:
  BodyTranslator(ModuleTranslator &module, FunctionId id, llvm::IRBuilderBase &builder,
                 LlvmFolder folder)
      : module_(module), body_(module.source().body(id)), function_(*module.function(id)),
        builder_(builder), hidePhis_(folder == LlvmFolder::Simplify), values_(body_.valueCount()),
        used_(body_.valueCount()), starts_(body_.blockCount()), ends_(body_.blockCount()) {}

  void run();

private:
  using Operands = llvm::ArrayRef<llvm::Value *>;
  static constexpr llvm::Align kWordAlignment = llvm::Align::Constant<sizeof(uint64_t)>();

  // translate_body.cpp: the walk.
  void prepare();
  void translate(Value instruction);
  void define(Value value, llvm::Value *result);
  void fillPhis();
  llvm::Value *operand(Value value);
  llvm::Value *leaf(Value value);
  llvm::BasicBlock *target(Value instruction, size_t index) const {
    return starts_[body_.targets(instruction)[index].index];
  }
  llvm::Type *typeOf(Value value) const { return module_.type(body_.type(value)); }
  llvm::Value *lastInstruction() const {
    return builder_.GetInsertBlock()->empty() ? nullptr : &builder_.GetInsertBlock()->back();
  }

  // translate_ops.cpp: computations and memory.
  llvm::Value *emit(Value instruction, Operands operands);
  llvm::Value *intrinsic(Value instruction, llvm::Intrinsic::ID id, Operands operands);
  llvm::Value *binary(Op op, const Details &details, llvm::Value *x, llvm::Value *y);
  llvm::Value *compare(const Details &details, llvm::Value *x, llvm::Value *y);
  llvm::Value *cast(Value instruction, llvm::Value *x);
  llvm::Value *shuffle(Value instruction, Operands operands);
  llvm::Value *slot(uint64_t size, llvm::Align alignment);
  llvm::Value *allocate(Value instruction, llvm::Value *size);
  llvm::Value *ptrAdd(const Details &details, Operands operands);
  llvm::Value *load(Value instruction, llvm::Value *pointer);
  llvm::Value *store(const Details &details, llvm::Value *x, llvm::Value *pointer);
  llvm::Value *narrow(llvm::Value *x, Type memoryType);
  llvm::Value *update(const Details &details, Operands operands);

  // translate_body.cpp: calls and control flow.
  llvm::Value *call(const Details &details, Operands operands);
  llvm::Value *exitCall(Value instruction, size_t handlerPosition);
  llvm::Value *guard(Value instruction, llvm::Value *condition);
  llvm::Value *phi(Value instruction);
  llvm::Value *switchOn(Value instruction, Operands operands);
  llvm::Value *indirectBr(Value instruction, llvm::Value *address);
  llvm::Value *ret(Operands results);

  ModuleTranslator &module_;
  const ir::Body &body_;
  llvm::Function &function_;
  llvm::IRBuilderBase &builder_;
  const bool hidePhis_;
  std::vector<llvm::Value *> values_;
  std::vector<bool> used_;
  /// A guard splits its block, so that a block may end in another than it starts in.
  std::vector<llvm::BasicBlock *> starts_;
  std::vector<llvm::BasicBlock *> ends_;
  std::vector<std::pair<Value, llvm::PHINode *>> phis_;
  /// For each `alloca` that is freed, the stack as it was before.
  llvm::DenseMap<uint32_t, llvm::Value *> stackBefore_;
  /// Whether a slot made here could be mistaken for memory that `stackrestore` releases.
  bool stackSaved_ = false;
  llvm::CallInst *tailCall_ = nullptr;
};

} // namespace lockstep::oracle
