#pragma once

#include "oracle/engine/engine.h"

#include <lockstep/compile.h>

#include <cstdint>
#include <expected>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// A module's machine code and data in this process.
class LoadedCode : public Interface {
public:
  /// Of a function or global with external linkage; null if there is none.
  virtual void *address(std::string_view name) const = 0;
  /// The instructions of a function with external linkage; empty if unknown.
  virtual std::span<const uint8_t> instructions(std::string_view name) const = 0;
  virtual std::vector<StageTime> stageTimes() const = 0;
  /// As for an `Artifact`.
  virtual bool fellBackOn(std::string_view /*function*/) const { return false; }
  /// The name by which the code asked for what lies there, or empty.
  virtual std::string importAt(const void * /*address*/) const { return {}; }
};

/// Of an engine that makes machine code in this process.
class CodeLoader : public Interface {
public:
  /// Replays the module through the engine's own builder and compiles it. Declarations are bound
  /// through `resolve`, and to nothing else.
  virtual std::expected<std::unique_ptr<LoadedCode>, Failure>
  load(const Module &module, const SymbolResolver &resolve, const CompileRequest &request) = 0;
};

} // namespace lockstep::oracle
