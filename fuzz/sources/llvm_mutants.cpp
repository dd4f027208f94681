#include "fuzz/sources/llvm_mutants.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "generators/inputs/chosen_inputs.h"
#include "generators/inputs/shapes.h"
#include "generators/llvm_mutate/fingerprint.h"
#include "generators/llvm_mutate/mutate_function.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/llvm_cut.h"

#include <fmt/format.h>

#include <unordered_set>

namespace lockstep::fuzz {
namespace {

using generators::Random;
using Functions = std::vector<llvm::Function *>;

/// In one generation. Without a sieve there are fewer, since an engine that cannot compile one
/// function loses the whole case.
constexpr size_t kSiftedMutants = 192;
constexpr size_t kUnsiftedMutants = 12;
constexpr size_t kMostInstructions = 3000;
constexpr unsigned kGenerations = 2;
constexpr size_t kMostParents = 8;
constexpr size_t kDonors = 4;

bool takesPointers(const LlvmSeeds &seeds, FunctionId function) {
  return generators::holdsPointerParameter(
      oracle::functionAt(seeds.whole.llvm->module(), function));
}

void askSieve(LlvmSeeds &seeds, Sieve &sieve) {
  seeds.changed.emplace();
  for (const std::string &name :
       sieve.changedIn(seeds.whole.llvm->module()).value_or(std::vector<std::string>())) {
    const FunctionId function = seeds.whole.module.findFunction(name);
    if (llvm::is_contained(seeds.functions, function)) {
      seeds.changed->push_back(function);
    }
  }
}

/// Mostly those that the passes change. The others get a turn too: a test that a fold must leave
/// alone is one edit away from a case that it should, and does not.
std::vector<FunctionId> pickParents(const LlvmSeeds &seeds, Random &random) {
  const auto pick = [&] {
    return random.pick(seeds.changed->empty() || random.oneIn(4) ? seeds.functions
                                                                 : *seeds.changed);
  };
  std::vector<FunctionId> parents = {pick()};
  // The functions of a case share their buffers, which suit only one parent.
  for (size_t count = 1; count < kMostParents && !takesPointers(seeds, parents.front()); ++count) {
    if (const FunctionId next = pick(); !takesPointers(seeds, next)) {
      parents.push_back(next);
    }
  }
  return parents;
}

std::unique_ptr<llvm::Module> copyOf(const LlvmSeeds &seeds,
                                     std::span<const FunctionId> functions) {
  std::vector<oracle::NamedSymbol> roots;
  for (const FunctionId function : functions) {
    roots.push_back({&oracle::functionAt(seeds.whole.llvm->module(), function),
                     seeds.whole.module.function(function).name});
  }
  return oracle::copyReachable(roots);
}

std::unique_ptr<llvm::Module> copyOf(const Functions &functions) {
  std::vector<oracle::NamedSymbol> roots;
  for (const llvm::Function *function : functions) {
    roots.push_back({function, function->getName().str()});
  }
  return oracle::copyReachable(roots);
}

class Breeder {
public:
  Breeder(const LlvmSeeds &seeds, Sieve &sieve, Random &random) : sieve_(sieve), random_(random) {
    const std::vector<FunctionId> parents = pickParents(seeds, random);
    nursery_ = copyOf(seeds, parents);
    for (const FunctionId parent : parents) {
      parents_.push_back(nursery_->getFunction(seeds.whole.module.function(parent).name));
    }
  }

  Result<oracle::SourcedCase> breed(const LlvmSeeds &donors) && {
    LOCKSTEP_TRY(takeDonors(donors));
    for (unsigned generation = 0; generation < kGenerations && !parents_.empty(); ++generation) {
      const Functions mutants = addGeneration();
      parents_ = mutants.empty() ? mutants : sift(mutants);
    }
    oracle::SourcedCase made{.maker = std::string(kMutation), .tally = tally_};
    if (kept_.empty()) {
      return made;
    }
    std::vector<std::string> names;
    for (const llvm::Function *mutant : kept_) {
      names.push_back(mutant->getName().str());
    }
    const oracle::Case subject =
        oracle::caseOf(LOCKSTEP_TRY(oracle::LlvmSource::of(*copyOf(kept_))));
    generators::ChosenInputs chosen =
        LOCKSTEP_TRY(generators::chooseInputs(subject, names, generators::kQuickEffort, random_));
    made.subject = std::move(chosen.subject);
    made.answers = std::move(chosen.answers);
    return made;
  }

private:
  Result<void> takeDonors(const LlvmSeeds &donors) {
    std::vector<FunctionId> picked(kDonors);
    std::ranges::generate(picked, [&] { return random_.pick(donors.functions); });
    donorModule_ = LOCKSTEP_TRY(oracle::LlvmSource::of(*copyOf(donors, picked)))
                       ->copyInto(nursery_->getContext());
    for (const FunctionId donor : picked) {
      donors_.push_back(donorModule_->getFunction(donors.whole.module.function(donor).name));
    }
    return {};
  }

  /// Only those that are unlike all before.
  Functions addGeneration() {
    Functions mutants;
    size_t instructions = 0;
    for (size_t left = sieve_.isIdle() ? kUnsiftedMutants : kSiftedMutants;
         left > 0 && instructions < kMostInstructions; --left) {
      llvm::Function *parent =
          random_.pick(!mutants.empty() && random_.oneIn(4) ? mutants : parents_);
      if (llvm::Function *mutant =
              generators::addMutant(*parent, *random_.pick(donors_), random_)) {
        mutant->setName(fmt::format("mutant{}", count_++));
        instructions += mutant->getInstructionCount();
        mutants.push_back(mutant);
      }
    }
    if (!mutants.empty()) {
      const llvm::StringMap<uint64_t> prints = generators::takeFingerprints(*copyOf(mutants));
      std::erase_if(mutants, [&](const llvm::Function *mutant) {
        return !seen_.insert(prints.at(mutant->getName())).second;
      });
    }
    return mutants;
  }

  /// Gives the parents of the next generation.
  Functions sift(Functions mutants) {
    tally_.mutants += mutants.size();
    const std::optional<std::vector<std::string>> changed = sieve_.changedIn(*copyOf(mutants));
    if (!changed) {
      // If an engine has crashed, it will do so again where that is reported.
      llvm::append_range(kept_, mutants);
      return {};
    }
    tally_.sifted += mutants.size();
    std::erase_if(mutants, [&](const llvm::Function *mutant) {
      return !llvm::is_contained(*changed, mutant->getName());
    });
    tally_.changed += mutants.size();
    llvm::append_range(kept_, mutants);
    return mutants;
  }

  Sieve &sieve_;
  Random &random_;
  std::unique_ptr<llvm::Module> nursery_;
  std::unique_ptr<llvm::Module> donorModule_;
  Functions parents_;
  Functions donors_;
  Functions kept_;
  std::unordered_set<uint64_t> seen_;
  uint32_t count_ = 0;
  oracle::SourceTally tally_;
};

} // namespace

LlvmSeeds::LlvmSeeds(oracle::Case subject) : whole(std::move(subject)) {
  for (const FunctionId function : ir::functionsOf(whole.module)) {
    if (whole.module.isDefined(function)) {
      functions.push_back(function);
    }
  }
}

Result<oracle::SourcedCase> makeLlvmMutants(LlvmSeeds &seeds, const LlvmSeeds &donors, Sieve &sieve,
                                            Random &random) {
  if (!seeds.changed) {
    askSieve(seeds, sieve);
  }
  return Breeder(seeds, sieve, random).breed(donors);
}

} // namespace lockstep::fuzz
