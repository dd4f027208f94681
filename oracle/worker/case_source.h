#pragma once

#include "oracle/case/case.h"
#include "oracle/judge/check.h"
#include "oracle/worker/census.h"
#include "oracle/worker/source_tally.h"

#include <lockstep/result.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep::oracle {

/// A case that is ready to check. With no call it counts as discarded.
struct SourcedCase {
  Case subject;
  Answers answers;
  /// Anything that the source wants carried out of the worker, into `CheckedCase::note`.
  std::string note;
  /// The generator, or whatever else made it. Empty for a file.
  std::string maker;
  SourceTally tally;
  /// Blocks of a compiler, of which it is to be told for each function whether it reaches them.
  std::vector<uint32_t> pinned;
  /// Whether it goes to the scouts, whoever made it.
  bool isForScouts = false;
};

/// The armed blocks that one function of a case reached, or that the case as a whole did.
struct Reach {
  /// No case had reached these before.
  std::vector<uint32_t> fresh;
  std::vector<uint32_t> seen;
  /// That part, as a case of its own, if any block is fresh or pinned.
  std::string text;
  bool isLlvm = false;
  /// Whether every engine fell back on it, so that the blocks are mostly of another code generator.
  bool fellBack = false;
};

/// Cases numbered from 0. They are made inside workers, so only their numbers travel.
class CaseSource {
public:
  CaseSource() = default;
  CaseSource(const CaseSource &) = delete;
  CaseSource(CaseSource &&) = delete;
  CaseSource &operator=(const CaseSource &) = delete;
  CaseSource &operator=(CaseSource &&) = delete;
  virtual ~CaseSource() = default;

  /// Nothing for a source that never runs out.
  virtual std::optional<uint64_t> size() const = 0;
  /// For messages: a path, or what makes the case again.
  virtual std::string nameOf(uint64_t position) const = 0;
  /// A pure function of its arguments. `steering` is the campaign's present advice, such as a
  /// generator profile.
  virtual Result<SourcedCase> make(uint64_t position, std::string_view steering) const = 0;
};

/// What became of one case of a source.
struct CheckedCase {
  uint64_t position = 0;
  /// Why there is no verdict: bad input, or the death of the source or of the reference.
  std::optional<Error> error;
  bool discarded = false;
  uint32_t instructions = 0;
  /// The engines in order, then the pairs if they were tried.
  Verdict verdict;
  /// The case as `.lir`, if and only if there is a disagreement.
  std::string text;
  std::string note;
  Census census;
  SourceTally tally;
  /// None unless it passed.
  std::vector<Reach> reaches;
  /// Whether the verdict is that of the scouts, and the engines did not get the case.
  bool isOnlyScouted = false;
};

} // namespace lockstep::oracle
