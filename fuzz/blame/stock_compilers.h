#pragma once

#include "fuzz/blame/compiler_map.h"
#include "oracle/engine/stock_tools.h"
#include "oracle/engines/registry.h"
#include "oracle/worker/prober.h"
#include "oracle/worker/tool_runner.h"

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace lockstep::fuzz {

/// The `opt` and `llc` behind a run's LLVM engines, set up when a finding first needs them. Safe to
/// share between threads.
class StockCompilers {
public:
  StockCompilers(const oracle::EngineRegistry &registry, bool setsBreakpoints)
      : registry_(&registry), setsBreakpoints_(setsBreakpoints) {}

  /// The spec itself or, for the linked LLVM, the same options for the tools of its release.
  static std::string stockSpecOf(const std::string &spec);

  /// Null if the spec makes no engine.
  const oracle::Engine *engineOf(const std::string &spec);
  /// Null if the tools cannot be traced, as when they are scripts.
  CompilerMap *mapOf(const std::string &spec);

private:
  const oracle::EngineRegistry *registry_;
  bool setsBreakpoints_;
  std::mutex enginesMutex_;
  std::map<std::string, std::unique_ptr<oracle::Engine>> engines_;
  std::mutex mapsMutex_;
  /// By the spec without any option but `bin=`.
  std::map<std::string, std::unique_ptr<CompilerMap>> maps_;
};

/// All that a job has for looking into a failure.
struct Lab {
  StockCompilers &compilers;
  oracle::Prober &prober;
  oracle::ToolRunner &runner;
};

} // namespace lockstep::fuzz
