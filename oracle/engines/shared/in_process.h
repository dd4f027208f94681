#pragma once

#include "oracle/engine/machine_code.h"

#include <cstdint>
#include <expected>
#include <memory>
#include <span>
#include <vector>

namespace lockstep::oracle {

/// What to look up in the code of a harness.
struct HarnessNames {
  std::string addressTable;
  /// For each function of the case, its wrapper, or empty.
  std::vector<std::string> entries;
  unsigned pinnedRegisters = 0;
};

HarnessNames namesOf(const Harness &harness);

/// With the wrappers of a `.lir` case, or the import of an LLVM case.
std::expected<Harness, Failure> harnessOf(const Case &subject);

/// A case whose code and data lie in this process.
class InProcessArtifact final : public Artifact, public MachineCode {
public:
  static std::expected<std::unique_ptr<InProcessArtifact>, Failure>
  create(const Case &subject, const HarnessNames &names, std::unique_ptr<LoadedCode> code);

  std::expected<void, Failure> run(std::span<const Call> calls, const Sink &sink) override;
  const Addresses &addresses() const override { return addresses_; }
  bool fellBackOn(FunctionId function) const override {
    return code_->fellBackOn(module_.function(function).name);
  }

  MachineCode *machineCode() override { return this; }
  void prepare(const Call &call, Invocation &invocation) const override;
  void resetGlobals() override;
  void readMemory(Bytes &image) const override;
  std::span<const std::span<uint8_t>> globals() const override { return globals_; }
  const LoadedCode &code() const override { return *code_; }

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
  /// Takes the place of each global that the compiler was free to remove.
  std::vector<Bytes> unseen_;
  unsigned pinnedRegisters_ = 0;
};

/// An engine that only turns a module into code. Adding entry wrappers, passing inputs, resetting
/// globals and collecting outcomes are shared.
class InProcessEngine : public Engine, public CodeLoader {
public:
  CodeLoader *codeLoader() override { return this; }
  std::expected<std::unique_ptr<Artifact>, Failure> compile(const Case &subject,
                                                            const CompileRequest &request) override;
};

} // namespace lockstep::oracle
