#include "fuzz/reduce/llvm_edit.h"

#include "fuzz/reduce/search.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/outline.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <set>

namespace lockstep::fuzz {
namespace {

void removeDeadInstructions(llvm::Function &function) {
  llvm::SmallVector<llvm::WeakTrackingVH> suspects(
      llvm::make_pointer_range(llvm::instructions(function)));
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(suspects);
  for (llvm::BasicBlock &block : function) {
    llvm::DeleteDeadPHIs(&block);
  }
}

void removeUnnamedByCalls(LlvmEdit &edit) {
  std::set<std::string_view> named;
  for (const oracle::Call &call : edit.calls) {
    named.insert(edit.outline.function(call.function).name);
    for (const oracle::Datum &argument : call.arguments) {
      if (argument.base) {
        named.insert(edit.outline.global(argument.base).name);
      } else if (argument.function) {
        named.insert(edit.outline.function(argument.function).name);
      }
    }
  }
  for (bool removed = true; std::exchange(removed, false);) {
    for (llvm::GlobalValue *symbol :
         llvm::to_vector(llvm::make_pointer_range(edit.module.global_values()))) {
      symbol->removeDeadConstantUsers();
      const auto isItself = [&](const llvm::User *user) {
        const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user);
        return instruction != nullptr && instruction->getFunction() == symbol;
      };
      if (llvm::all_of(symbol->users(), isItself) && !named.contains(symbol->getName())) {
        symbol->replaceAllUsesWith(llvm::PoisonValue::get(symbol->getType()));
        symbol->eraseFromParent();
        removed = true;
      }
    }
  }
}

uint64_t marksOf(llvm::AttributeList attributes) {
  uint64_t count = 0;
  for (const llvm::AttributeSet set : attributes) {
    count += set.getNumAttributes();
  }
  return count;
}

uint64_t marksOf(const llvm::GlobalObject &symbol) {
  return (symbol.hasExternalLinkage() ? 0 : 1) + (symbol.hasComdat() ? 1 : 0) +
         (symbol.hasAtLeastLocalUnnamedAddr() ? 1 : 0) + (symbol.hasMetadata() ? 1 : 0) +
         (symbol.hasName() ? 0 : 1);
}

uint64_t marksOf(const llvm::Instruction &instruction) {
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode *>> metadata;
  instruction.getAllMetadata(metadata);
  uint64_t count = metadata.size() + std::popcount(instruction.getRawSubclassOptionalData()) +
                   (instruction.isVolatile() ? 1 : 0) + (instruction.hasDbgRecords() ? 1 : 0);
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    count += marksOf(call->getAttributes()) + (call->isTailCall() ? 1 : 0);
  }
  return count + (instruction.isTerminator() ? instruction.getNumSuccessors() : 0);
}

/// An unspecified value costs most: with it, a failure tends to hang on what a register holds.
uint64_t numbersOf(const llvm::Value &value) {
  constexpr uint64_t kCostOfUnspecified = 4;
  const auto *constant = llvm::dyn_cast<llvm::Constant>(&value);
  if (constant == nullptr || llvm::isa<llvm::GlobalValue>(constant) || constant->isNullValue()) {
    return 0;
  }
  if (llvm::isa<llvm::UndefValue>(constant)) {
    return kCostOfUnspecified;
  }
  return constant->isOneValue() ? 1 : 2;
}

void addLlvmFunction(Cost &cost, const llvm::Function &function) {
  cost.size += 1 + function.size() + function.getInstructionCount();
  cost.marks += marksOf(function) + (function.hasPersonalityFn() ? 1 : 0) +
                (function.isIntrinsic() ? 0 : marksOf(function.getAttributes()));
  cost.data += function.arg_size() + (function.getReturnType()->isVoidTy() ? 0 : 1);
  for (const llvm::Instruction &instruction : llvm::instructions(function)) {
    cost.marks += marksOf(instruction);
    for (const llvm::Value *operand : instruction.operand_values()) {
      cost.numbers += numbersOf(*operand);
    }
  }
}

} // namespace

void editLlvm(oracle::Case &candidate, llvm::function_ref<void(LlvmEdit &)> change) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = candidate.llvm->copyInto(context);
  oracle::Case before = candidate;
  LlvmEdit edit{*module, before.calls, before.module};
  // Their outline's names are by number, and would move as others go.
  for (const auto &[index, variable] : llvm::enumerate(module->globals())) {
    variable.setName(before.module.global(GlobalId{static_cast<uint32_t>(index)}).name);
  }
  for (const auto &[index, function] : llvm::enumerate(*module)) {
    function.setName(before.module.function(FunctionId{static_cast<uint32_t>(index)}).name);
    llvm::append_range(edit.instructions, llvm::make_pointer_range(llvm::instructions(function)));
  }
  change(edit);
  module->setSourceFileName("");
  if (llvm::verifyModule(*module)) {
    return;
  }
  if (Result<oracle::Case> edited = oracle::withModule(before, *module)) {
    candidate = *std::move(edited);
  }
}

std::vector<Position> positionsWhere(const oracle::Case &subject,
                                     llvm::function_ref<bool(const llvm::Instruction &)> wanted) {
  std::vector<Position> positions;
  Position next = 0;
  for (const llvm::Function &function : subject.llvm->module()) {
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      if (wanted(instruction)) {
        positions.push_back(next);
      }
      ++next;
    }
  }
  return positions;
}

void sweepLlvm(oracle::Case &candidate, const Sweep &sweep) {
  if (!sweep.deadCode && !sweep.unreachableBlocks && !sweep.unusedSymbols) {
    return;
  }
  editLlvm(candidate, [&](LlvmEdit &edit) {
    for (llvm::Function &function : edit.module) {
      if (sweep.unreachableBlocks && !function.isDeclaration()) {
        llvm::EliminateUnreachableBlocks(function);
      }
      if (sweep.deadCode) {
        removeDeadInstructions(function);
      }
    }
    if (sweep.unusedSymbols) {
      removeUnnamedByCalls(edit);
    }
  });
}

Cost costOf(const llvm::Module &module) {
  Cost cost{.size = module.alias_size(), .marks = module.named_metadata_size()};
  for (const llvm::Function &function : module) {
    addLlvmFunction(cost, function);
  }
  for (const llvm::GlobalVariable &variable : module.globals()) {
    ++cost.size;
    cost.marks += marksOf(variable);
    cost.data += oracle::storageSize(variable);
    cost.numbers += variable.hasInitializer() ? numbersOf(*variable.getInitializer()) : 0;
  }
  return cost;
}

} // namespace lockstep::fuzz
