#pragma once

#include "oracle/engine/engine.h"

#include <expected>
#include <string>

namespace lockstep::oracle {

/// Of an engine whose code can be compared with another's without running it.
class AssemblyWriter : public Interface {
public:
  /// As `llc` writes it. Each step may take `cpuSeconds`.
  virtual std::expected<std::string, Failure> assemblyOf(const Module &module,
                                                         double cpuSeconds) = 0;
};

} // namespace lockstep::oracle
