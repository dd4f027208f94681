#pragma once

#include "generators/generator.h"
#include "oracle/worker/case_source.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

/// Every `count`th case, from the `first`th on. Both count from 0.
struct Shard {
  uint64_t first = 0;
  uint64_t count = 1;

  uint64_t indexAt(uint64_t position) const { return first + position * count; }
  uint64_t shareOf(uint64_t total) const { return total / count + (first < total % count ? 1 : 0); }
};

/// What suits an engine.
struct Limitations {
  generators::Profile cannot;
  /// One such op makes it leave the whole function to another code generator.
  generators::Profile handsOn;
};

/// Cases that keep away from the same.
struct Audience {
  generators::Profile cannot;
  /// The generators that cannot do without some of that, by name.
  std::vector<std::string_view> unfit;

  /// Those that fit, or all if none does.
  std::vector<const generators::Generator *>
  fitting(std::span<const generators::Generator *const> choices) const;
};

class GeneratedSource final : public oracle::CaseSource {
public:
  /// `programs` is for all the shards together.
  GeneratedSource(std::vector<const generators::Generator *> choices, uint64_t seed, Shard shard,
                  std::optional<uint64_t> programs)
      : choices_(std::move(choices)), seed_(seed), shard_(shard), programs_(programs) {}

  /// Takes those of each engine. All that differ get an equal share of the cases, so that an engine
  /// that can do little takes nothing away from what the others are tried on.
  void suit(std::span<const Limitations> engines);
  /// Lets some cases be LLVM modules, as some engine reads them as they are written.
  void admitLlvmModules(generators::LlvmAudience audience) { llvmAudience_ = std::move(audience); }
  bool admitsLlvm() const { return llvmAudience_.has_value(); }
  /// Gives some mutants promises, if LLVM modules are admitted.
  void decorate(oracle::SourcedCase &mutant, generators::Random &random) const;

  std::optional<uint64_t> size() const override;
  std::string nameOf(uint64_t position) const override;
  Result<oracle::SourcedCase> make(uint64_t position, std::string_view steering) const override;

  /// Like `make`, but with other generators or weights.
  Result<oracle::SourcedCase> makeFrom(std::span<const generators::Generator *const> choices,
                                       uint64_t position, std::string_view steering) const;
  /// What the case at that position keeps away from.
  Result<generators::Profile> profileAt(uint64_t position, std::string_view steering) const;
  std::span<const generators::Generator *const> choices() const { return choices_; }

private:
  /// For engines with the same limitations.
  struct Audiences {
    /// Has no op that they hand on.
    Audience direct;
    Audience whole;
  };

  Audience audienceAvoiding(const generators::Profile &avoided) const;
  const Audience &audienceOf(uint64_t index) const;

  std::vector<const generators::Generator *> choices_;
  uint64_t seed_;
  Shard shard_;
  std::optional<uint64_t> programs_;
  std::vector<Audiences> audiences_{1};
  std::optional<generators::LlvmAudience> llvmAudience_;
};

/// The cases of one source, which must run out, and then those of another.
class ChainedSource final : public oracle::CaseSource {
public:
  ChainedSource(const CaseSource &head, const CaseSource &tail)
      : head_(&head), tail_(&tail), headSize_(head.size().value()) {}

  std::optional<uint64_t> size() const override;
  std::string nameOf(uint64_t position) const override;
  Result<oracle::SourcedCase> make(uint64_t position, std::string_view steering) const override;

private:
  const CaseSource *head_;
  const CaseSource *tail_;
  uint64_t headSize_;
};

} // namespace lockstep::fuzz
