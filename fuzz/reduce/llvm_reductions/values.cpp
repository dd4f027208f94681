#include "fuzz/reduce/llvm_reductions.h"
#include "fuzz/reduce/llvm_reductions/attempts.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace lockstep::fuzz::llvm_reductions {
namespace {

struct Sighting {
  Position position = 0;
  Parts value;
};

bool isRemovable(const llvm::Instruction &instruction) {
  return !instruction.isTerminator() && !instruction.isEHPad();
}

void replace(llvm::Instruction &instruction, llvm::Value *standIn) {
  instruction.replaceAllUsesWith(standIn);
  instruction.eraseFromParent();
}

/// The operand or, if that has another type than its user, what it was cast from.
llvm::Value *standInAt(const llvm::Use &operand) {
  const auto *cast = llvm::dyn_cast<llvm::CastInst>(operand);
  const bool fits = operand->getType() == operand.getUser()->getType();
  return cast != nullptr && !fits ? cast->getOperand(0) : operand.get();
}

/// The instructions whose first value can stand in for them.
template <typename Wanted> std::vector<Sighting> sightings(const Search &search, Wanted wanted) {
  const LlvmTrace trace = traceOf(search);
  std::vector<Sighting> found;
  forEachInstruction(search, [&](const llvm::Instruction &instruction, Position position) {
    if (isRemovable(instruction) && !instruction.use_empty() && wanted(instruction, trace)) {
      if (std::optional<Parts> value = trace.first(instruction)) {
        found.push_back({position, *std::move(value)});
      }
    }
  });
  return found;
}

void makeConstant(LlvmEdit &edit, const Sighting &sighting) {
  llvm::Instruction &instruction = *edit.instructions[sighting.position];
  replace(instruction,
          constantFrom(sighting.value, instruction.getType(), edit.outline, edit.module));
}

void makeArgument(LlvmEdit &edit, const Sighting &sighting) {
  llvm::Instruction &instruction = *edit.instructions[sighting.position];
  llvm::Function &old = *instruction.getFunction();
  llvm::Function &function =
      reshape(old, old.getReturnType(), llvm::to_vector(llvm::seq<unsigned>(old.arg_size())),
              instruction.getType());
  llvm::Argument *argument = function.getArg(function.arg_size() - 1);
  argument->takeName(&instruction);
  replace(instruction, argument);
  llvm::append_range(edit.calls.front().arguments, sighting.value);
}

struct Operand {
  Position user = 0;
  unsigned index = 0;
};

} // namespace

void removeUnusedInstructions(Search &search) {
  const auto isUnused = [](const llvm::Instruction &instruction) {
    return isRemovable(instruction) && instruction.use_empty();
  };
  changeInChunks(
      search, [&] { return positionsWhere(search.best(), isUnused); },
      [](LlvmEdit &edit, Position position) { edit.instructions[position]->eraseFromParent(); });
}

void replaceByConstants(Search &search) {
  const auto hasOneValue = [](const llvm::Instruction &instruction, const LlvmTrace &trace) {
    return !trace.varies(instruction);
  };
  changeInChunks(search, [&] { return sightings(search, hasOneValue); }, makeConstant);
  changeOneByOne(search, [&] { return sightings(search, std::not_fn(hasOneValue)); }, makeConstant);
}

void replaceByArguments(Search &search) {
  const auto list = [&] {
    const llvm::Function *entry = freeEntryOf(search);
    return sightings(search, [&](const llvm::Instruction &instruction, const LlvmTrace &) {
      return instruction.getFunction() == entry;
    });
  };
  changeInChunks(search, list, makeArgument);
}

void replaceByOperands(Search &search) {
  const auto list = [&] {
    std::vector<Operand> operands;
    forEachInstruction(search, [&](const llvm::Instruction &instruction, Position position) {
      for (const llvm::Use &operand : instruction.operands()) {
        const llvm::Value *standIn = standInAt(operand);
        if (isRemovable(instruction) && standIn->getType() == instruction.getType() &&
            standIn != &instruction && !llvm::isa<llvm::Function, llvm::UndefValue>(standIn)) {
          operands.push_back({position, operand.getOperandNo()});
        }
      }
    });
    return operands;
  };
  changeOneByOne(search, list, [](LlvmEdit &edit, Operand operand) {
    llvm::Instruction &instruction = *edit.instructions[operand.user];
    replace(instruction, standInAt(instruction.getOperandUse(operand.index)));
  });
}

void promoteSlots(Search &search) {
  const auto isPromotable = [](const llvm::Instruction &instruction) {
    const auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    return slot != nullptr && slot->isStaticAlloca() && llvm::isAllocaPromotable(slot);
  };
  changeInChunks(
      search, [&] { return positionsWhere(search.best(), isPromotable); },
      [](LlvmEdit &edit, Position position) {
        auto *slot = llvm::cast<llvm::AllocaInst>(edit.instructions[position]);
        llvm::DominatorTree dominators(*slot->getFunction());
        llvm::PromoteMemToReg(slot, dominators);
      });
}

void shrinkConstants(Search &search) {
  for (const uint64_t simple : {0, 1}) {
    const auto list = [&] {
      std::vector<Operand> operands;
      forEachInstruction(search, [&](const llvm::Instruction &instruction, Position position) {
        for (const llvm::Use &operand : instruction.operands()) {
          if (llvm::isa<llvm::ConstantData, llvm::ConstantAggregate>(operand) &&
              operand->getType()->isIntOrIntVectorTy() &&
              llvm::canReplaceOperandWithVariable(&instruction, operand.getOperandNo())) {
            operands.push_back({position, operand.getOperandNo()});
          }
        }
      });
      return operands;
    };
    changeOneByOne(search, list, [&](LlvmEdit &edit, Operand operand) {
      llvm::Use &use = edit.instructions[operand.user]->getOperandUse(operand.index);
      use.set(llvm::ConstantInt::get(use->getType(), simple));
    });
  }
}

} // namespace lockstep::fuzz::llvm_reductions
