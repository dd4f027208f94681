#pragma once

#include "oracle/case/target.h"
#include "oracle/engine/engine.h"
#include "oracle/engine/engine_spec.h"
#include "oracle/formats/llvm/translate.h"

#include <lockstep/result.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What an LLVM spec asks for, and how `opt` and `llc` spell it. Nothing here needs LLVM itself.
namespace lockstep::oracle {

inline constexpr std::string_view kLlvmOptionsHelp =
    "O0..O3, noopt, passes=NAME|[PIPELINE]|random, vary, isel=dag|fast|global, cpu=, attr=, "
    "folder=none|constant|simplify, nocheck, interpret";

enum class LlvmSelector : uint8_t { Dag, Fast, Global };

struct LlvmOptions {
  unsigned level = 2;
  /// The optimiser's pipeline as the user would give it to `opt`, or empty if it does not run.
  std::string passes = "default<O2>";
  LlvmSelector selector = LlvmSelector::Dag;
  LlvmFolder folder = LlvmFolder::Constant;
  /// Whether what the optimiser makes is verified, as it is by `opt`.
  bool verifies = true;
  /// Whether the reference runs what the optimiser makes, in place of the code generator.
  bool interprets = false;
  std::string triple{kLlvmTriple};
  std::string cpu = "x86-64";
  /// Each with its sign, as in "+avx2".
  std::vector<std::string> features;
  bool isPositionIndependent = true;
  /// Whether it takes the passes, and the other flags, that were drawn for a case.
  bool drawsPasses = false;
  bool varies = false;
  /// Such flags, as in "-unroll-count=4".
  std::vector<std::string> hiddenForOpt;
  std::vector<std::string> hiddenForLlc;

  bool operator==(const LlvmOptions &) const = default;
};

/// Checks spelling only: whether a CPU, feature or pass exists is for the chosen LLVM to say.
Result<LlvmOptions> parseLlvmOptions(std::span<const EngineSpec::Option> options);

/// As a spec spells it: "global".
std::string_view nameOf(LlvmSelector selector);
/// The folder's class in LLVM: "ConstantFolder".
std::string_view classOf(LlvmFolder folder);
/// The folder's name as an optional step.
std::string stepOf(LlvmFolder folder);

/// `options.passes`, adjusted so that the given major release runs it on any valid module.
std::string pipelineFor(const LlvmOptions &options, unsigned release);

/// Flags, without input and output files.
std::vector<std::string> optFlags(const LlvmOptions &options, unsigned release);
std::vector<std::string> llcFlags(const LlvmOptions &options);

/// What is blamed when no optional step is.
std::string codeGeneratorOf(const LlvmOptions &options);
std::optional<Fallback> fallbackOf(const EngineSpec &spec, LlvmOptions options);

/// Empty for a spec that interprets already, or has no optimiser.
std::string interpreterOf(const EngineSpec &spec, const LlvmOptions &options);

/// Specs for the other levels and selectors, the simplest first. Other options are kept.
std::vector<std::string> llvmVariants(const EngineSpec &spec, const LlvmOptions &options);

} // namespace lockstep::oracle
