#pragma once

#include "oracle/case/target.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::oracle {

class LlvmHarness;
class LlvmSource;

struct LlvmDialect {
  unsigned release = 0;
  bool typedPointers = false;
  /// What the code must run on.
  const Target *target = &allTargets().front();
};

/// As text that the release reads, with every promise that it knows. The module is left invalid.
Result<std::string> toLlvmText(llvm::Module &module, LlvmDialect dialect);

/// Likewise, of the unfolded translation.
Result<std::string> toLlvmText(const Module &module, LlvmDialect dialect);

/// Likewise, in the user's own words where the release reads those.
Result<std::string> toLlvmText(const LlvmSource &source, LlvmHarness &harness, LlvmDialect dialect);

} // namespace lockstep::oracle
