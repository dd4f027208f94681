#include "generators/llvm_mutate/edits.h"
#include "generators/llvm_mutate/retyping.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace lockstep::generators::edits {
namespace {

/// A computation on numbers alone, which can run anywhere.
bool canCopy(const llvm::Value *value) {
  const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || instruction->mayReadOrWriteMemory() ||
      instruction->isTerminator() || llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction) ||
      instruction->isEHPad()) {
    return false;
  }
  const auto *call = llvm::dyn_cast<llvm::CallBase>(instruction);
  if (call != nullptr && (!llvm::isa<llvm::IntrinsicInst>(call) || call->hasOperandBundles())) {
    return false;
  }
  return llvm::all_of(
      call != nullptr ? call->args() : instruction->operands(), [](llvm::Value *operand) {
        auto *constant = llvm::dyn_cast<llvm::Constant>(operand);
        return constant == nullptr ? isNumeric(operand->getType()) || canCopy(operand)
                                   : isNumeric(operand->getType()) && !lanesOf(constant).empty();
      });
}

/// Copies one of the donor's expressions to just before an operand's user.
class Splicer {
public:
  Splicer(Draft &draft, llvm::Use &operand, const Retyping &retyping)
      : draft_(draft), operand_(operand), retyping_(retyping) {}

  /// Null if the expression has no form at the new types.
  llvm::Value *copy(const llvm::Value *value, unsigned depth) {
    if (!copies_.contains(value)) {
      const bool isLeaf = isNumeric(value->getType()) && (depth == 0 || !canCopy(value));
      llvm::Value *copied = isLeaf ? leafFor(retyping_.apply(value->getType()))
                                   : copyInstruction(*llvm::cast<llvm::Instruction>(value), depth);
      copies_[value] = copied;
    }
    return copies_.at(value);
  }

private:
  llvm::Value *copyInstruction(const llvm::Instruction &original, unsigned depth) {
    llvm::SmallVector<llvm::Value *> operands;
    for (llvm::Value *operand : original.operands()) {
      if (const auto *callee = llvm::dyn_cast<llvm::Function>(operand)) {
        operand = draft_.function()
                      .getParent()
                      ->getOrInsertFunction(callee->getName(), callee->getFunctionType())
                      .getCallee();
      } else if (!llvm::isa<llvm::Constant>(operand)) {
        operand = copy(operand, std::max(depth, 1U) - 1);
      }
      if (operand == nullptr) {
        return nullptr;
      }
      operands.push_back(operand);
    }
    llvm::Instruction *copied = PlainBuilder(placeOf(operand_)).Insert(original.clone());
    copied->dropUnknownNonDebugMetadata();
    copied->mutateType(retyping_.apply(copied->getType()));
    for (llvm::Use &operand : copied->operands()) {
      operand.set(operands[operand.getOperandNo()]);
    }
    return retyping_.apply(*copied, draft_);
  }

  /// The first input that can be is the old operand, so that the host's own expression lives on.
  llvm::Value *leafFor(llvm::Type *type) {
    if (type == operand_->getType() && !llvm::isa<llvm::Constant>(operand_.get()) &&
        !std::exchange(usedOperand_, true)) {
      return operand_.get();
    }
    llvm::Value *standIn = draft_.pickStandIn(type, *placeOf(operand_));
    // A constant would be taken for one of the donor's, and carried over once more.
    return llvm::isa<llvm::Constant>(standIn) ? draft_.addParameter(type) : standIn;
  }

  Draft &draft_;
  llvm::Use &operand_;
  const Retyping &retyping_;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> copies_;
  bool usedOperand_ = false;
};

/// What gives a value of type `from` the type `to`, if anything does.
std::optional<Retyping> retypingBetween(llvm::Type *from, llvm::Type *to) {
  const Retyping retyping{from->getScalarType(), to->getScalarType()};
  const bool isAlike = from->isFPOrFPVectorTy() == to->isFPOrFPVectorTy() &&
                       (from == to || !from->isIntOrIntVectorTy(1));
  return isAlike && retyping.apply(from) == to ? std::optional(retyping) : std::nullopt;
}

} // namespace

bool splice(Draft &draft) {
  constexpr unsigned kMostDepth = 4;
  std::vector<const llvm::Instruction *> roots;
  for (const llvm::Instruction &instruction : llvm::instructions(draft.donor())) {
    if (isNumeric(instruction.getType()) && canCopy(&instruction)) {
      roots.push_back(&instruction);
    }
  }
  if (roots.empty()) {
    return false;
  }
  // The last is most often the whole of what a test is about.
  const llvm::Instruction *root =
      draft.random().oneIn(2) ? roots.back() : draft.random().pick(roots);
  llvm::Use *operand = draft.pickOperand([&](const llvm::Use &each) {
    return isNumeric(each->getType()) && retypingBetween(root->getType(), each->getType());
  });
  if (operand == nullptr) {
    return false;
  }
  const Retyping retyping = *retypingBetween(root->getType(), operand->get()->getType());
  llvm::Value *copied =
      Splicer(draft, *operand, retyping).copy(root, draft.random().between(1, kMostDepth));
  if (copied != nullptr) {
    operand->set(copied);
  }
  return copied != nullptr;
}

} // namespace lockstep::generators::edits
