#pragma once

#include "oracle/engines/llvm/llvm_options.h"

#include <lockstep/result.h>

#include <memory>
#include <string_view>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace lockstep::oracle {

/// Spells out `cpu=host`. Refuses a CPU or feature that LLVM does not know or the host lacks: such
/// code need not trap, as `lzcnt` runs as `bsr`.
Result<LlvmOptions> resolveCpu(LlvmOptions options);

/// A target machine and its passes, set up once for any number of modules.
class LlvmCodeGenerator {
public:
  /// The options come from `resolveCpu`.
  explicit LlvmCodeGenerator(const LlvmOptions &options);
  LlvmCodeGenerator(const LlvmCodeGenerator &) = delete;
  LlvmCodeGenerator(LlvmCodeGenerator &&) = delete;
  LlvmCodeGenerator &operator=(const LlvmCodeGenerator &) = delete;
  LlvmCodeGenerator &operator=(LlvmCodeGenerator &&) = delete;
  ~LlvmCodeGenerator();

  llvm::TargetMachine &machine();
  /// Gives a module the triple and data layout.
  void prepare(llvm::Module &module);
  /// An ELF object, valid until the next call.
  std::string_view compile(llvm::Module &module);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace lockstep::oracle
