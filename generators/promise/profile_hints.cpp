#include "generators/promise/decorator.h"

#include <llvm/IR/MDBuilder.h>

#include <array>

// A profile need not be true. It steers layout, peeling, sinking, inlining and the choice between
// a branch and a select, as `__builtin_expect` and profile-guided builds do.
namespace lockstep::generators {
namespace {

constexpr std::array kWeights = {0U, 1U, 1U, 3U, 20U, 2000U, 1U << 30U};
constexpr std::array kEntryCounts = {0U, 1U, 100U, 1U << 20U};

/// 0 if it chooses nothing.
unsigned choicesOf(const llvm::Instruction &instruction) {
  if (const auto *select = llvm::dyn_cast<llvm::SelectInst>(&instruction)) {
    return select->getCondition()->getType()->isVectorTy() ? 0 : 2;
  }
  const bool branches = llvm::isa<llvm::BranchInst, llvm::SwitchInst>(instruction);
  return branches && instruction.getNumSuccessors() > 1 ? instruction.getNumSuccessors() : 0;
}

} // namespace

void Decorator::hintProfile() {
  llvm::MDBuilder builder(context_);
  if (random_.oneIn(2)) {
    function_.setEntryCount(random_.pick(kEntryCounts));
  }
  for (llvm::Instruction *instruction : instructions_) {
    std::vector<uint32_t> weights(choicesOf(*instruction));
    if (weights.empty() || random_.oneIn(4)) {
      continue;
    }
    if (random_.oneIn(8)) {
      instruction->setMetadata(llvm::LLVMContext::MD_unpredictable, builder.createUnpredictable());
      continue;
    }
    std::ranges::generate(weights, [&] { return random_.pick(kWeights); });
    instruction->setMetadata(llvm::LLVMContext::MD_prof, builder.createBranchWeights(weights));
  }
}

} // namespace lockstep::generators
