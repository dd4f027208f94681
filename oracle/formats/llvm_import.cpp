#include "oracle/formats/llvm_import.h"

#include "backend/ir/try.h"
#include "oracle/formats/import/module_importer.h"
#include "oracle/formats/import/source_lines.h"
#include "oracle/reference/host/host.h"
#include "oracle/system/fatal_error.h"

#include <fmt/format.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>

#include <memory>
#include <optional>
#include <string>

namespace lockstep::oracle {
namespace {

/// The reader takes default alignments from the layout, so a file without one gets it beforehand.
std::optional<std::string> defaultLayout(llvm::StringRef /*triple*/, llvm::StringRef stated) {
  return stated.empty() ? std::optional<std::string>("e-m:e-i64:64-i128:128-n8:16:32:64-S128")
                        : std::nullopt;
}

struct Source {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  SourceLines lines;
};

Result<void> readText(llvm::StringRef text, Source &source) {
  text.consume_front("\xef\xbb\xbf");
  llvm::SourceMgr files;
  const unsigned file = files.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text), {});
  source.module = std::make_unique<llvm::Module>("", source.context);
  llvm::SMDiagnostic error;
  llvm::LLParser parser(files.getMemoryBuffer(file)->getBuffer(), files, error, source.module.get(),
                        nullptr, source.context);
  if (parser.Run(/*UpgradeDebugInfo=*/false, defaultLayout)) {
    return fail(error.getMessage().str(), std::max(error.getLineNo(), 0), error.getColumnNo() + 1);
  }
  source.lines = findSourceLines(files, *source.module);
  return {};
}

Result<void> readBitcode(llvm::StringRef bytes, Source &source) {
  auto module =
      llvm::parseBitcodeFile({bytes, ""}, source.context, llvm::ParserCallbacks(defaultLayout));
  if (!module) {
    return fail("corrupt bitcode: " + llvm::toString(module.takeError()));
  }
  source.module = std::move(*module);
  return {};
}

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

/// The verifier's report starts with the cause, and then shows the values concerned.
std::string summarize(llvm::StringRef report) {
  const auto [cause, rest] = report.split('\n');
  const llvm::StringRef value = rest.split('\n').first.trim();
  return value.empty() ? cause.str() : fmt::format("{} ({})", cause.str(), value.str());
}

Result<void> checkValid(const llvm::Module &module, const LineFinder &lineOf) {
  std::string report;
  llvm::raw_string_ostream stream(report);
  bool brokenDebugInfo = false; // Tolerated, as none is imported.
  if (!llvm::verifyModule(module, &stream, &brokenDebugInfo)) {
    return {};
  }
  for (const llvm::Function &function : module) {
    if (!function.isDeclaration() && llvm::verifyFunction(function)) {
      return fail(
          fmt::format("in @{}: invalid IR: {}", function.getName().str(), summarize(report)),
          lineOf(function));
    }
  }
  return fail("invalid IR: " + summarize(report));
}

Result<Module> importValid(llvm::Module &source, const LineFinder &lineOf) {
  Module module = LOCKSTEP_TRY(ModuleImporter(source, lineOf).run());
  LOCKSTEP_TRY(checkDeclarations(module));
  LOCKSTEP_TRY(verify(module));
  return module;
}

Result<Module> readAndImport(llvm::StringRef contents, bool isBitcode, Source &source) {
  LOCKSTEP_TRY(isBitcode ? readBitcode(contents, source) : readText(contents, source));
  const LineFinder lineOf = [&](const llvm::Value &value) { return source.lines.lookup(&value); };
  LOCKSTEP_TRY(checkTarget(*source.module));
  LOCKSTEP_TRY(checkValid(*source.module, lineOf));
  return importValid(*source.module, lineOf);
}

/// LLVM's bitcode reader trusts its input, and may crash on a damaged file.
bool survives(const std::function<void()> &work) {
  llvm::CrashRecoveryContext::Enable();
  const bool survived = llvm::CrashRecoveryContext().RunSafely(work);
  llvm::CrashRecoveryContext::Disable();
  return survived;
}

} // namespace

Result<Module> importLlvm(llvm::Module &module) {
  return importValid(module, [](const llvm::Value &) { return 0U; });
}

Result<Module> importLlvm(std::string_view contents) {
  const llvm::StringRef bytes = contents;
  const bool isBitcode =
      bytes.size() >= 4 && llvm::isBitcode(bytes.bytes_begin(), bytes.bytes_end());
  auto source = std::make_unique<Source>();
  std::optional<Result<Module>> result;
  const auto work = [&] { result = readAndImport(bytes, isBitcode, *source); };
  const std::optional<std::string> fatal = catchFatalError([&] {
    if (!isBitcode) {
      work();
    } else if (!survives(work)) {
      result.reset();
    }
  });
  if (result) {
    return *std::move(result);
  }
  // LLVM was stopped half-way through a change, so its objects cannot even be destroyed.
  llvm::BuryPointer(std::move(source));
  return fail(fmt::format("{}: {}", isBitcode ? "corrupt bitcode" : "invalid IR",
                          fatal.value_or("LLVM's reader crashed on it")));
}

} // namespace lockstep::oracle
