#include "generators/llvm_mutate/mutate_function.h"

#include "generators/llvm_mutate/edits.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <array>

namespace lockstep::generators {
namespace {

struct WeightedEdit {
  bool (*apply)(Draft &);
  uint32_t weight;
};

/// The heavy ones leave the shape that a fold matches as it is, and vary what it must check.
constexpr auto kWeightedEdits = std::to_array<WeightedEdit>({
    {edits::changeConstant, 8},   {edits::changeEqualConstants, 4},
    {edits::makeLanesUneven, 8},  {edits::redrawConstantsTogether, 8},
    {edits::changeImmediate, 8},  {edits::toggleFlag, 16},
    {edits::redrawAllFlags, 4},   {edits::toggleAttribute, 4},
    {edits::addAssumption, 1},    {edits::toggleLoadMetadata, 2},
    {edits::changeOperation, 8},  {edits::changePredicate, 8},
    {edits::changeAccess, 3},     {edits::insertOperation, 4},
    {edits::insertCasts, 1},      {edits::insertSelect, 1},
    {edits::removeOperation, 2},  {edits::swapOperands, 4},
    {edits::replaceOperand, 8},   {edits::replaceEverywhere, 4},
    {edits::addUse, 2},           {edits::removeEffect, 2},
    {edits::moveEffect, 3},       {edits::splice, 3},
    {edits::changeScalarType, 8}, {edits::changeLaneCount, 4},
    {edits::redrawLoopHints, 16},
});

/// For each edit that is wanted, since many find nothing to change.
constexpr unsigned kTriesForEdit = 12;

const WeightedEdit &pickEdit(Random &random) {
  uint32_t total = 0;
  for (const WeightedEdit &edit : kWeightedEdits) {
    total += edit.weight;
  }
  const auto *edit = kWeightedEdits.begin();
  for (uint32_t left = random.below(total); left >= edit->weight; ++edit) {
    left -= edit->weight;
  }
  return *edit;
}

/// A copy of `function` with one edit, or null.
llvm::Function *tryEdit(llvm::Function &function, const llvm::Function &donor, Random &random) {
  llvm::ValueToValueMapTy copies;
  Draft draft(*llvm::CloneFunction(&function, copies), random, donor);
  // The map follows its values, which an edit may give other types.
  copies.clear();
  const bool changed = pickEdit(random).apply(draft);
  llvm::Function &edited = draft.finish();
  edited.setLinkage(llvm::Function::ExternalLinkage);
  edited.setComdat(nullptr);
  if (changed && !llvm::verifyFunction(edited)) {
    return &edited;
  }
  edited.eraseFromParent();
  return nullptr;
}

} // namespace

llvm::Function *addMutant(llvm::Function &parent, const llvm::Function &donor, Random &random) {
  llvm::Function *mutant = nullptr;
  unsigned wanted = random.pick({1U, 1U, 1U, 2U, 2U, 2U, 3U, 4U});
  for (unsigned tries = wanted * kTriesForEdit; tries > 0 && wanted > 0; --tries) {
    llvm::Function *edited = tryEdit(mutant != nullptr ? *mutant : parent, donor, random);
    if (edited == nullptr) {
      continue;
    }
    if (mutant != nullptr) {
      mutant->eraseFromParent();
    }
    mutant = edited;
    --wanted;
  }
  return mutant;
}

} // namespace lockstep::generators
