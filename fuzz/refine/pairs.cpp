#include "fuzz/refine/pairs.h"

#include "backend/ir/try.h"
#include "fuzz/store/files.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/llvm_cut.h"
#include "oracle/formats/load_case.h"
#include "oracle/system/spelled.h"

#include <fmt/format.h>

namespace lockstep::fuzz {
namespace {

using oracle::Case;

constexpr llvm::StringLiteral kSourcePrefix = "src";
constexpr llvm::StringLiteral kTargetPrefix = "tgt";

Result<Case> loadLlvm(const std::string &path) {
  Result<Case> subject = oracle::loadCase(path, {}, oracle::Calls::Optional);
  if (!subject) {
    return fail(describeAt(path, subject.error()));
  }
  if (!subject->llvm) {
    return fail(path + ": refine takes LLVM modules: the name must end in .ll or .bc");
  }
  return subject;
}

Result<Case> caseFrom(const llvm::Module &module) {
  return oracle::caseOf(LOCKSTEP_TRY(oracle::LlvmSource::of(module)));
}

const llvm::Function *definitionOf(const Case &file, llvm::StringRef name) {
  const llvm::Function *function = file.llvm->module().getFunction(name);
  return function != nullptr && !function->isDeclaration() ? function : nullptr;
}

Result<RewritePair> pairInOneFile(const llvm::Function &source, const llvm::Function &target) {
  RewritePair pair{.name = source.getName().str()};
  const std::string targetName = target.getName().str();
  pair.sourceTitle = "@" + pair.name;
  pair.targetTitle = "@" + targetName;
  // Both sides hold both, so that they have the same globals and declarations.
  const auto module = oracle::copyReachable(
      std::to_array<oracle::NamedSymbol>({{&source, pair.name}, {&target, targetName}}));
  pair.source = LOCKSTEP_TRY(caseFrom(*module));
  llvm::Function *old = module->getFunction(pair.name);
  module->getFunction(targetName)->takeName(old);
  old->setName(targetName);
  pair.target = LOCKSTEP_TRY(caseFrom(*module));
  return pair;
}

/// With the globals that `other` reaches in its own file too: one that only the other side writes
/// is still a part of the outcome.
Result<Case> cutLike(const llvm::Function &function, const llvm::Function &other) {
  std::vector<oracle::NamedSymbol> roots = {{&other, other.getName().str()}};
  const std::unique_ptr<llvm::Module> reached = oracle::copyReachable(roots);
  roots.front().symbol = &function;
  for (const llvm::GlobalVariable &variable : reached->globals()) {
    if (const auto *own = function.getParent()->getNamedGlobal(variable.getName())) {
      roots.push_back({own, variable.getName().str()});
    }
  }
  return caseFrom(*oracle::copyReachable(roots));
}

Result<RewritePair> pairInTwoFiles(const llvm::Function &source, const llvm::Function &target,
                                   std::span<const std::string> paths) {
  const std::string name = source.getName().str();
  return RewritePair{
      name, LOCKSTEP_TRY(cutLike(source, target)), LOCKSTEP_TRY(cutLike(target, source)),
      fmt::format("@{} of {}", name, paths.front()), fmt::format("@{} of {}", name, paths.back())};
}

Result<void> checkSignatures(const RewritePair &pair) {
  const auto typeIn = [&](const Case &side) {
    return oracle::spelled(*side.llvm->module().getFunction(pair.name)->getFunctionType());
  };
  if (typeIn(pair.source) != typeIn(pair.target)) {
    return fail(fmt::format("{} has the type {}, but {} has {}", pair.sourceTitle,
                            typeIn(pair.source), pair.targetTitle, typeIn(pair.target)));
  }
  return {};
}

} // namespace

Result<std::vector<RewritePair>> readPairs(std::span<const std::string> paths,
                                           std::vector<std::string> &lacking) {
  const bool isOneFile = paths.size() == 1;
  const Case first = LOCKSTEP_TRY(loadLlvm(paths.front()));
  const Case second = isOneFile ? first : LOCKSTEP_TRY(loadLlvm(paths.back()));
  std::vector<RewritePair> pairs;
  for (const llvm::Function &source : first.llvm->module()) {
    llvm::StringRef name = source.getName();
    if (source.isDeclaration() || (isOneFile && !name.consume_front(kSourcePrefix))) {
      continue;
    }
    const llvm::Function *target =
        definitionOf(second, isOneFile ? (kTargetPrefix + name).str() : name.str());
    if (target == nullptr) {
      lacking.push_back(source.getName().str());
      continue;
    }
    pairs.push_back(LOCKSTEP_TRY(isOneFile ? pairInOneFile(source, *target)
                                           : pairInTwoFiles(source, *target, paths)));
    LOCKSTEP_TRY(checkSignatures(pairs.back()));
  }
  if (pairs.empty()) {
    return fail(isOneFile
                    ? paths.front() + ": it must define @src and @tgt, or be given a second file"
                    : fmt::format("{} and {} define no function of the same name", paths.front(),
                                  paths.back()));
  }
  return pairs;
}

} // namespace lockstep::fuzz
