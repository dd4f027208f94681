#pragma once

#include "oracle/case/entries.h"
#include "oracle/engine/code_loader.h"

#include <cstdint>
#include <span>

namespace lockstep::oracle {

/// Of an artifact whose code and data lie in this process: the steps of `Artifact::run`, for
/// whoever makes calls in another way.
class MachineCode : public Interface {
public:
  /// All that one call of a wrapper needs.
  struct Invocation {
    const void *entry = nullptr;
    Input input;
    Bytes results;
  };

  /// Reuses the storage of `invocation`.
  virtual void prepare(const Call &call, Invocation &invocation) const = 0;
  virtual void resetGlobals() = 0;
  virtual void readMemory(Bytes &image) const = 0;
  /// The globals that are not constant, in order.
  virtual std::span<const std::span<uint8_t>> globals() const = 0;
  virtual const Addresses &addresses() const = 0;
  virtual const LoadedCode &code() const = 0;
};

} // namespace lockstep::oracle
