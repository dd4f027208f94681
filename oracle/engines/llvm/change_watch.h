#pragma once

#include <llvm/ADT/StringMap.h>

#include <cstdint>

namespace llvm {
class Function;
class Module;
class PassInstrumentationCallbacks;
} // namespace llvm

namespace lockstep::oracle {

/// Tells which functions a pipeline has left alone, as those need not be run again. A pass may be
/// wrong about that too, so its word counts only if the function's hash agrees.
class ChangeWatch {
public:
  /// Before the pipeline runs. This must outlive the callbacks.
  void begin(const llvm::Module &module, llvm::PassInstrumentationCallbacks &callbacks);

  /// Afterwards. False for a function that may call one that is defined.
  bool isLeftAlone(const llvm::Function &function) const;

private:
  /// Of the functions that no pass has said it changed, by name.
  llvm::StringMap<uint64_t> hashes_;
};

} // namespace lockstep::oracle
