#pragma once

#include "oracle/engines/registry.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::fuzz {

/// Tells which functions the passes under test change, and change otherwise than the base does.
/// Only those can show a mistake, and to optimise one costs a small part of what checking it does.
class Sieve {
public:
  /// An idle one.
  Sieve() = default;
  /// It stays idle unless every engine is about passes alone: it has `interpret`, or names them.
  Sieve(const oracle::EngineRegistry &registry, const std::vector<std::string> &engines,
        const std::optional<std::string> &base);

  bool isIdle() const { return specs_.empty(); }

  /// Their names, in the module's order. Nothing if it cannot tell, as when an engine crashes.
  std::optional<std::vector<std::string>> changedIn(const llvm::Module &module);

private:
  std::optional<llvm::StringMap<uint64_t>> optimize(const std::string &spec,
                                                    const oracle::Case &subject);

  const oracle::EngineRegistry *registry_ = nullptr;
  /// Each with `interpret`, which stops an engine after its optimiser.
  std::vector<std::string> specs_;
  std::optional<std::string> baseSpec_;
  /// Made at their first use, which is in a worker.
  llvm::StringMap<std::unique_ptr<oracle::Engine>> engines_;
};

} // namespace lockstep::fuzz
