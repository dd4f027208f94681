#include "fuzz/guided/errands.h"

#include "fuzz/guided/expressions.h"
#include "fuzz/sources/llvm_mutants.h"
#include "fuzz/triage/llvm_shape.h"
#include "generators/edit/compact.h"
#include "generators/front_ends.h"
#include "generators/mutate/inputs.h"
#include "generators/mutate/mutate.h"
#include "generators/mutate/neighbours.h"
#include "generators/mutate/packing.h"
#include "generators/promise/promises.h"
#include "oracle/case/case_file.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/llvm_source.h"
#include "oracle/formats/load_case.h"

#include <llvm/IR/Module.h>

#include <algorithm>

namespace lockstep::fuzz {
namespace {

constexpr uint32_t kRedrawOdds = 5;
constexpr uint32_t kLiftingOdds = 8;
constexpr uint32_t kWalkingOdds = 6;
constexpr uint32_t kKeptCallsPerFunction = 3;
/// About a generated case's, so that a large parent has few neighbours and a small one many.
constexpr uint32_t kErrandInstructions = 500;
/// So many times as many neighbours are made if they are packed.
constexpr uint32_t kPackingGain = 4;

std::optional<oracle::Case> loadKept(const KeptCase &kept) {
  Result<oracle::Case> subject = kept.text.empty()
                                     ? oracle::loadCase(kept.path, generators::kFrontEnds)
                                     : oracle::parseCase(kept.text);
  return subject && !subject->calls.empty() ? std::optional(std::move(*subject)) : std::nullopt;
}

std::optional<oracle::SourcedCase> withAnswers(oracle::Case subject) {
  const size_t called = generators::calledFunctions(subject).size();
  oracle::Answers answers = oracle::answerDefinedCalls(subject, generators::kMutantLimits);
  // A function that is never run would be compiled for nothing.
  if (!subject.llvm && generators::calledFunctions(subject).size() < called) {
    generators::compact(subject, generators::usedSymbols(subject));
    answers = oracle::answerDefinedCalls(subject, generators::kMutantLimits);
  }
  return oracle::SourcedCase{.subject = std::move(subject), .answers = std::move(answers)};
}

std::optional<oracle::SourcedCase> varyOwnKind(const oracle::Case &parent, const Errand &errand,
                                               const oracle::Profile &avoided,
                                               generators::Random &random) {
  const bool isStraight = generators::canBePacked(parent.module, parent.calls.front().function);
  // Packed neighbours are the cheapest way to try many, but it is not known which of them still
  // reach the blocks, and so none is varied in turn.
  const bool packs = isStraight && errand.functions > 1 && !random.oneIn(kWalkingOdds);
  const uint32_t count = std::clamp(kErrandInstructions / oracle::instructionCount(parent), 1U,
                                    errand.functions * (packs ? kPackingGain : 1));
  const std::optional<oracle::Case> donor = loadKept(errand.donor);
  oracle::Case varied = generators::neighboursOf(
      parent, {donor && !donor->llvm ? donor->module : parent.module, avoided, count, packs},
      random);
  if (varied.calls.empty()) {
    return std::nullopt;
  }
  generators::addInputs(varied, random);
  if (packs) {
    oracle::answerDefinedCalls(varied, generators::kMutantLimits);
    generators::packFunctions(varied);
  }
  return withAnswers(std::move(varied));
}

/// LLVM's IR has promises, types and poison inputs that `.lir` lacks, and mutators for them.
void liftNowAndThen(oracle::Case &parent, generators::Random &random) {
  if (!parent.llvm && generators::canLift(parent) && random.oneIn(kLiftingOdds)) {
    if (Result<oracle::Case> lifted = generators::liftToLlvm(parent)) {
      lifted->drawn = parent.drawn;
      parent = *std::move(lifted);
    }
  }
}

std::optional<oracle::SourcedCase> varyLlvmKind(const oracle::Case &parent, const Errand &errand,

                                                generators::Random &random) {
  const std::optional<oracle::Case> donor = loadKept(errand.donor);
  LlvmSeeds seeds(parent);
  // A sieve is worth its cost only for hundreds of mutants, and other leads are waiting.
  Sieve idle;
  Result<oracle::SourcedCase> made =
      makeLlvmMutants(seeds, LlvmSeeds(donor && donor->llvm ? *donor : parent), idle, random);
  return made ? std::optional(std::move(*made)) : std::nullopt;
}

std::optional<oracle::SourcedCase> makeFrom(const oracle::Case &parent, const Errand &errand,
                                            const oracle::Profile &avoided,

                                            generators::Random &random) {
  if (errand.kind == Errand::Kind::Replay) {
    return withAnswers(parent);
  }
  if (std::ranges::any_of(parent.calls, &oracle::Call::race)) {
    return std::nullopt;
  }
  if (errand.kind == Errand::Kind::Expressions) {
    return withAnswers(expressionsOf(parent, errand.functions, random));
  }
  if (avoided.lacks(oracle::Ability::WiderIr) && needsWiderIr(parent)) {
    return std::nullopt;
  }
  if (parent.llvm) {
    return varyLlvmKind(parent, errand, random);
  }
  if (errand.kind == Errand::Kind::Pieces) {
    if (oracle::Case pieces = generators::piecesOf(parent, errand.functions, random);
        !pieces.calls.empty()) {
      return withAnswers(std::move(pieces));
    }
  }
  return varyOwnKind(parent, errand, avoided, random);
}

} // namespace

std::optional<oracle::SourcedCase> runErrand(const Errand &errand, const oracle::Profile &avoided,
                                             bool admitsLlvm, generators::Random &random) {
  std::optional<oracle::Case> parent = loadKept(errand.parent);
  // Those mutators know no profile.
  if (parent && errand.kind == Errand::Kind::Neighbours && admitsLlvm && avoided.isEmpty()) {
    liftNowAndThen(*parent, random);
  }
  std::optional<oracle::SourcedCase> made =
      parent ? makeFrom(*parent, errand, avoided, random) : std::nullopt;
  if (!made || made->subject.calls.empty()) {
    return std::nullopt;
  }
  // Flags are inputs too, and a case without any gets new ones.
  const bool redraws = errand.kind == Errand::Kind::Neighbours && random.oneIn(kRedrawOdds);
  made->subject.drawn = redraws ? std::nullopt : parent->drawn;
  made->note = errand.note;
  made->maker = kEvolution;
  made->pinned = errand.blocks;
  made->isForScouts = errand.isForScouts;
  return made;
}

oracle::Case cutDown(const oracle::Case &subject, FunctionId function) {
  oracle::Case kept = oracle::withoutCalls(subject);
  std::vector<uint32_t> counts(kept.module.functionCount());
  std::ranges::copy_if(
      subject.calls, std::back_inserter(kept.calls), [&](const oracle::Call &call) {
        return call.race != 0 || ++counts[call.function.index] <= kKeptCallsPerFunction;
      });
  // A function that is cut out loses its debug information, which may be what reached the blocks.
  if (!function || (kept.llvm && !kept.llvm->module().debug_compile_units().empty())) {
    return kept;
  }
  return kept.llvm ? oracle::cutOut(kept, function).value_or(kept)
                   : generators::isolate(std::move(kept), function);
}

} // namespace lockstep::fuzz
