#include "fuzz/reduce/llvm_reductions.h"
#include "fuzz/reduce/llvm_reductions/attempts.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lockstep::fuzz::llvm_reductions {
namespace {

struct Edge {
  Position terminator = 0;
  unsigned successor = 0;
};

bool isChoice(const llvm::Instruction &instruction) {
  return llvm::isa<llvm::SwitchInst, llvm::InvokeInst>(instruction) ||
         (llvm::isa<llvm::BranchInst>(instruction) && instruction.getNumSuccessors() > 1);
}

/// Makes the edge its block's only one. Phis stay, as other edges of the chunk may name them.
void keepOnly(LlvmEdit &edit, Edge edge) {
  llvm::Instruction *end = edit.instructions[edge.terminator];
  if (auto *invoke = llvm::dyn_cast<llvm::InvokeInst>(end)) {
    llvm::changeToCall(invoke);
    return;
  }
  for (const unsigned index : llvm::seq(end->getNumSuccessors())) {
    if (index != edge.successor) {
      end->getSuccessor(index)->removePredecessor(end->getParent(), /*KeepOneInputPHIs=*/true);
    }
  }
  llvm::IRBuilder<>(end).CreateBr(end->getSuccessor(edge.successor));
  end->eraseFromParent();
}

/// The one way that a choice went, or any way of one that was never made.
std::optional<unsigned> onlyWayOf(const llvm::Instruction &end, const LlvmTrace &trace) {
  if (llvm::isa<llvm::InvokeInst>(end) || !trace.ran(end)) {
    return 0;
  }
  const llvm::Value &condition = *end.getOperand(0);
  const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(&condition);
  const std::optional<Parts> seen = trace.first(condition);
  if (trace.varies(condition) || !seen || seen->size() != 1) {
    return std::nullopt;
  }
  const uint64_t value = constant != nullptr ? constant->getLimitedValue()
                                             : static_cast<uint64_t>(seen->front().lanes.front());
  const auto *choice = llvm::dyn_cast<llvm::SwitchInst>(&end);
  if (choice == nullptr) {
    return value != 0 ? 0 : 1;
  }
  for (const auto &arm : choice->cases()) {
    if (arm.getCaseValue()->getValue() == value) {
      return arm.getSuccessorIndex();
    }
  }
  return 0;
}

void removeArm(LlvmEdit &edit, Edge edge) {
  auto *choice = llvm::cast<llvm::SwitchInst>(edit.instructions[edge.terminator]);
  choice->getSuccessor(edge.successor)->removePredecessor(choice->getParent(), true);
  choice->removeCase(llvm::SwitchInst::CaseIt::fromSuccessorIndex(choice, edge.successor));
  choice->setMetadata(llvm::LLVMContext::MD_prof, nullptr);
}

} // namespace

void foldBranches(Search &search) {
  const auto list = [&] {
    const LlvmTrace trace = traceOf(search);
    std::vector<Edge> edges;
    forEachInstruction(search, [&](const llvm::Instruction &instruction, Position position) {
      if (const auto way = isChoice(instruction) ? onlyWayOf(instruction, trace) : std::nullopt) {
        edges.push_back({position, *way});
      }
    });
    return edges;
  };
  changeInChunks(search, list, keepOnly);
}

void removeEdges(Search &search) {
  const auto edgesOf = [&](bool arms) {
    std::vector<Edge> edges;
    forEachInstruction(search, [&](const llvm::Instruction &instruction, Position position) {
      if (arms ? llvm::isa<llvm::SwitchInst>(instruction) : isChoice(instruction)) {
        // The last comes first, as another arm takes the place of one that is removed.
        for (const unsigned index :
             llvm::reverse(llvm::seq(arms ? 1U : 0U, instruction.getNumSuccessors()))) {
          edges.push_back({position, index});
        }
      }
    });
    return edges;
  };
  changeInChunks(search, [&] { return edgesOf(true); }, removeArm);
  changeOneByOne(search, [&] { return edgesOf(false); }, keepOnly);
}

void mergeBlocks(Search &search) {
  const auto isJump = [](const llvm::Instruction &instruction) {
    const auto *branch = llvm::dyn_cast<llvm::BranchInst>(&instruction);
    return branch != nullptr && branch->isUnconditional();
  };
  changeInChunks(
      search, [&] { return positionsWhere(search.best(), isJump); },
      [](LlvmEdit &edit, Position position) {
        llvm::BasicBlock *block = edit.instructions[position]->getParent();
        llvm::BasicBlock *next = block->getSingleSuccessor();
        if (!llvm::MergeBlockIntoPredecessor(next) && !block->isEntryBlock() &&
            block->getFirstNonPHIIt()->isTerminator()) {
          llvm::TryToSimplifyUncondBranchFromEmptyBlock(block);
        }
      });
}

} // namespace lockstep::fuzz::llvm_reductions
