#include "generators/promise/hints.h"

#include <lockstep/type.h>

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include <array>

namespace lockstep::generators {
namespace {

constexpr uint32_t kUnoptimisedOdds = 32;
constexpr std::array kWidths = {0U, 0U, 1U, 2U, 2U, 4U, 4U, 4U, 8U, 16U};

/// Asking for a loop to be vectorised also allows its floats to be summed in another order.
bool mayComputeFloats(const llvm::Loop &loop) {
  return llvm::any_of(loop.blocks(), [](const llvm::BasicBlock *block) {
    return llvm::any_of(*block, [](const llvm::Instruction &instruction) {
      return instruction.getType()->isFPOrFPVectorTy() ||
             (llvm::isa<llvm::CallBase>(instruction) &&
              !llvm::isa<llvm::IntrinsicInst>(instruction));
    });
  });
}

void hintLoop(llvm::Loop &loop, Random &random) {
  llvm::LLVMContext &context = loop.getHeader()->getContext();
  // The first operand is the node itself.
  llvm::SmallVector<llvm::Metadata *> hints = {nullptr};
  const auto add = [&](const char *name, unsigned bits, uint32_t number) {
    llvm::Constant *value = llvm::ConstantInt::get(llvm::Type::getIntNTy(context, bits), number);
    hints.push_back(llvm::MDNode::get(
        context, {llvm::MDString::get(context, name), llvm::ConstantAsMetadata::get(value)}));
  };
  const auto addWord = [&](const char *name) {
    hints.push_back(llvm::MDNode::get(context, llvm::MDString::get(context, name)));
  };
  if (random.oneIn(2)) {
    addWord("llvm.loop.mustprogress");
  }
  if (random.oneIn(2)) {
    if (!mayComputeFloats(loop)) {
      add("llvm.loop.vectorize.enable", 1, 1);
      // With none, the costs decide.
      if (const uint32_t width = random.pick(kWidths); width != 0) {
        add("llvm.loop.vectorize.width", kI32.bits(), width);
      }
    }
    if (random.oneIn(8)) {
      add("llvm.loop.vectorize.scalable.enable", 1, 1);
    }
    if (!random.oneIn(4)) {
      add("llvm.loop.interleave.count", kI32.bits(), random.pick({1U, 1U, 2U, 2U, 4U}));
    }
    add("llvm.loop.vectorize.predicate.enable", 1, random.oneIn(3) ? 1 : 0);
    // A short loop would otherwise be gone before the vectoriser sees it.
    if (random.oneIn(2)) {
      addWord("llvm.loop.unroll.disable");
    }
  } else if (random.oneIn(3)) {
    add(loop.isInnermost() ? "llvm.loop.unroll.count" : "llvm.loop.unroll_and_jam.count",
        kI32.bits(), random.between(2, 4));
  }
  if (random.oneIn(4)) {
    add("llvm.loop.distribute.enable", 1, 1);
  }
  llvm::MDNode *identity = llvm::MDNode::getDistinct(context, hints);
  identity->replaceOperandWith(0, identity);
  loop.setLoopID(identity);
}

} // namespace

void hintLoops(llvm::Function &function, Random &random) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::Loop *loop : loops.getLoopsInPreorder()) {
    if (loop->getLoopID() == nullptr) {
      hintLoop(*loop, random);
    }
  }
}

void hintFunction(llvm::Function &function, Random &random) {
  using llvm::Attribute;
  const bool mayChooseLevel = !function.hasOptNone() && !function.hasOptSize() &&
                              !function.hasFnAttribute(Attribute::AlwaysInline);
  if (mayChooseLevel && random.oneIn(8)) {
    function.addFnAttr(random.pick({Attribute::OptimizeForSize, Attribute::MinSize}));
  } else if (mayChooseLevel && random.oneIn(kUnoptimisedOdds)) {
    function.addFnAttr(Attribute::OptimizeNone);
    function.addFnAttr(Attribute::NoInline);
  }
  if (random.oneIn(4)) {
    using Hint = std::pair<const char *, const char *>;
    const auto [name, value] =
        random.pick({Hint{"frame-pointer", "all"}, Hint{"probe-stack", "inline-asm"},
                     Hint{"prefer-vector-width", "128"}, Hint{"no-jump-tables", "true"}});
    function.addFnAttr(name, value);
  }
  // Tuning changes costs, schedules and the choice among instructions, and never needs a feature.
  if (random.oneIn(4)) {
    function.addFnAttr("tune-cpu", random.pick({"atom", "silvermont", "core2", "knl", "skylake",
                                                "btver2", "bdver2", "znver3"}));
  }
}

} // namespace lockstep::generators
