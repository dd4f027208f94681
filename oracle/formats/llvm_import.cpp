#include "oracle/formats/llvm_import.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/case/case_file.h"
#include "oracle/case/llvm_reader.h"
#include "oracle/case/llvm_source.h"
#include "oracle/case/stubs.h"
#include "oracle/formats/harness/self_check.h"
#include "oracle/formats/import/module_importer.h"
#include "oracle/formats/llvm_program.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lockstep::oracle {
namespace {

Result<void> checkTarget(const llvm::Module &module) {
  const llvm::Triple &triple = llvm::Triple(module.getTargetTriple());
  const bool systemV = triple.getArch() == llvm::Triple::x86_64 && !triple.isOSWindows();
  if (!triple.str().empty() && !systemV) {
    return fail(
        fmt::format("the target is {}, but only x86-64 System V can be imported", triple.str()));
  }
  const llvm::DataLayout &layout = module.getDataLayout();
  if (layout.isBigEndian() || layout.getPointerSizeInBits() != kPointerBits ||
      layout.getIndexSizeInBits(0) != kPointerBits) {
    return fail(fmt::format("the data layout \"{}\" is another target's: it must be little-endian, "
                            "with 64-bit pointers",
                            module.getDataLayoutStr()));
  }
  return {};
}

/// No call unwinds, as no stub does.
void removeUnwinding(llvm::Function &function) {
  if (function.hasPersonalityFn()) {
    for (llvm::BasicBlock &block : function) {
      if (llvm::isa<llvm::InvokeInst>(block.getTerminator())) {
        llvm::removeUnwindEdge(&block);
      }
    }
    llvm::EliminateUnreachableBlocks(function);
    function.setPersonalityFn(nullptr);
  }
}

Result<Module> importValid(llvm::Module &source, const LineFinder &lineOf) {
  LOCKSTEP_TRY(checkTarget(source));
  llvm::for_each(source, removeUnwinding);
  Module module = LOCKSTEP_TRY(ModuleImporter(source, lineOf).run());
  LOCKSTEP_TRY(checkDeclarations(module));
  LOCKSTEP_TRY(verify(module));
  return module;
}

/// So that a function that cannot be imported stops only the calls that need it.
void removeUnreached(llvm::Module &module, llvm::function_ref<bool(llvm::StringRef)> isRoot) {
  llvm::for_each(module, removeUnwinding);
  for (bool removed = true; std::exchange(removed, false);) {
    for (llvm::Function &function : llvm::make_early_inc_range(module)) {
      function.removeDeadConstantUsers();
      if (function.use_empty() && !isRoot(function.getName())) {
        function.eraseFromParent();
        removed = true;
      }
    }
  }
}

LlvmHarness harnessToImport(const Case &subject, llvm::LLVMContext &context) {
  LlvmHarness harness(subject, context, LlvmHarness::Purpose::Running);
  // The importer would take such a function for a declaration.
  for (llvm::Function &function : harness.module()) {
    if (function.hasAvailableExternallyLinkage()) {
      function.setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
    if (!function.isDeclaration() && harness.stubs().getFunction(function.getName()) != nullptr) {
      harness.rename(function, function.getName().str() + ".original");
    }
  }
  harness.defineMissing([](std::string_view) { return false; });
  return harness;
}

Result<Module> importReached(LlvmHarness &harness) {
  removeUnreached(harness.module(), [](llvm::StringRef name) {
    return name == "main" || name.starts_with(kEntryPrefix);
  });
  return importValid(harness.module(), [](const llvm::Value &) { return 0U; });
}

} // namespace

Result<Case> importCase(const Case &subject) {
  if (!subject.llvm) {
    return subject;
  }
  const ReadModule source = LOCKSTEP_TRY(readLlvm(subject.llvm->text()));
  std::unique_ptr<llvm::Module> stubs = makeStubs(*source.module);
  const bool hasStubs = !stubs->empty() || !stubs->global_empty();
  if (llvm::Linker::linkModules(*source.module, std::move(stubs))) {
    return fail("the stubs do not link with the module");
  }
  Module module = LOCKSTEP_TRY(importValid(
      *source.module, [&](const llvm::Value &value) { return source.lines.lookup(&value); }));
  // Run lines name what they mean, and so fit either module. But stubs bring memory of their own.
  Case stating = subject;
  for (Call &call : stating.calls) {
    if (hasStubs && call.stated) {
      call.stated = Expectation{.results = call.stated->results, .output = call.stated->output};
    }
  }
  return attachRunLines(std::move(module), formatRunLines(stating), ';', {}, Calls::Optional);
}

Result<Harness> importHarness(const Case &subject) {
  llvm::LLVMContext context;
  LlvmHarness harness = harnessToImport(subject, context);
  harness.addEntries();
  const std::vector<std::string> entries = harness.entryNames();
  harness.joinStubs();
  Harness imported{LOCKSTEP_TRY(importReached(harness))};
  for (const std::string &name : entries) {
    imported.entries.push_back(name.empty() ? FunctionId() : imported.module.findFunction(name));
  }
  imported.addressTable = imported.module.findGlobal(kAddressTable);
  return imported;
}

Result<DrivenModule> importDriven(const Case &subject) {
  llvm::LLVMContext context;
  LlvmHarness harness = harnessToImport(subject, context);
  DriverTable table = LOCKSTEP_TRY(harness.addDriverHooks("main"));
  harness.joinStubs();
  // Import knows only the host's declarations, so the driver's is a definition until it is done.
  llvm::Function &drive = *harness.module().getFunction(kDriverEntry);
  llvm::IRBuilder<>(llvm::BasicBlock::Create(context, "", &drive)).CreateUnreachable();
  Module module = LOCKSTEP_TRY(importReached(harness));
  for (const FunctionId id : ir::functionsOf(module)) {
    std::string &name = module.function(id).name;
    name = module.isDefined(id) ? name : driverName(name);
  }
  module.body(module.findFunction(kDriverEntry)) = ir::Body();
  return DrivenModule{std::move(table), std::move(module)};
}

Result<Module> importSelfChecking(const Case &subject) {
  if (!subject.llvm) {
    return makeSelfChecking(subject);
  }
  llvm::LLVMContext context;
  LlvmHarness harness = harnessToImport(subject, context);
  addSelfCheck(subject, harness, allTargets().front());
  return importReached(harness);
}

} // namespace lockstep::oracle
