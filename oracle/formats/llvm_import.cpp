#include "oracle/formats/llvm_import.h"

#include "backend/ir/try.h"
#include "oracle/case/llvm_reader.h"
#include "oracle/formats/import/module_importer.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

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

Result<Module> importValid(llvm::Module &source, const LineFinder &lineOf) {
  Module module = LOCKSTEP_TRY(ModuleImporter(source, lineOf).run());
  LOCKSTEP_TRY(checkDeclarations(module));
  LOCKSTEP_TRY(verify(module));
  return module;
}

} // namespace

Result<Module> importLlvm(llvm::Module &module) {
  return importValid(module, [](const llvm::Value &) { return 0U; });
}

Result<Module> importLlvm(std::string_view contents) {
  const ReadModule source = LOCKSTEP_TRY(readLlvm(contents));
  LOCKSTEP_TRY(checkTarget(*source.module));
  return importValid(*source.module,
                     [&](const llvm::Value &value) { return source.lines.lookup(&value); });
}

} // namespace lockstep::oracle
