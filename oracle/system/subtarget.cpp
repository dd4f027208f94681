#include "oracle/system/subtarget.h"

#include "oracle/system/linked_release.h"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <memory>
#include <mutex>

namespace lockstep::oracle {

Subtarget subtargetOf(std::string_view triple, std::string_view cpu,
                      std::span<const std::string> features) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargetMCs();
  });
  std::string error;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(linkedTriple(triple), error);
  if (target == nullptr) {
    return {.isKnown = false};
  }
  // LLVM warns of each name that it does not know, so it is given none.
  const auto create = [&](std::string_view name) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        target->createMCSubtargetInfo(linkedTriple(triple), name, ""));
  };
  std::unique_ptr<llvm::MCSubtargetInfo> info = create("");
  Subtarget subtarget{.isKnown = cpu.empty() || info->isCPUStringValid(cpu)};
  if (subtarget.isKnown) {
    info = create(cpu);
  }
  for (const llvm::StringRef feature : features) {
    const auto isIt = [&](const auto &known) { return feature.drop_front() == known.Key; };
    if (llvm::any_of(info->getAllProcessorFeatures(), isIt)) {
      info->ApplyFeatureFlag(feature);
      continue;
    }
    subtarget.isKnown = false;
    if (feature.starts_with("+")) {
      subtarget.features.emplace(feature.drop_front());
    }
  }
  for (const llvm::SubtargetFeatureKV &feature : info->getEnabledProcessorFeatures()) {
    subtarget.features.emplace(feature.Key);
  }
  return subtarget;
}

} // namespace lockstep::oracle
