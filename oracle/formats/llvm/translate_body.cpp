#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "backend/ir/cfg.h"
#include "backend/ir/typing.h"
#include "oracle/formats/llvm/body_translator.h"
#include "oracle/formats/llvm/op_mapping.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/NoFolder.h>

#include <utility>

namespace lockstep::oracle {
namespace {

/// LLVM numbers the values that have no name, so a name must not look like a number.
llvm::StringRef usableName(std::string_view name) {
  return !name.empty() && llvm::isDigit(name.front()) ? "" : name;
}

template <typename Folder>
void translateWith(ModuleTranslator &module, LlvmFolder kind, const Folder &folder) {
  llvm::IRBuilder<Folder> builder(module.target().getContext(), folder);
  for (const FunctionId id : ir::functionsOf(module.source())) {
    if (module.source().isDefined(id)) {
      BodyTranslator(module, id, builder, kind).run();
    }
  }
}

} // namespace

void BodyTranslator::run() {
  prepare();
  const ir::Cfg cfg(body_);
  for (const Block block : cfg.definitionOrder()) {
    builder_.SetInsertPoint(starts_[block.index]);
    for (const Value instruction : body_.instructions(block)) {
      translate(instruction);
    }
    ends_[block.index] = builder_.GetInsertBlock();
  }
  fillPhis();
}

void BodyTranslator::prepare() {
  for (const Block block : body_.layout()) {
    starts_[block.index] =
        llvm::BasicBlock::Create(builder_.getContext(), usableName(body_.name(block)), &function_);
    for (const Value instruction : body_.instructions(block)) {
      for (const Value value : body_.operands(instruction)) {
        used_[value.index] = true;
      }
      if (body_.op(instruction) == Op::AllocaFree) {
        stackBefore_[body_.operand(instruction, 0).index] = nullptr;
      }
    }
  }
}

void BodyTranslator::translate(Value instruction) {
  llvm::SmallVector<llvm::Value *> operands;
  if (body_.op(instruction) != Op::Phi) {
    for (const Value value : body_.operands(instruction)) {
      operands.push_back(operand(value));
    }
  }
  llvm::Value *result = emit(instruction, operands);
  const Value second = body_.second(instruction);
  // Nothing may stand between a guaranteed tail call and its `ret`.
  if (!second || result == tailCall_) {
    define(instruction, result);
    return;
  }
  for (const Value part : {instruction, second}) {
    if (used_[part.index]) {
      define(part, builder_.CreateExtractValue(result, part == second ? 1 : 0));
    }
  }
}

void BodyTranslator::define(Value value, llvm::Value *result) {
  values_[value.index] = result;
  if (!builder_.getContext().shouldDiscardValueNames() && !body_.type(value).isVoid() &&
      !result->hasName()) {
    result->setName(usableName(body_.name(value)));
  }
}

llvm::Value *BodyTranslator::operand(Value value) {
  if (values_[value.index] == nullptr && body_.op(value) != Op::Second) {
    define(value, leaf(value));
  }
  return values_[value.index];
}

llvm::Value *BodyTranslator::leaf(Value value) {
  const uint32_t index = body_.immediate(value);
  switch (body_.op(value)) {
  case Op::Argument:
    return function_.getArg(index);
  case Op::Constant:
    return module_.constant(body_.type(value), body_.lanes(value));
  case Op::Poison:
    return llvm::PoisonValue::get(typeOf(value));
  case Op::Undef:
    return llvm::UndefValue::get(typeOf(value));
  case Op::GlobalAddress:
    return module_.global(GlobalId{index});
  case Op::FunctionAddress:
    return module_.function(FunctionId{index});
  case Op::BlockAddress:
    return llvm::BlockAddress::get(starts_[index]);
  default:
    llvm::report_fatal_error("a value is used before its definition");
  }
}

llvm::Value *BodyTranslator::call(const Details &details, Operands operands) {
  const Signature &signature = module_.source().signature(SignatureId{details.immediate});
  llvm::CallInst *result =
      builder_.CreateCall(module_.type(signature), operands[0], operands.drop_front());
  result->setAttributes(module_.attributes(signature));
  result->setTailCallKind(kTailKinds.toLlvm(details.tail).value());
  if (result->isMustTailCall()) {
    tailCall_ = result;
  }
  return result;
}

llvm::Value *BodyTranslator::exitCall(Value instruction, size_t handlerPosition) {
  const std::span<const Value> values = body_.operands(instruction).subspan(handlerPosition + 1);
  uint64_t size = 0;
  for (const Value value : values) {
    size += ir::unpackedSize(body_.type(value));
  }
  llvm::Value *snapshot = slot(size, kWordAlignment);
  const auto storeAt = [&](uint64_t position, llvm::Value *x) {
    llvm::Value *place = builder_.CreateInBoundsPtrAdd(snapshot, builder_.getInt64(position));
    builder_.CreateAlignedStore(x, place, kWordAlignment);
  };
  uint64_t position = 0;
  for (const Value value : values) {
    const Type type = body_.type(value);
    const uint32_t laneSize = ir::unpackedLaneSize(type);
    const uint32_t padded = ir::unpackedSize(type);
    if (laneSize * type.lanes() < padded) {
      storeAt(position + padded - sizeof(uint64_t), builder_.getInt64(0));
    }
    llvm::Value *x = operand(value);
    if (type.isInteger()) {
      x = builder_.CreateZExt(x, x->getType()->getWithNewBitWidth(laneSize * kBitsPerByte));
    }
    storeAt(position, x);
    position += padded;
  }
  return builder_.CreateCall(
      module_.type(ir::exitHandlerSignature()),
      operand(body_.operand(instruction, handlerPosition)),
      {builder_.getInt32(body_.immediate(instruction)), snapshot, builder_.getInt64(size)});
}

llvm::Value *BodyTranslator::guard(Value instruction, llvm::Value *condition) {
  llvm::LLVMContext &context = builder_.getContext();
  auto *passed = llvm::BasicBlock::Create(context, "passed", &function_,
                                          builder_.GetInsertBlock()->getNextNode());
  auto *exit = llvm::BasicBlock::Create(context, "exit", &function_);
  llvm::Value *branch = body_.op(instruction) == Op::Guard
                            ? builder_.CreateCondBr(condition, passed, exit)
                            : builder_.CreateCondBr(condition, exit, passed);

  builder_.SetInsertPoint(exit);
  llvm::Value *answer = exitCall(instruction, 1);
  llvm::SmallVector<llvm::Value *, 2> results;
  llvm::Type *returned = function_.getReturnType();
  if (!returned->isVoidTy()) {
    for (llvm::Type *type : returned->isStructTy() ? returned->subtypes() : returned) {
      results.push_back(results.empty() && type->isIntegerTy()
                            ? builder_.CreateZExtOrTrunc(answer, type)
                            : llvm::Constant::getNullValue(type));
    }
  }
  ret(results);
  builder_.SetInsertPoint(passed);
  return branch;
}

llvm::Value *BodyTranslator::phi(Value instruction) {
  llvm::Type *type = typeOf(instruction);
  llvm::PHINode *result = builder_.CreatePHI(type, body_.operands(instruction).size());
  phis_.emplace_back(instruction, result);
  if (!hidePhis_) {
    return result;
  }
  // InstSimplify looks through phis, and can prove anything of one that is still empty.
  return builder_.CreateLoad(type, llvm::PoisonValue::get(builder_.getPtrTy()), true);
}

void BodyTranslator::fillPhis() {
  const llvm::BasicBlock *counted = nullptr;
  llvm::SmallDenseMap<const llvm::BasicBlock *, unsigned> edges;
  for (const auto [instruction, node] : phis_) {
    // LLVM wants an operand for each edge, where we have one for each predecessor.
    if (std::exchange(counted, node->getParent()) != node->getParent()) {
      edges.clear();
      for (const llvm::BasicBlock *from : llvm::predecessors(counted)) {
        ++edges[from];
      }
    }
    for (size_t i = 0; i < body_.operands(instruction).size(); ++i) {
      llvm::BasicBlock *from = ends_[body_.targets(instruction)[i].index];
      for (unsigned edge = 0; edge < edges[from]; ++edge) {
        node->addIncoming(operand(body_.operand(instruction, i)), from);
      }
    }
  }
  for (const auto [instruction, node] : phis_) {
    if (auto *standIn = llvm::cast<llvm::Instruction>(values_[instruction.index]); hidePhis_) {
      standIn->replaceAllUsesWith(node);
      standIn->eraseFromParent();
    }
  }
}

llvm::Value *BodyTranslator::switchOn(Value instruction, Operands operands) {
  llvm::SwitchInst *result =
      builder_.CreateSwitch(operands[0], target(instruction, 0), operands.size() - 1);
  for (size_t i = 1; i < operands.size(); ++i) {
    result->addCase(llvm::cast<llvm::ConstantInt>(operands[i]), target(instruction, i));
  }
  return result;
}

llvm::Value *BodyTranslator::indirectBr(Value instruction, llvm::Value *address) {
  llvm::IndirectBrInst *result = builder_.CreateIndirectBr(address);
  for (const Block block : body_.targets(instruction)) {
    result->addDestination(starts_[block.index]);
  }
  return result;
}

llvm::Value *BodyTranslator::ret(Operands results) {
  llvm::CallInst *tailCall = std::exchange(tailCall_, nullptr);
  if (results.empty()) {
    return builder_.CreateRetVoid();
  }
  if (results.size() == 1 || tailCall != nullptr) {
    return builder_.CreateRet(results[0]);
  }
  return builder_.CreateAggregateRet(results.data(), results.size());
}

void translateBodies(ModuleTranslator &module, LlvmFolder folder) {
  switch (folder) {
  case LlvmFolder::None:
    return translateWith(module, folder, llvm::NoFolder());
  case LlvmFolder::Constant:
    return translateWith(module, folder, llvm::ConstantFolder());
  case LlvmFolder::Simplify:
    return translateWith(module, folder, llvm::InstSimplifyFolder(module.target().getDataLayout()));
  }
}

} // namespace lockstep::oracle
