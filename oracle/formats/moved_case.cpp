#include "oracle/formats/moved_case.h"

#include "backend/ir/try.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/llvm_reader.h"
#include "oracle/formats/llvm/translate.h"
#include "oracle/formats/llvm_fit.h"
#include "oracle/system/linked_release.h"
#include "oracle/system/subtarget.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace lockstep::oracle {
namespace {

/// A module that names no target may yet name a CPU or features of this one.
void dropForeignCpu(const Target &target, bool isForHost, llvm::Function &function) {
  const llvm::StringRef cpu = function.getFnAttribute("target-cpu").getValueAsString();
  const std::vector<std::string> features = featuresNamedBy(function);
  if (isForHost ||
      ((!cpu.empty() || !features.empty()) && !subtargetOf(target.triple, cpu, features).isKnown)) {
    for (const char *name : {"target-cpu", "target-features", "tune-cpu"}) {
      function.removeFnAttr(name);
    }
  }
}

Result<std::shared_ptr<const LlvmSource>> translateFor(const Module &source,
                                                       const Destination &destination) {
  llvm::LLVMContext context;
  llvm::Module module("", context);
  module.setTargetTriple(linkedTriple(destination.target->triple));
  module.setDataLayout(destination.dataLayout);
  translateToLlvm(source, module, LlvmFolder::None);
  return LlvmSource::of(module);
}

Result<std::shared_ptr<const LlvmSource>>
moveSource(const std::shared_ptr<const LlvmSource> &source, const Destination &destination) {
  const Target &target = *destination.target;
  const llvm::Triple own(source->module().getTargetTriple());
  if (isTripleOf(target, own)) {
    return source;
  }
  const Target &host = allTargets().front();
  if (!own.str().empty() && !isTripleOf(host, own)) {
    return fail(fmt::format("code for {} does not run on {}", own.str(), target.triple));
  }
  // Read again, as the alignments that the text leaves out are the target's.
  const ReadModule read =
      LOCKSTEP_TRY(readLlvm(withTargetLines(source->text(), destination), Lines::Unknown));
  for (llvm::Function &function : *read.module) {
    dropForeignCpu(target, !own.str().empty(), function);
  }
  return LlvmSource::of(*read.module);
}

} // namespace

bool swapsQuietNans(const Target &target) {
  return llvm::Triple(llvm::StringRef(target.triple)).isMIPS();
}

bool needsMoving(const Case &subject, const Target &target) {
  if (subject.llvm) {
    return !target.isHost();
  }
  const Profile floats{.lacking = {Ability::F16, Ability::F32, Ability::F64}};
  return !target.hasHostMemory() ||
         (swapsQuietNans(target) && floats.firstAvoidedIn(subject.module));
}

Result<Case> moveCase(const Case &subject, const Destination &destination) {
  Case moved = caseOf(LOCKSTEP_TRY(subject.llvm ? moveSource(subject.llvm, destination)
                                                : translateFor(subject.module, destination)));
  moved.drawn = subject.drawn;
  moved.calls.reserve(subject.calls.size());
  for (const Call &call : subject.calls) {
    moved.calls.push_back(
        {.function = call.function, .arguments = call.arguments, .race = call.race});
  }
  return moved;
}

std::string withTargetLines(std::string_view text, const Destination &destination) {
  std::string moved = fmt::format("target datalayout = \"{}\"\ntarget triple = \"{}\"\n",
                                  destination.dataLayout, destination.target->triple);
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    llvm::StringRef rest = line.ltrim();
    const bool namesTarget =
        rest.consume_front("target") &&
        (rest.ltrim().starts_with("triple") || rest.ltrim().starts_with("datalayout"));
    if (!namesTarget || !rest.contains('"')) {
      moved.append(line).push_back('\n');
    }
  }
  return moved;
}

Reference referenceForMoved(const Case &original, const Case &moved, uint32_t vscale,
                            const ReferenceLimits &limits) {
  return Reference(moved, limits, original.llvm ? OppositeZeros::Ordered : OppositeZeros::EitherOne,
                   vscale);
}

Result<Case> statedOnTarget(const Case &subject, const Destination &destination, uint32_t vscale) {
  Case moved = LOCKSTEP_TRY(moveCase(subject, destination));
  Reference reference = referenceForMoved(subject, moved, vscale);
  for (Call &call : std::exchange(moved.calls, {})) {
    if (auto expected = reference.run(call)) {
      call.stated = *std::move(expected);
      moved.calls.push_back(std::move(call));
    }
  }
  if (moved.calls.empty()) {
    return fail(fmt::format("no call is defined on {}", destination.target->name));
  }
  return moved;
}

} // namespace lockstep::oracle
