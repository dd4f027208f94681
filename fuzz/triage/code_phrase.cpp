#include "fuzz/triage/code_phrase.h"

#include "fuzz/reduce/ordinary.h"
#include "oracle/system/spelled.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace lockstep::fuzz {
namespace {

using llvm::Instruction;
using Instructions = std::vector<const Instruction *>;
using Words = std::vector<std::string>;

constexpr size_t kMostOpsNamed = 4;

/// How much an instruction says of what a case is about. The lowest says most.
enum class Weight : uint8_t { Computes, Carries, Frames };

Weight weightOf(const Instruction &instruction) {
  if (llvm::isa<llvm::ReturnInst, llvm::BranchInst, llvm::PHINode, llvm::AllocaInst,
                llvm::ExtractValueInst, llvm::InsertValueInst, llvm::UnreachableInst>(
          instruction)) {
    return Weight::Frames;
  }
  const bool carries =
      llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::GetElementPtrInst, llvm::TruncInst,
                llvm::ZExtInst, llvm::SExtInst, llvm::BitCastInst>(instruction) ||
      (llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction));
  return carries ? Weight::Carries : Weight::Computes;
}

std::string wordOf(const Instruction &instruction) {
  if (const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    const llvm::Intrinsic::ID id = call->getIntrinsicID();
    const bool isFunnel = id == llvm::Intrinsic::fshl || id == llvm::Intrinsic::fshr;
    return isFunnel && call->getArgOperand(0) == call->getArgOperand(1)
               ? "rotate"
               : llvm::Intrinsic::getBaseName(id).split('.').second.str();
  }
  if (const auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    return "atomicrmw " + llvm::AtomicRMWInst::getOperationName(update->getOperation()).str();
  }
  if (const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    const bool isRecursive = call->getCalledFunction() == call->getFunction();
    return fmt::format("{}{}call", isRecursive ? "recursive " : "",
                       call->isMustTailCall() ? "musttail " : "");
  }
  return instruction.getOpcodeName();
}

std::string listed(const Words &words) {
  return words.size() == 1
             ? words.front()
             : fmt::format("{} and {}", fmt::join(words.begin(), words.end() - 1, ", "),
                           words.back());
}

/// The instructions among these that feed one, directly or through lesser ones.
Instructions sourcesOf(const Instruction &user, const Instructions &among) {
  Instructions sources;
  for (const llvm::Value *operand : user.operand_values()) {
    const auto *source = llvm::dyn_cast<Instruction>(operand);
    while (llvm::isa_and_nonnull<llvm::CastInst, llvm::ExtractValueInst>(source) &&
           !llvm::is_contained(among, source)) {
      source = llvm::dyn_cast<Instruction>(source->getOperand(0));
    }
    if (source != &user && llvm::is_contained(among, source) &&
        !llvm::is_contained(sources, source)) {
      sources.push_back(source);
    }
  }
  return sources;
}

/// Empty unless the last op and what feeds it are all there is.
std::string asExpression(const Instructions &ops) {
  const Instructions sources = sourcesOf(*ops.back(), ops);
  if (sources.size() + 1 != ops.size()) {
    return {};
  }
  Words words;
  llvm::transform(sources, std::back_inserter(words), [](auto *each) { return wordOf(*each); });
  if (words.size() == 2 && words.front() == words.back()) {
    words = {fmt::format("two {}s", words.front())};
  }
  return wordOf(*ops.back()) + (words.empty() ? "" : " of " + listed(words));
}

/// Intrinsics come first, as they are the rarest.
std::string asList(const Instructions &ops) {
  Words words;
  for (const bool takesCalls : {true, false}) {
    for (const Instruction *op : ops) {
      if (llvm::isa<llvm::CallBase>(op) == takesCalls && words.size() < kMostOpsNamed &&
          !llvm::is_contained(words, wordOf(*op))) {
        words.push_back(wordOf(*op));
      }
    }
  }
  return listed(words);
}

/// The first number that an op takes or gives, or empty.
std::string typeOf(const Instructions &ops) {
  for (const Instruction *op : ops) {
    std::vector<const llvm::Value *> values(op->value_op_begin(), op->value_op_end());
    values.push_back(op);
    for (const llvm::Value *value : values) {
      if (const llvm::Type *type = value->getType();
          (type->isIntOrIntVectorTy() && !type->isIntegerTy(1)) || type->isFPOrFPVectorTy()) {
        return oracle::spelled(*type);
      }
    }
  }
  return {};
}

bool hasLoop(const llvm::Function &function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>> edges;
  if (!function.isDeclaration()) {
    llvm::FindFunctionBackedges(function, edges);
  }
  return !edges.empty();
}

Instructions weightiestOf(const llvm::Module &module) {
  Instructions ops;
  for (const llvm::Function &function : module) {
    llvm::append_range(ops, llvm::make_pointer_range(llvm::instructions(function)));
  }
  Weight most = Weight::Frames;
  for (const Instruction *op : ops) {
    most = std::min(most, weightOf(*op));
  }
  std::erase_if(ops, [&](const Instruction *op) { return weightOf(*op) != most; });
  return ops;
}

} // namespace

std::string phraseFor(const llvm::Module &module) {
  const Instructions ops = weightiestOf(module);
  if (ops.empty()) {
    return "a module without code";
  }
  const Words unusual = unusualTypesOf(module);
  const std::string type = unusual.empty() ? typeOf(ops) : unusual.front();
  const bool loops = llvm::any_of(module, hasLoop);
  if (weightOf(*ops.front()) == Weight::Frames && !loops) {
    return "passing " + (type.empty() ? "arguments" : type);
  }
  const auto isFar = [](const llvm::GlobalVariable &global) { return !global.isDSOLocal(); };
  const bool onlyReachesGlobal = ops.size() == 1 && llvm::any_of(module.globals(), isFar) &&
                                 llvm::isa<llvm::LoadInst, llvm::StoreInst>(ops.front());
  if (onlyReachesGlobal && unusual.empty()) {
    return wordOf(*ops.front()) + " of a global that is not dso_local";
  }
  if (const std::string expression = asExpression(ops); !expression.empty() && !loops) {
    return expression + (type.empty() ? "" : " of " + type);
  }
  return (loops ? "a loop with " : "") + asList(ops) + (type.empty() ? "" : " on " + type);
}

} // namespace lockstep::fuzz
