#pragma once

#include "backend/ir/body.h"
#include "generators/values/candidate.h"
#include "generators/widen/widen.h"
#include "oracle/judge/check.h"

#include <lockstep/result.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::generators {

struct Generator {
  std::string_view name;
  std::string_view summary;
  /// Raised whenever the same seed would give another case.
  uint32_t version = 1;
  /// Its share of a run that names no generator.
  uint32_t weight = 1;
  Candidate (*make)(Random &random, const Profile &profile) = nullptr;
  /// Whether its cases are races, which only some engines can run.
  bool races = false;
  /// Whether it favours no op, so that its cases show the most at the types of LLVM alone.
  bool isEven = false;
  /// Whether the passes that it is for do little unless earlier ones have run, or they are told
  /// that loops end or that pointers differ.
  bool needsHelp = false;
  /// Whether most of its loops could be vectorised.
  bool isForVectoriser = false;
};

std::span<const Generator> allGenerators();
/// Null for an unknown name.
const Generator *findGenerator(std::string_view name);

/// The generator for a case of a run: by weight, and a pure function of its arguments.
const Generator &pickGenerator(std::span<const Generator *const> choices, uint64_t seed,
                               uint64_t index);

/// False if nearly all its cases need something that the profile avoids.
bool canStayInside(const Generator &generator, const Profile &profile);

/// A case with only its defined calls, ready to check. With no call left it counts as discarded.
struct Generated {
  oracle::Case subject;
  oracle::Answers answers;
  bool anchorsHeld = true;
};

/// A pure function of the generator's version and the other arguments, on every machine.
Generated generate(const Generator &generator, uint64_t seed, uint64_t index,
                   const Profile &profile = {});

/// The same case, but that about one in three has become an LLVM module, with promises or with IR
/// that `.lir` lacks. That step also depends on the release of LLVM that is linked.
Generated generateForLlvm(const Generator &generator, uint64_t seed, uint64_t index,
                          const Profile &profile = {}, const LlvmAudience &audience = {});

} // namespace lockstep::generators
