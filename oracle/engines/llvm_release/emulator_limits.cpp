#include "oracle/engines/llvm_release/emulator_limits.h"

#include "oracle/case/llvm_source.h"
#include "oracle/engines/llvm/target_machines.h"

#include <llvm/IR/Module.h>

namespace lockstep::oracle {
namespace {

class ExcusedArtifact final : public Artifact {
public:
  explicit ExcusedArtifact(std::unique_ptr<Artifact> inner) : inner_(std::move(inner)) {}

  std::expected<void, Failure> run(std::span<const Call> calls, const Sink &sink) override {
    auto ran = inner_->run(calls, sink);
    if (!ran && ran.error().message.contains("Illegal instruction")) {
      ran.error() = {Failure::Kind::Unsupported, "the emulator lacks a feature of the module's"};
    }
    return ran;
  }
  const Addresses &addresses() const override { return inner_->addresses(); }
  bool fellBack() const override { return inner_->fellBack(); }

private:
  std::unique_ptr<Artifact> inner_;
};

} // namespace

std::unique_ptr<Artifact> excuseEmulator(std::unique_ptr<Artifact> artifact, const Case &subject,
                                         const Target &target) {
  const auto namesCpu = [](const llvm::Function &function) {
    return function.hasFnAttribute("target-cpu") || function.hasFnAttribute("target-features");
  };
  // A module for x86-64 loses both as it is moved to the target.
  if (target.isHost() || !subject.llvm || !isForOtherTarget(subject.llvm->module()) ||
      llvm::none_of(subject.llvm->module(), namesCpu)) {
    return artifact;
  }
  return std::make_unique<ExcusedArtifact>(std::move(artifact));
}

} // namespace lockstep::oracle
