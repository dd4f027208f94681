#include "oracle/engines/llvm/written_module.h"

#include "backend/ir/try.h"
#include "oracle/case/entries.h"
#include "oracle/case/library_stubs.h"
#include "oracle/case/llvm_source.h"
#include "oracle/engines/llvm/code_generator.h"
#include "oracle/engines/llvm/drawn_options.h"
#include "oracle/engines/llvm/reserved_names.h"
#include "oracle/engines/llvm/runtime_symbols.h"
#include "oracle/engines/llvm/target_machines.h"
#include "oracle/formats/llvm_fit.h"
#include "oracle/formats/llvm_program.h"
#include "oracle/reference/host/host.h"
#include "oracle/system/linked_release.h"
#include "oracle/system/subtarget.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace lockstep::oracle {
namespace {

constexpr std::string_view kNoTarget = "unknown";

bool namesOtherCpu(const llvm::Function &function) {
  const llvm::StringRef cpu = function.getFnAttribute("target-cpu").getValueAsString();
  if (cpu.empty()) {
    return false;
  }
  const Subtarget subtarget = subtargetOf(kLlvmTriple, cpu, {});
  return !subtarget.isKnown || !subtarget.features.contains("64bit");
}

/// A module with no triple is taken for x86-64's, but that cost model dies on scalable vectors and
/// on the CPUs of other targets.
bool needsNoTarget(const LlvmSource &source) {
  return llvm::Triple(source.module().getTargetTriple()).str().empty() &&
         (source.text().contains("<vscale x ") || llvm::any_of(source.module(), namesOtherCpu));
}

void renameReservedSymbols(LlvmHarness &harness) {
  for (llvm::GlobalValue &symbol : harness.module().global_values()) {
    const std::string name = symbol.getName().str();
    const bool isAssemblers = name.starts_with(".L") && symbol.hasLocalLinkage();
    if (!symbol.isDeclaration() && !name.starts_with("llvm.") && !isAssemblers &&
        unreservedName(name) != name) {
      harness.rename(symbol, unreservedName(name));
    }
  }
}

} // namespace

LlvmHarness harnessToInterpret(const Case &subject, llvm::LLVMContext &context) {
  LlvmHarness harness(subject, context, LlvmHarness::Purpose::Interpreting);
  renameReservedSymbols(harness);
  harness.addAddressTable();
  if (needsNoTarget(*subject.llvm)) {
    harness.module().setTargetTriple(linkedTriple(kNoTarget));
  }
  return harness;
}

Result<LlvmHarness> harnessToRun(const Case &subject, llvm::LLVMContext &context,
                                 const Target &target, unsigned release) {
  LlvmHarness harness(subject, context, LlvmHarness::Purpose::Running);
  renameReservedSymbols(harness);
  // To an ELF linker, what follows an `@` is a version.
  for (llvm::GlobalValue &symbol : harness.module().global_values()) {
    if (std::string name = symbol.getName().str(); name.contains('@')) {
      std::ranges::replace(name, '@', '.');
      harness.rename(symbol, name);
    }
  }
  // The stub of `floor` is an intrinsic, which may be compiled to a call of `floor`.
  const auto isInRuntime = [](std::string_view name) { return findRuntimeSymbol(name) != nullptr; };
  for (llvm::Function &stub : harness.stubs()) {
    if (isLibraryName(stub.getName()) && isInRuntime(stub.getName())) {
      stub.deleteBody();
    }
  }
  harness.defineMissing(isInRuntime);
  LOCKSTEP_TRY(fitToTarget(harness, target, release));
  return harness;
}

LlvmOptions optionsFor(const Case &subject, LlvmOptions options) {
  options = withDrawnFlags(subject, std::move(options));
  if (!subject.llvm || !options.interprets || options.triple != kLlvmTriple) {
    return options;
  }
  const llvm::Module &module = subject.llvm->module();
  if (const llvm::Triple triple(module.getTargetTriple()); !triple.str().empty()) {
    options.triple = triple.str();
  }
  if (needsNoTarget(*subject.llvm)) {
    options.triple = kNoTarget;
  }
  if (isForOtherTarget(module) || needsNoTarget(*subject.llvm)) {
    options.cpu.clear();
    options.features.clear();
  }
  return options;
}

Result<void> checkHostRuns(const llvm::Module &module, const LlvmOptions &options) {
  std::set<std::pair<llvm::StringRef, llvm::StringRef>> checked = {{}};
  for (const llvm::Function &function : module) {
    const llvm::StringRef cpu = function.getFnAttribute("target-cpu").getValueAsString();
    const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
    if (function.isDeclaration() || !checked.emplace(cpu, features).second) {
      continue;
    }
    LlvmOptions own = options;
    own.cpu = cpu.empty() ? options.cpu : cpu.str();
    llvm::append_range(own.features, featuresNamedBy(function));
    LOCKSTEP_TRY(resolveCpu(own));
  }
  return {};
}

Result<std::string> writtenProgram(const Case &subject, LlvmDialect dialect) {
  llvm::LLVMContext context;
  LlvmHarness harness =
      LOCKSTEP_TRY(harnessToRun(subject, context, *dialect.target, dialect.release));
  addSelfCheck(subject, harness, *dialect.target);
  // With no driver, the maths functions are the C library's.
  for (llvm::Function &function : harness.module()) {
    if (function.isDeclaration() && function.getName().starts_with(kHarnessPrefix)) {
      function.setName(function.getName().drop_front(kHarnessPrefix.size()).str());
    }
  }
  return toLlvmText(harness.module(), dialect);
}

} // namespace lockstep::oracle
