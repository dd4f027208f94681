#include "oracle/engines/llvm/code_generator.h"

#include "oracle/case/target.h"
#include "oracle/system/linked_release.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm-c/Target.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <string>
#include <vector>

namespace lockstep::oracle {
namespace {

constexpr llvm::StringLiteral kCallGraphProfile = "CG Profile";

const llvm::Target &target() {
  static const llvm::Target *const found = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    std::string error;
    return llvm::TargetRegistry::lookupTarget(linkedTriple(kLlvmTriple), error);
  }();
  return *found;
}

std::string featureString(const LlvmOptions &options) {
  return fmt::format("{}", fmt::join(options.features, ","));
}

std::unique_ptr<llvm::MCSubtargetInfo> subtargetFor(const LlvmOptions &options) {
  return std::unique_ptr<llvm::MCSubtargetInfo>(target().createMCSubtargetInfo(
      linkedTriple(kLlvmTriple), options.cpu, featureString(options)));
}

/// The features of `subtarget` that the host is known to lack.
std::vector<std::string> missingFeatures(const llvm::MCSubtargetInfo &subtarget) {
  const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  std::vector<std::string> missing;
  for (const llvm::SubtargetFeatureKV &feature : subtarget.getEnabledProcessorFeatures()) {
    if (const auto found = host.find(feature.Key); found != host.end() && !found->second) {
      missing.emplace_back(feature.Key);
    }
  }
  return missing;
}

/// A virtual machine may hide features that the CPU's name implies, so those are switched off.
void useHostCpu(LlvmOptions &options) {
  const std::vector<std::string> asked = std::exchange(options.features, {});
  options.cpu = llvm::sys::getHostCPUName();
  const auto named = subtargetFor(options);
  for (const std::string &feature : missingFeatures(*named)) {
    options.features.push_back("-" + feature);
  }
  const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  for (const llvm::SubtargetFeatureKV &feature : named->getAllProcessorFeatures()) {
    if (host.lookup(feature.Key) && !named->hasFeature(feature.Value)) {
      options.features.push_back(fmt::format("+{}", feature.Key));
    }
  }
  options.features.insert(options.features.end(), asked.begin(), asked.end());
}

/// The target machine's own FastISel setting is overruled by this process-wide option, which is
/// read while the passes are put together.
void requestFastISel(llvm::cl::boolOrDefault request) {
  using Option = llvm::cl::opt<llvm::cl::boolOrDefault>;
  static_cast<Option *>(llvm::cl::getRegisteredOptions()["fast-isel"])->setValue(request);
}

} // namespace

Result<LlvmOptions> resolveCpu(LlvmOptions options) {
  // Asking about an unknown name prints a warning, and compiling for one ends the process.
  const auto baseline = subtargetFor({});
  for (const std::string &feature : options.features) {
    if (std::ranges::none_of(baseline->getAllProcessorFeatures(),
                             [&](const auto &known) { return feature.substr(1) == known.Key; })) {
      return fail(fmt::format("LLVM knows no x86 feature '{}'", feature.substr(1)));
    }
  }
  if (options.cpu == "host") {
    useHostCpu(options);
  } else if (!baseline->isCPUStringValid(options.cpu)) {
    return fail(fmt::format("LLVM knows no x86 CPU '{}'", options.cpu));
  }
  const auto subtarget = subtargetFor(options);
  if (!subtarget->checkFeatures("+64bit") || !subtarget->checkFeatures("+sse2")) {
    return fail("the CPU must have 64-bit mode and SSE2, which the calling convention uses");
  }
  if (const std::vector<std::string> missing = missingFeatures(*subtarget); !missing.empty()) {
    return fail(fmt::format("this machine's CPU lacks {}", fmt::join(missing, ", ")));
  }
  return options;
}

struct LlvmCodeGenerator::State {
  std::unique_ptr<llvm::TargetMachine> machine;
  llvm::SmallVector<char, 0> object;
  llvm::raw_svector_ostream stream{object};
  llvm::legacy::PassManager passes;
};

LlvmCodeGenerator::LlvmCodeGenerator(const LlvmOptions &options)
    : state_(std::make_unique<State>()) {
  llvm::TargetOptions settings;
  settings.EnableGlobalISel = options.selector == LlvmSelector::Global;
  // The default ends the process when GlobalISel gives up, and `Disable` would hide that it did.
  settings.GlobalISelAbort = llvm::GlobalISelAbortMode::DisableWithDiag;
  state_->machine.reset(target().createTargetMachine(
      linkedTriple(kLlvmTriple), options.cpu, featureString(options), settings, llvm::Reloc::PIC_,
      llvm::CodeModel::Small, *llvm::CodeGenOpt::getLevel(static_cast<int>(options.level))));

  requestFastISel(options.selector == LlvmSelector::Fast ? llvm::cl::BOU_TRUE
                                                         : llvm::cl::BOU_FALSE);
  state_->passes.add(new llvm::TargetLibraryInfoWrapperPass(state_->machine->getTargetTriple()));
  state_->machine->addPassesToEmitFile(state_->passes, state_->stream, nullptr,
                                       llvm::CodeGenFileType::ObjectFile);
}

LlvmCodeGenerator::~LlvmCodeGenerator() = default;

llvm::TargetMachine &LlvmCodeGenerator::machine() { return *state_->machine; }

void LlvmCodeGenerator::prepare(llvm::Module &module) {
  module.setTargetTriple(linkedTriple(kLlvmTriple));
  module.setDataLayout(state_->machine->createDataLayout());
}

std::string_view LlvmCodeGenerator::compile(llvm::Module &module) {
  // It only orders sections. LLVM's object writer would keep its symbols for the next module.
  if (module.getModuleFlag(kCallGraphProfile) != nullptr) {
    module.setModuleFlag(llvm::Module::Append, kCallGraphProfile,
                         llvm::MDNode::get(module.getContext(), {}));
  }
  state_->object.clear();
  state_->passes.run(module);
  return {state_->object.data(), state_->object.size()};
}

} // namespace lockstep::oracle
