#include "fuzz/reduce/reducer.h"

#include "fuzz/reduce/crash_message.h"
#include "fuzz/reduce/llvm_reductions.h"
#include "fuzz/reduce/patience.h"
#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"

#include <array>
#include <utility>

namespace lockstep::fuzz {
namespace {

enum class Stage : uint8_t {
  Opening,   ///< once, first
  Structure, ///< until nothing more goes
  Form,      ///< on what is left, after which more may go
  Numbers,   ///< once, last
};

struct Reduction {
  Stage stage;
  void (*run)(Search &search);
};

constexpr auto kReductions = std::to_array<Reduction>({
    {Stage::Opening, keepFailingCall},
    {Stage::Opening, sweepUnused},
    {Stage::Opening, removeCalls},
    {Stage::Opening, isolateComputations},
    {Stage::Structure, sweepUnused},
    {Stage::Structure, removeCalls},
    {Stage::Structure, removeUnusedSymbols},
    {Stage::Structure, callInnerFunctions},
    {Stage::Structure, foldBranches},
    {Stage::Structure, cutRunShort},
    {Stage::Structure, removeEffects},
    {Stage::Structure, replaceByArguments},
    {Stage::Structure, returnEarly},
    {Stage::Structure, mergeBlocks},
    {Stage::Structure, inlineCalls},
    {Stage::Structure, replaceByOperands},
    {Stage::Structure, replaceByConstants},
    {Stage::Structure, removeEdges},
    {Stage::Structure, returnInsteadOfJumping},
    {Stage::Structure, removeExtraOperands},
    {Stage::Structure, returnArgument},
    {Stage::Structure, removeParameters},
    {Stage::Form, removeFlags},
    {Stage::Form, removeAttributes},
    {Stage::Form, dropOverflowResults},
    {Stage::Form, makeConstantsArguments},
    {Stage::Form, produceByTruncating},
    {Stage::Form, consumeByExtending},
    {Stage::Form, removeLanes},
    {Stage::Form, narrowTypes},
    {Stage::Numbers, shrinkGlobals},
    {Stage::Numbers, shrinkConstants},
    {Stage::Numbers, shrinkInputs},
});

constexpr auto kLlvmReductions = std::to_array<Reduction>({
    {Stage::Opening, llvm_reductions::cutOutCalled},
    {Stage::Structure, sweepUnused},
    {Stage::Structure, removeCalls},
    {Stage::Structure, llvm_reductions::removeUnusedFunctions},
    {Stage::Structure, llvm_reductions::callInnerFunctions},
    {Stage::Structure, llvm_reductions::foldBranches},
    {Stage::Structure, llvm_reductions::removeUnusedInstructions},
    {Stage::Structure, llvm_reductions::replaceByArguments},
    {Stage::Structure, llvm_reductions::returnEarly},
    {Stage::Structure, llvm_reductions::mergeBlocks},
    {Stage::Structure, llvm_reductions::promoteSlots},
    {Stage::Structure, llvm_reductions::inlineCalls},
    {Stage::Structure, llvm_reductions::replaceByOperands},
    {Stage::Structure, llvm_reductions::replaceByConstants},
    {Stage::Structure, llvm_reductions::removeEdges},
    {Stage::Structure, llvm_reductions::removeParameters},
    {Stage::Form, llvm_reductions::removeMetadata},
    {Stage::Form, llvm_reductions::removeAttributes},
    {Stage::Form, llvm_reductions::removeFlags},
    {Stage::Form, llvm_reductions::simplifySymbols},
    {Stage::Form, removeLanes},
    {Stage::Form, narrowTypes},
    {Stage::Numbers, llvm_reductions::shrinkGlobals},
    {Stage::Numbers, llvm_reductions::shrinkConstants},
    {Stage::Numbers, shrinkInputs},
});

/// Returns whether the case got simpler.
bool runStage(Search &search, Stage stage) {
  const Cost before = search.cost();
  using Reductions = std::span<const Reduction>;
  for (const Reduction &reduction :
       search.best().llvm ? Reductions(kLlvmReductions) : kReductions) {
    if (reduction.stage == stage && !search.exhausted()) {
      reduction.run(search);
    }
  }
  if (stage != Stage::Numbers) {
    removeDrawnFlags(search);
  }
  return search.cost() < before;
}

Reduced runStages(Search search) {
  runStage(search, Stage::Opening);
  while (runStage(search, Stage::Structure) || search.refine() || runStage(search, Stage::Form) ||
         search.refine()) {
  }
  runStage(search, Stage::Numbers);
  return std::move(search).finish();
}

/// A hang is reduced with a short limit, so the result may be merely slow. Then it is done again
/// with more patience.
Reduced reduceHang(Reduced start, uint64_t steps, oracle::Prober &prober,
                   const ReduceOptions &options) {
  for (const double patience : {1.0, 8.0}) {
    Reduced result = runStages(Search(start, steps, prober, options, patience));
    const oracle::Probe probe = prober.probe(result.subject, start.disagreement.engine, {});
    start.probes = ++result.probes;
    if (probe.status == oracle::Probe::Status::Failed &&
        failsAlike(probe.disagreement, start.disagreement)) {
      result.disagreement = probe.disagreement;
      return result;
    }
  }
  start.finished = false;
  return start;
}

void stateOutcomes(oracle::Case &subject) {
  if (auto answers = oracle::answer(subject)) {
    for (size_t index = 0; index < subject.calls.size(); ++index) {
      if (subject.calls[index].race == 0) {
        subject.calls[index].stated = std::move(answers->expectations[index]);
      }
    }
  }
}

} // namespace

Reduced reduce(oracle::Case subject, const oracle::Disagreement &disagreement,
               oracle::Prober &prober, const ReduceOptions &options) {
  const auto answers = oracle::answer(subject);
  if (answers && std::ranges::all_of(answers->races, &oracle::RaceAnswer::onlyRightOnes) &&
      disagreement.kind != oracle::FindingKind::WrongExpectation) {
    subject.claims.clear();
  }
  // What a case states itself would not be true of a smaller one.
  if (!answers || !subject.claims.empty() ||
      disagreement.kind == oracle::FindingKind::WrongExpectation) {
    return {std::move(subject), disagreement};
  }
  Reduced start{std::move(subject), disagreement};
  Reduced result = isHang(disagreement.kind)
                       ? reduceHang(std::move(start), answers->steps, prober, options)
                       : runStages(Search(std::move(start), answers->steps, prober, options, 1));
  stateOutcomes(result.subject);
  return result;
}

} // namespace lockstep::fuzz
