#pragma once

#include "generators/promise/sightings.h"
#include "generators/values/random.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/Instructions.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lockstep::generators {

/// Adds promises to one function. Those about values follow from what was seen. The others are
/// guesses, which only running the function again can confirm.
class Decorator {
public:
  /// The more `boldness`, from 0 to `kMostBoldness`, the more guesses.
  Decorator(llvm::Function &function, std::span<const Sighting> sightings, uint64_t seed,
            uint32_t boldness);
  static constexpr uint32_t kMostBoldness = 2;

  void run();

private:
  /// In percent, at each place where such a promise could stand.
  struct Chances {
    uint32_t attributes = 0;
    uint32_t metadata = 0;
    uint32_t flags = 0;
    uint32_t assumptions = 0;
    /// Of a flag with no evidence. It holds in some calls or lanes, and a rewrite must keep its
    /// poison from the others.
    uint32_t bets = 0;
  };

  void decorate(llvm::Instruction &instruction, const Chances &chances,
                llvm::FastMathFlags licences);
  bool guesses(uint32_t rarity) { return random_.below(kMostBoldness * rarity) < boldness_; }
  /// A constant counts as seen.
  Sighting seen(const llvm::Value *value) const;

  // In value_promises.cpp.
  std::optional<llvm::ConstantRange> drawRange(const llvm::Type *type, const Sighting &sighting);
  llvm::AttrBuilder drawAttributes(llvm::Type *type, const Sighting &sighting);
  void promiseResult();
  void promiseAtCall(llvm::CallBase &call);
  void promiseAtLoad(llvm::LoadInst &load);
  void assumeSomething(llvm::Value &value, llvm::BasicBlock::iterator place);

  // In flag_promises.cpp.
  void addWrapFlags(llvm::Instruction &instruction);
  void addIntegerFlags(llvm::Instruction &instruction);
  void addMathFlags(llvm::Instruction &instruction, llvm::FastMathFlags licences);
  llvm::FastMathFlags guessLicences();

  // In memory_promises.cpp.
  void guessPointerUses();
  void guessFunctionTraits();
  void tagTypes();
  void tagScopes();

  // In function_hints.cpp and profile_hints.cpp.
  void hintFunction();
  void hintProfile();

  llvm::Function &function_;
  llvm::LLVMContext &context_;
  Random random_;
  uint32_t boldness_;
  /// The function's own, as they were before any was added.
  std::vector<llvm::Instruction *> instructions_;
  llvm::DenseMap<const llvm::Value *, Sighting> sightings_;
};

} // namespace lockstep::generators
