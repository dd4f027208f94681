#include "generators/llvm_mutate/loop_hints.h"

#include "generators/llvm_mutate/edits.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Function.h>

#include <algorithm>
#include <array>
#include <bit>

namespace lockstep::generators {
namespace {

constexpr uint32_t kFloatOdds = 2;
constexpr uint32_t kRefusalOdds = 32;
constexpr std::array kWidths = {0U, 0U, 1U, 2U, 2U, 4U, 4U, 4U, 8U, 16U};

/// A vectoriser may copy a body for each lane, and a code generator would take seconds over that.
constexpr size_t kMostCopiedInstructions = 600;

size_t sizeOf(const llvm::Loop &loop) {
  size_t size = 0;
  for (const llvm::BasicBlock *block : loop.blocks()) {
    size += block->size();
  }
  return size;
}

/// Asking for a loop to be vectorised also allows its floats to be summed in another order, and
/// then few of their results can be compared.
bool mayComputeFloats(const llvm::Loop &loop) {
  return llvm::any_of(loop.blocks(), [](const llvm::BasicBlock *block) {
    return llvm::any_of(*block, [](const llvm::Instruction &instruction) {
      return instruction.getType()->isFPOrFPVectorTy();
    });
  });
}

/// What pragmas say of one loop.
class LoopHints {
public:
  LoopHints(llvm::Loop &loop, Random &random)
      : loop_(loop), context_(loop.getHeader()->getContext()), random_(random) {}

  void addForVectoriser() {
    const uint32_t mostCopies = std::max<size_t>(kMostCopiedInstructions / sizeOf(loop_), 2);
    const uint32_t width = std::min(random_.pick(kWidths), std::bit_floor(mostCopies));
    if (!mayComputeFloats(loop_) || random_.oneIn(kFloatOdds)) {
      addSwitch("llvm.loop.vectorize.enable", !random_.oneIn(kRefusalOdds));
      // With none, the costs decide.
      if (width != 0) {
        addNumber("llvm.loop.vectorize.width", width);
      }
    }
    if (random_.oneIn(8)) {
      addSwitch("llvm.loop.vectorize.scalable.enable", true);
    }
    if (!random_.oneIn(4)) {
      const uint32_t most = std::bit_floor(std::max(mostCopies / (width != 0 ? width : 8), 1U));
      addNumber("llvm.loop.interleave.count", std::min(random_.pick({1U, 1U, 2U, 2U, 4U}), most));
    }
    if (!random_.oneIn(3)) {
      addSwitch("llvm.loop.vectorize.predicate.enable", random_.oneIn(2));
    }
    // A short loop would otherwise be gone before the vectoriser sees it.
    if (!random_.oneIn(4)) {
      addWord("llvm.loop.unroll.disable");
    }
  }

  void addForUnroller() {
    addNumber(loop_.isInnermost() ? "llvm.loop.unroll.count" : "llvm.loop.unroll_and_jam.count",
              random_.between(2, 4));
  }

  /// Adds what goes with any of them.
  void attach() {
    if (random_.oneIn(2)) {
      addWord("llvm.loop.mustprogress");
    }
    if (random_.oneIn(4)) {
      addSwitch("llvm.loop.distribute.enable", true);
    }
    if (random_.oneIn(kRefusalOdds)) {
      addWord("llvm.loop.disable_nonforced");
    }
    llvm::MDNode *identity = llvm::MDNode::getDistinct(context_, hints_);
    identity->replaceOperandWith(0, identity);
    loop_.setLoopID(identity);
  }

private:
  void add(const char *name, llvm::Constant *value) {
    hints_.push_back(llvm::MDNode::get(
        context_, {llvm::MDString::get(context_, name), llvm::ConstantAsMetadata::get(value)}));
  }
  void addSwitch(const char *name, bool isOn) {
    add(name, llvm::ConstantInt::getBool(context_, isOn));
  }
  void addNumber(const char *name, uint32_t number) {
    add(name, llvm::ConstantInt::get(llvm::Type::getInt32Ty(context_), number));
  }
  void addWord(const char *name) {
    hints_.push_back(llvm::MDNode::get(context_, llvm::MDString::get(context_, name)));
  }

  llvm::Loop &loop_;
  llvm::LLVMContext &context_;
  Random &random_;
  /// The first operand is the node itself.
  llvm::SmallVector<llvm::Metadata *> hints_ = {nullptr};
};

void hintLoop(llvm::Loop &loop, Random &random) {
  LoopHints hints(loop, random);
  if (random.oneIn(2)) {
    hints.addForVectoriser();
  } else if (random.oneIn(3)) {
    hints.addForUnroller();
  }
  hints.attach();
}

} // namespace

void askForVectors(llvm::Loop &loop, Random &random) {
  LoopHints hints(loop, random);
  hints.addForVectoriser();
  hints.attach();
}

void hintLoops(llvm::Function &function, Random &random) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::Loop *loop : loops.getLoopsInPreorder()) {
    if (loop->getLoopID() == nullptr) {
      hintLoop(*loop, random);
    }
  }
}

bool edits::redrawLoopHints(Draft &draft) {
  const llvm::DominatorTree dominators(draft.function());
  const llvm::LoopInfo loops(dominators);
  if (loops.empty()) {
    return false;
  }
  Random &random = draft.random();
  llvm::Loop &loop = *random.pick(loops.getLoopsInPreorder());
  (loop.isInnermost() && random.oneIn(2) ? askForVectors : hintLoop)(loop, random);
  return true;
}

} // namespace lockstep::generators
