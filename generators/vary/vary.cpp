#include "generators/vary/vary.h"

#include "backend/ir/body.h"

#include <llvm/ADT/STLExtras.h>

#include <span>
#include <vector>

namespace lockstep::generators {
namespace {

/// Each new function costs a compiler as much as thirty instructions, so most cases have none.
constexpr uint32_t kOutliningChance = 20;
constexpr uint32_t kRareOutliningChance = 5;
constexpr uint32_t kUntakenPathChance = 15;
constexpr uint32_t kTwinChance = 30;
constexpr uint32_t kFreezingChance = 15;
constexpr uint32_t kMostTwins = 16;
/// A larger case gets more rounds of changes.
constexpr uint32_t kInstructionsPerRound = 200;

void changeSome(oracle::Case &subject, std::span<const FunctionId> functions,
                uint32_t outliningChance, Random &random) {
  for (uint32_t count = random.percent(kUntakenPathChance) ? random.between(1, 4) : 0; count > 0;
       --count) {
    addUntakenPath(subject, random.pick(functions), random);
  }
  for (uint32_t count = random.percent(kTwinChance) ? random.between(1, kMostTwins) : 0; count > 0;
       --count) {
    addTwins(subject, random.pick(functions), random);
  }
  for (uint32_t count = random.percent(outliningChance) ? random.between(1, 3) : 0; count > 0;
       --count) {
    outlineInstructions(subject.module, random.pick(functions), random);
  }
  if (random.percent(kFreezingChance)) {
    freezeOperands(subject.module, random.pick(functions), random);
  }
}

} // namespace

void vary(oracle::Case &subject, Random &random, Outlining outlining) {
  if (subject.calls.empty() || subject.calls.front().race != 0) {
    return;
  }
  // Those for another engine may call nothing but each other.
  std::vector<FunctionId> functions;
  for (const FunctionId function : ir::functionsOf(subject.module)) {
    if (subject.module.isDefined(function) && !llvm::is_contained(subject.callees, function)) {
      functions.push_back(function);
    }
  }
  const uint32_t rounds = 1 + ir::instructionCount(subject.module) / kInstructionsPerRound;
  for (uint32_t round = 0; round < rounds; ++round) {
    changeSome(subject, functions,
               outlining == Outlining::Rare ? kRareOutliningChance : kOutliningChance, random);
  }
}

} // namespace lockstep::generators
