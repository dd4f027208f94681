#include "oracle/engines/shared/interpreted_artifact.h"

#include "backend/ir/try.h"
#include "oracle/case/entries.h"
#include "oracle/formats/llvm_import.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace lockstep::oracle {

std::expected<std::unique_ptr<Artifact>, Failure>
InterpretedArtifact::create(const Case &subject, const Optimizer &optimize) {
  Module module = subject.module;
  const GlobalId table = module.addGlobal(addressTableFor(subject));
  Module optimized = LOCKSTEP_TRY(optimize(module));
  const GlobalId newTable = optimized.findGlobal(module.global(table).name);
  if (!newTable || optimized.global(newTable).bytes.size() != module.global(table).bytes.size()) {
    return std::unexpected(
        Failure{Failure::Kind::CompilerCrash, "the optimiser lost an exported global"});
  }
  return std::unique_ptr<Artifact>(new InterpretedArtifact(subject, std::move(optimized)));
}

std::expected<void, Failure> InterpretedArtifact::run(std::span<const Call> /*calls*/,
                                                      const Sink & /*sink*/) {
  return std::unexpected(Failure{Failure::Kind::Unsupported, "`interpret` makes no machine code"});
}

InterpretedArtifact::Ruling InterpretedArtifact::judge(const Call &call,
                                                       const Expectation &expected) {
  return rulingOf(refinement_.judge(call, expected));
}

CallJudge::Ruling rulingOf(Refinement::Ruling ruling) {
  using enum CallJudge::Ruling::Kind;
  switch (ruling.kind) {
  case Refinement::Ruling::Kind::Right:
    return {};
  case Refinement::Ruling::Kind::Wrong:
    return {Wrong, std::move(ruling.difference)};
  default:
    // Without its place, so that like refusals are counted together.
    return {Open, {.got = llvm::StringRef(ruling.rejection.message).rsplit(": ").second.str()}};
  }
}

std::expected<std::unique_ptr<Artifact>, Failure> interpretOptimized(const Case &subject,
                                                                     ReadModule optimized) {
  return InterpretedArtifact::create(subject,
                                     [&](const Module &) -> std::expected<Module, Failure> {
                                       Result<Module> imported = importLlvm(*optimized.module);
                                       if (!imported) {
                                         return std::unexpected(cannotImport(imported.error()));
                                       }
                                       return *std::move(imported);
                                     });
}

Failure cannotImport(const Error &error) {
  // Without its place, so that like refusals are counted together.
  const llvm::StringRef message = error.message;
  const llvm::StringRef cause = message.starts_with("in @") ? message.split(": ").second : message;
  return {Failure::Kind::Unsupported, "cannot import the optimiser's output: " + cause.str()};
}

} // namespace lockstep::oracle
