#include "generators/promise/decorator.h"

#include "generators/llvm_mutate/edits.h"
#include "generators/llvm_mutate/loop_hints.h"
#include "generators/values/number_pool.h"

#include <llvm/IR/Operator.h>

#include <array>

namespace lockstep::generators {
namespace {

constexpr std::array kDensities = {0U, 10U, 40U, 100U};

} // namespace

Decorator::Decorator(llvm::Function &function, std::span<const Sighting> sightings, uint64_t seed,
                     uint32_t boldness)
    : function_(function), context_(function.getContext()), random_(seed), boldness_(boldness) {
  for (const auto [value, sighting] : llvm::zip_equal(valuesOf(function), sightings)) {
    sightings_[value] = sighting;
    if (auto *instruction = llvm::dyn_cast<llvm::Instruction>(value)) {
      instructions_.push_back(instruction);
    }
  }
}

Sighting Decorator::seen(const llvm::Value *value) const {
  const auto *constant = llvm::dyn_cast<llvm::Constant>(value);
  if (constant == nullptr || !isNumeric(value->getType())) {
    return sightings_.lookup(value);
  }
  Sighting sighting;
  for (const llvm::Constant *lane : lanesOf(const_cast<llvm::Constant *>(constant))) {
    const std::optional<llvm::APInt> pattern = patternOf(lane);
    const oracle::Lane known{.bits = pattern ? lowBitsOf(*pattern) : 0, .poison = !pattern};
    sighting.add(*value->getType(), {&known, 1});
  }
  return sighting;
}

void Decorator::decorate(llvm::Instruction &instruction, const Chances &chances,
                         llvm::FastMathFlags licences) {
  auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call != nullptr && call->isMustTailCall()) {
    return;
  }
  if (call != nullptr && random_.percent(chances.attributes)) {
    promiseAtCall(*call);
  }
  auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  if (load != nullptr && random_.percent(chances.metadata)) {
    promiseAtLoad(*load);
  }
  if (llvm::isa<llvm::FPMathOperator>(instruction) &&
      (licences.any() || random_.percent(chances.flags))) {
    addMathFlags(instruction, licences);
  } else if (random_.percent(chances.flags)) {
    addIntegerFlags(instruction);
  }
  if (random_.percent(chances.bets)) {
    edits::addSomeFlag(instruction, random_);
  }
  const bool hasResult = !instruction.getType()->isVoidTy() && !instruction.isTerminator();
  if (hasResult && random_.percent(chances.assumptions) &&
      instruction.getInsertionPointAfterDef()) {
    assumeSomething(instruction, *instruction.getInsertionPointAfterDef());
  }
}

void Decorator::run() {
  const Chances chances{.attributes = random_.pick(kDensities),
                        .metadata = random_.pick(kDensities),
                        .flags = random_.pick(kDensities),
                        // Each assumption is a use, and so switches folds off.
                        .assumptions = random_.pick(kDensities) / 8,
                        .bets = boldness_ == kMostBoldness ? random_.pick(kDensities) / 4 : 0};
  const llvm::FastMathFlags licences = guessLicences();
  for (llvm::Argument &argument : function_.args()) {
    if (!argument.hasPassPointeeByValueCopyAttr() && random_.percent(chances.attributes)) {
      function_.addParamAttrs(argument.getArgNo(),
                              drawAttributes(argument.getType(), seen(&argument)));
    }
    if (random_.percent(2 * chances.assumptions)) {
      assumeSomething(argument, function_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    }
  }
  if (random_.percent(chances.attributes)) {
    promiseResult();
  }
  for (llvm::Instruction *instruction : instructions_) {
    decorate(*instruction, chances, licences);
  }
  guessPointerUses();
  guessFunctionTraits();
  if (guesses(4)) {
    tagTypes();
  }
  if (guesses(8)) {
    tagScopes();
  }
  hintLoops(function_, random_);
  hintFunction();
  if (random_.oneIn(3)) {
    hintProfile();
  }
}

} // namespace lockstep::generators
