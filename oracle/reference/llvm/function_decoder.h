#pragma once

#include "oracle/reference/llvm/constants.h"
#include "oracle/reference/llvm/emitter.h"
#include "oracle/reference/llvm/type_tags.h"
#include "oracle/reference/llvm/watch_decoder.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include <expected>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// What the functions of one program share.
struct LlvmModuleContext {
  LlvmTypes types;
  Decoding decoding;
  LlvmObjects objects = LlvmObjects();
  TypeTags tags;
  /// By `Instruction::site`.
  std::vector<const llvm::Value *> sites;
};

/// Decodes one function. An instruction that is not supported becomes a `Refuse`, so only the calls
/// that reach it are lost.
class FunctionDecoder {
public:
  FunctionDecoder(const llvm::Function &function, Routine &routine, LlvmModuleContext &context,
                  const Memory &memory);

  void decode();

private:
  /// The error completes "the reference does not support ...".
  template <typename T = Place> using Decoded = std::expected<T, std::string>;
  using Operands = llvm::SmallVector<Operand, 4>;

  // function_decoder.cpp: values, blocks and branches.
  Decoded<> placeOf(const llvm::Value &value);
  /// Of a value that has a place, and is no aggregate.
  Operand operandOf(const llvm::Value &value);
  Operands leavesAt(Place place, llvm::Type *type);
  Operands leavesOf(const llvm::Value &value);
  /// Applies `change` to each leaf, and gives where the results are.
  Place mapLeaves(Place place, llvm::Type *type, llvm::function_ref<Operand(Operand)> change);
  Place checked(Place place, llvm::Type *type, const ValuePromise &promise);
  void addValuePromises(ValuePromise &promise, llvm::AttributeSet attributes) const;
  void setSite(const llvm::Value &value);
  void show(const llvm::Value &value);
  void decodeEntry();
  void decodeBlock(const llvm::BasicBlock &block);
  Decoded<void> checkOperands(const llvm::Instruction &instruction);
  Decoded<void> decodeTerminator(const llvm::Instruction &terminator);
  void decodeReturn(const llvm::ReturnInst &instruction);
  void addEdge(const llvm::BasicBlock &from, const llvm::BasicBlock &to, Bits value = 0);

  // instructions.cpp
  Decoded<> decodeInstruction(const llvm::Instruction &instruction);
  MathFlags mathOf(const llvm::Instruction &instruction) const;
  Place withMathFlags(Place place, const llvm::Instruction &instruction, MathFlags flags);
  Decoded<> decodeComputation(const llvm::Instruction &instruction);
  Place decodeSelect(const llvm::SelectInst &select);
  Place decodeShuffle(const llvm::ShuffleVectorInst &shuffle);
  Place decodeAddress(const llvm::GetElementPtrInst &address);
  unsigned lanesBefore(llvm::Type *aggregate, llvm::ArrayRef<unsigned> indices);
  Place decodeInsertValue(const llvm::InsertValueInst &insert);

  // accesses.cpp
  Decoded<Use> useOf(const llvm::Instruction &instruction);
  Decoded<> decodeAlloca(const llvm::AllocaInst &alloca);
  Decoded<> decodeAccess(const llvm::Instruction &instruction);
  Place decodeLoad(const llvm::LoadInst &load, Use use);
  void decodeStore(const llvm::StoreInst &store, Use use);
  Decoded<> decodeUpdate(const llvm::Instruction &instruction, Use use);
  Decoded<> decodeRelativeLoad(const llvm::CallBase &call, Operand offset);
  Decoded<void> touchMembers(const llvm::CallBase &copy);

  // call_sites.cpp
  Decoded<> decodeCall(const llvm::CallBase &call);
  Decoded<> decodeIntrinsic(const llvm::CallBase &call, llvm::ArrayRef<Operand> arguments);
  Decoded<> emitCall(const llvm::CallBase &call, llvm::ArrayRef<Operand> arguments, bool isLast);
  Place finishCall(const llvm::CallBase &call, llvm::ArrayRef<llvm::AttributeList> lists,
                   Place result);
  void assumeCallee(const llvm::CallBase &call);
  Decoded<void> decodeAssumption(const llvm::OperandBundleUse &bundle);

  const llvm::Function &function_;
  LlvmModuleContext &context_;
  LlvmTypes &types_;
  ConstantDecoder constants_;
  Emitter out_;
  WatchDecoder watches_;
  MathFlags functionMath_ = 0;
  bool isWatched_ = false;
  llvm::DenseMap<const llvm::Value *, Place> places_;
  /// A phi's own registers, to which edges move.
  llvm::DenseMap<const llvm::PHINode *, Place> phis_;
  /// In the order of the function, and in that of decoding.
  llvm::DenseMap<const llvm::BasicBlock *, uint32_t> blockNumbers_;
  llvm::DenseMap<const llvm::BasicBlock *, uint32_t> ranks_;
  struct PendingEdge {
    uint32_t number = 0;
    const llvm::BasicBlock *from = nullptr;
    const llvm::BasicBlock *to = nullptr;
  };
  std::vector<PendingEdge> edges_;
};

} // namespace lockstep::oracle
