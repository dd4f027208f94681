#pragma once

#include "generators/values/random.h"

#include <optional>
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::generators {

/// What is known of the engines that will get LLVM modules.
struct LlvmAudience {
  /// LLVM's numbers for the calling conventions of their targets, if any is not the host.
  std::optional<std::vector<unsigned>> conventions;
  bool hasScalableVectors = false;
  /// Whether every engine is one of LLVM's code generators with no optimiser before it.
  bool onlyGeneratesCode = false;
  /// Whether every engine has `interpret`, which sees poison that machine code would hide.
  bool seesPoison = false;
  /// If every engine names its passes: all of those, apart by commas.
  std::optional<std::string> passes;

  bool isForHost() const { return !conventions; }
};

/// Adds one or two kinds of what LLVM IR has and `.lir` lacks. What the module computed is still
/// computed, and new results go to new globals. Some calls may become undefined.
void widen(llvm::Module &module, Random &random, const LlvmAudience &audience = {});

} // namespace lockstep::generators
