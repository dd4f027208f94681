#pragma once

#include "fuzz/sources/sieve.h"
#include "generators/values/random.h"
#include "oracle/worker/case_source.h"

namespace lockstep::fuzz {

/// The maker of cases that are mutants.
inline constexpr std::string_view kMutation = "mutation";

/// The functions of an LLVM case, as parents of mutants.
struct LlvmSeeds {
  oracle::Case whole;
  std::vector<FunctionId> functions;
  /// Those that the sieve keeps, if it has been asked.
  std::optional<std::vector<FunctionId>> changed;

  explicit LlvmSeeds(oracle::Case subject);
};

/// Many mutants of a few of the seeds in one case, since starting a compiler costs as much as
/// hundreds of them. Only those that pass the sieve are kept and get inputs, and they are mutated
/// further. Both sets of seeds must have a function, and no other thread may be using them.
Result<oracle::SourcedCase> makeLlvmMutants(LlvmSeeds &seeds, const LlvmSeeds &donors, Sieve &sieve,
                                            generators::Random &random);

} // namespace lockstep::fuzz
