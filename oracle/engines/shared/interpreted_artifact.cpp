#include "oracle/engines/shared/interpreted_artifact.h"

#include "backend/ir/try.h"
#include "oracle/case/entries.h"
#include "oracle/engines/shared/unsupported.h"
#include "oracle/formats/llvm_import.h"
#include "oracle/system/spelled.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

CallJudge::Ruling rulingOf(Refinement::Ruling ruling) {
  using enum CallJudge::Ruling::Kind;
  switch (ruling.kind) {
  case Refinement::Ruling::Kind::Right:
    return {};
  case Refinement::Ruling::Kind::Wrong:
    return {Wrong, std::move(ruling.difference)};
  default:
    // Without its place, so that like refusals are counted together.
    const auto [place, cause] = llvm::StringRef(ruling.rejection.message).split(": ");
    return {Open, {.got = (cause.empty() ? place : cause).str()}};
  }
}

std::expected<Harness, Failure> withAddressTable(const Case &subject) {
  if (subject.llvm) {
    return orUnsupported(importHarness(subject));
  }
  Harness harness{subject.module};
  harness.addressTable = harness.module.addGlobal(addressTableFor(subject));
  return harness;
}

} // namespace

std::expected<std::unique_ptr<Artifact>, Failure>
InterpretedArtifact::create(const Case &subject, const Optimizer &optimize) {
  const auto [module, entries, table] = LOCKSTEP_TRY(withAddressTable(subject));
  Module optimized = LOCKSTEP_TRY(optimize(module));
  const GlobalId newTable = optimized.findGlobal(module.global(table).name);
  if (!newTable || optimized.global(newTable).bytes.size() != module.global(table).bytes.size()) {
    return std::unexpected(
        Failure{Failure::Kind::CompilerCrash, "the optimiser lost an exported global"});
  }
  return std::unique_ptr<Artifact>(new InterpretedArtifact(subject, std::move(optimized)));
}

std::unique_ptr<Artifact> InterpretedArtifact::create(const Case &subject, ReadModule optimized,
                                                      std::vector<bool> leftAlone) {
  return std::unique_ptr<Artifact>(
      new InterpretedArtifact(subject, std::move(optimized), std::move(leftAlone)));
}

std::expected<void, Failure> InterpretedArtifact::run(std::span<const Call> /*calls*/,
                                                      const Sink & /*sink*/) {
  return std::unexpected(Failure{Failure::Kind::Unsupported, "`interpret` makes no machine code"});
}

InterpretedArtifact::Ruling InterpretedArtifact::judge(const Call &call,
                                                       const Expectation &expected) {
  if (!leftAlone_.empty() && leftAlone_[call.function.index]) {
    return {};
  }
  return rulingOf(refinement_.judge(call, expected));
}

std::string InterpretedArtifact::text() const {
  return fromLlvm_ ? spelled(*fromLlvm_->module) : toString(optimized_);
}

} // namespace lockstep::oracle
