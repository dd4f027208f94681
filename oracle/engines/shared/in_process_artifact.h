#pragma once

#include "oracle/case/entries.h"
#include "oracle/engine/in_process.h"

#include <cstdint>
#include <expected>
#include <memory>
#include <span>
#include <vector>

namespace lockstep::oracle {

/// A case whose code and data lie in this process.
class InProcessArtifact : public Artifact {
public:
  /// All that one call of a wrapper needs.
  struct Invocation {
    const void *entry = nullptr;
    Input input;
    Bytes results;
  };

  /// `code` is that of `harness.module`.
  static std::expected<std::unique_ptr<InProcessArtifact>, Failure>
  create(const Case &subject, const Harness &harness, std::unique_ptr<LoadedCode> code);

  std::expected<void, Failure> run(std::span<const Call> calls, const Sink &sink) override;
  const Addresses &addresses() const override { return addresses_; }
  bool fellBack() const override { return code_->fellBack(); }

  // The steps of `run`, for whoever makes calls in another way.
  /// Reuses the storage of `invocation`.
  void prepare(const Call &call, Invocation &invocation) const;
  void resetGlobals();
  void readMemory(Bytes &image) const;
  /// The globals that are not constant, in order.
  std::span<const std::span<uint8_t>> globals() const { return globals_; }
  const LoadedCode &code() const { return *code_; }

private:
  InProcessArtifact(const Case &subject, std::unique_ptr<LoadedCode> code)
      : module_(subject.module), code_(std::move(code)) {}

  const Module &module_;
  std::unique_ptr<LoadedCode> code_;
  Addresses addresses_;
  /// By function.
  std::vector<const void *> entries_;
  std::vector<std::span<uint8_t>> globals_;
  /// As the engine laid it out, so that a wrong initialiser shows.
  Bytes initialMemory_;
};

/// Binds declarations to the host functions.
void *resolveHostFunction(std::string_view name);

} // namespace lockstep::oracle
