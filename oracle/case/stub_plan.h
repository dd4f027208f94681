#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/FloatingPointMode.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace lockstep::oracle {

/// What a stub does to the memory behind one pointer.
struct StubAccess {
  uint32_t readSize = 0;
  uint32_t writeSize = 0;
  /// Whether the bytes may hold addresses, which must not feed a result.
  bool holdsPointers = false;
  /// Whether the callee may know the address itself.
  bool showsAddress = false;
  /// Whether later stubs may reach the object, as it outlives them all.
  bool escapes = false;
};

/// What the declaration and all its call sites promise of the result.
struct StubResult {
  std::optional<unsigned> returnedArgument;
  std::optional<llvm::ConstantRange> range;
  llvm::FPClassTest excluded = llvm::fcNone;
  llvm::Align alignment;
  uint64_t dereferenceable = 0;
  bool noAlias = false;
};

/// All that a stub may do, given what a compiler may assume at any of its calls.
struct StubPlan {
  /// Whether calls are part of the outcome: no compiler may drop, merge or reorder them.
  bool isRecorded = false;
  /// Whether it may keep state of its own.
  bool hasState = false;
  /// Whether it may reach what an earlier call let escape.
  bool reachesEscaped = false;
  /// One for each parameter.
  std::vector<StubAccess> arguments;
  std::vector<std::pair<const llvm::GlobalVariable *, StubAccess>> globals;
  StubResult result;
  /// Any function that calls it. Its CPU features decide how vectors are passed.
  const llvm::Function *caller = nullptr;
};

/// Decides from a module what its stubs can do without making its calls undefined.
class StubPlanner {
public:
  explicit StubPlanner(const llvm::Module &module);

  StubPlan plan(const llvm::Function &declaration) const;
  /// Whether the module uses it, or has an indirect call that could reach it.
  bool isWanted(const llvm::Function &declaration) const {
    return !declaration.use_empty() || !sitesOf(declaration).empty();
  }

private:
  using Sites = std::vector<const llvm::CallBase *>;

  void survey(const llvm::Instruction &instruction);
  /// The calls that may reach the function.
  Sites sitesOf(const llvm::Function &function) const;
  llvm::MemoryEffects effectsAllowed(const llvm::Function &declaration) const;
  bool holdsPointers(const llvm::Value &object) const;
  StubAccess accessAt(const llvm::CallBase &site, unsigned index) const;
  StubAccess accessThrough(const llvm::Argument &parameter, const Sites &sites) const;
  void planGlobals(llvm::ModRefInfo allowed, StubPlan &plan) const;

  const llvm::Module &module_;
  Sites indirectCalls_;
  /// The objects that the module loads pointers from, stores them to, or copies.
  llvm::DenseSet<const llvm::Value *> pointerHolders_;
  /// Whether the module promises of some memory that it does not change.
  bool hasInvariants_ = false;
  bool hasEscapes_ = false;
};

} // namespace lockstep::oracle
