#pragma once

#include "fuzz/sources/llvm_mutants.h"
#include "fuzz/sources/sources.h"

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace lockstep::fuzz {

/// Makes mutants of case files of any kind. Safe to share between threads.
class FileMutator {
public:
  explicit FileMutator(Sieve sieve) : sieve_(std::move(sieve)) {}

  /// A pure function of its arguments. The case has no call if no mutant came of the parent: a file
  /// that cannot be read has been reported when the corpus was run.
  Result<oracle::SourcedCase> mutate(const std::filesystem::path &parent,
                                     const std::filesystem::path &donor,
                                     generators::Random &random) const;

private:
  /// Null unless it is an LLVM file that defines a function.
  std::shared_ptr<LlvmSeeds> llvmSeedsOf(const std::filesystem::path &path) const;

  mutable std::mutex mutex_;
  mutable Sieve sieve_;
  /// The files that were read last.
  mutable std::map<std::filesystem::path, std::shared_ptr<LlvmSeeds>> seeds_;
};

/// Mutants of a corpus, and nothing else.
class MutantSource final : public oracle::CaseSource {
public:
  /// `numbering` gives the size and the names.
  MutantSource(const GeneratedSource &numbering, std::vector<std::filesystem::path> corpus,
               const FileMutator &mutator, uint64_t seed, Shard shard)
      : numbering_(&numbering), corpus_(std::move(corpus)), mutator_(&mutator), seed_(seed),
        shard_(shard) {}

  std::optional<uint64_t> size() const override { return numbering_->size(); }
  std::string nameOf(uint64_t position) const override { return numbering_->nameOf(position); }
  Result<oracle::SourcedCase> make(uint64_t position, std::string_view steering) const override;

private:
  const GeneratedSource *numbering_;
  std::vector<std::filesystem::path> corpus_;
  const FileMutator *mutator_;
  uint64_t seed_;
  Shard shard_;
};

} // namespace lockstep::fuzz
