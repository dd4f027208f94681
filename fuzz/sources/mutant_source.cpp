#include "fuzz/sources/mutant_source.h"

#include "generators/front_ends.h"
#include "generators/mutate/inputs.h"
#include "generators/mutate/mutate.h"
#include "oracle/formats/load_case.h"

namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr size_t kFilesKept = 32;

Result<oracle::Case> loadSeed(const fs::path &path) {
  return oracle::loadCase(path, generators::kFrontEnds, oracle::Calls::Optional);
}

/// Of a case in the backend's IR.
oracle::SourcedCase mutateOwn(const fs::path &parentPath, const fs::path &donorPath,
                              generators::Random &random) {
  oracle::SourcedCase made{.maker = std::string(kMutation)};
  Result<oracle::Case> parent = loadSeed(parentPath);
  const Result<oracle::Case> donor =
      loadSeed(oracle::isLlvmFile(donorPath) ? parentPath : donorPath);
  if (!parent || parent->llvm || !donor) {
    return made;
  }
  if (parent->calls.empty()) {
    generators::addInputs(*parent, random);
  }
  if (std::optional<oracle::Case> mutant = generators::mutate(*parent, random, &donor->module)) {
    generators::addInputs(*mutant, random);
    made.answers = oracle::answerDefinedCalls(*mutant, generators::kMutantLimits);
    made.subject = *std::move(mutant);
    made.tally.mutants = 1;
  }
  return made;
}

} // namespace

std::shared_ptr<LlvmSeeds> FileMutator::llvmSeedsOf(const fs::path &path) const {
  if (!oracle::isLlvmFile(path)) {
    return nullptr;
  }
  if (!seeds_.contains(path)) {
    if (seeds_.size() == kFilesKept) {
      seeds_.clear();
    }
    Result<oracle::Case> whole = loadSeed(path);
    seeds_[path] = whole ? std::make_shared<LlvmSeeds>(*std::move(whole)) : nullptr;
  }
  const std::shared_ptr<LlvmSeeds> &seeds = seeds_.at(path);
  return seeds && !seeds->functions.empty() ? seeds : nullptr;
}

Result<oracle::SourcedCase> FileMutator::mutate(const fs::path &parent, const fs::path &donor,
                                                generators::Random &random) const {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<LlvmSeeds> seeds = llvmSeedsOf(parent);
  if (!seeds) {
    return mutateOwn(parent, donor, random);
  }
  // The tests of one file are about the same folds, and so fit together best.
  const std::shared_ptr<LlvmSeeds> others = random.oneIn(3) ? llvmSeedsOf(donor) : nullptr;
  return makeLlvmMutants(*seeds, others ? *others : *seeds, sieve_, random);
}

Result<oracle::SourcedCase> MutantSource::make(uint64_t position,
                                               std::string_view /*steering*/) const {
  generators::Random random(seed_, shard_.indexAt(position));
  const fs::path parent = random.pick(corpus_);
  return mutator_->mutate(parent, random.pick(corpus_), random);
}

} // namespace lockstep::fuzz
