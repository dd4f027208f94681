#include "generators/widen/dress_loops.h"

#include "generators/llvm_mutate/loop_hints.h"
#include "generators/widen/site.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include <vector>

namespace lockstep::generators {
namespace {

constexpr unsigned kVariantOdds = 10;
constexpr unsigned kStreamingOdds = 32;

bool isOrdinaryScalar(const llvm::Type *type) {
  return type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() &&
          llvm::is_contained({kI8, kI16, kI32, kI64}, Type::integer(type->getIntegerBitWidth())));
}

/// Of numbers that the loop computes. A slot may hold an index, which must stay as it is.
std::vector<llvm::StoreInst *> resultStoresOf(const llvm::Loop &loop) {
  std::vector<llvm::StoreInst *> stores;
  for (llvm::BasicBlock *block : loop.blocks()) {
    for (llvm::Instruction &instruction : *block) {
      auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      if (store != nullptr && !llvm::isa<llvm::AllocaInst>(store->getPointerOperand()) &&
          !loop.isLoopInvariant(store->getValueOperand()) &&
          isOrdinaryScalar(store->getAccessType())) {
        stores.push_back(store);
      }
    }
  }
  return stores;
}

/// As Clang does by default.
void contractProducts(llvm::Function &function) {
  using namespace llvm::PatternMatch;
  for (llvm::Instruction &sum : llvm::make_early_inc_range(llvm::instructions(function))) {
    llvm::Value *x = nullptr;
    llvm::Value *y = nullptr;
    llvm::Value *term = nullptr;
    if (match(&sum, m_c_FAdd(m_OneUse(m_FMul(m_Value(x), m_Value(y))), m_Value(term)))) {
      sum.replaceAllUsesWith(PlainBuilder(&sum).CreateIntrinsic(llvm::Intrinsic::fmuladd,
                                                                {sum.getType()}, {x, y, term}));
      llvm::RecursivelyDeleteTriviallyDeadInstructions(&sum);
    }
  }
}

void dressBody(const llvm::Loop &loop, Draft &draft) {
  Random &random = draft.random();
  const std::vector<llvm::StoreInst *> stores = resultStoresOf(loop);
  if (stores.empty()) {
    return;
  }
  llvm::StoreInst &store = *random.pick(stores);
  if (random.oneIn(kVariantOdds)) {
    widening::Site site(draft, *llvm::cast<llvm::Instruction>(store.getValueOperand()));
    site.builder.SetInsertPoint(&store);
    store.setOperand(0, widening::callWithVariants(site, loop));
  }
  if (random.oneIn(kStreamingOdds)) {
    llvm::Constant *one = PlainBuilder(&store).getInt32(1);
    store.setMetadata(llvm::LLVMContext::MD_nontemporal,
                      llvm::MDNode::get(store.getContext(), llvm::ConstantAsMetadata::get(one)));
  }
}

} // namespace

void dressLoops(llvm::Module &module, Random &random) {
  for (llvm::Function *function : widening::definedIn(module)) {
    if (random.oneIn(2)) {
      contractProducts(*function);
    }
    Draft draft(*function, random, *function);
    const llvm::DominatorTree dominators(*function);
    const llvm::LoopInfo loops(dominators);
    for (llvm::Loop *loop : loops.getLoopsInPreorder()) {
      if (loop->isInnermost()) {
        dressBody(*loop, draft);
        askForVectors(*loop, random);
      }
    }
  }
  widening::perhapsAddDebugInfo(module, random);
}

} // namespace lockstep::generators
