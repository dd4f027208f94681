#include "oracle/case/llvm_reader.h"

#include "backend/ir/try.h"
#include "oracle/case/nesting.h"
#include "oracle/system/fatal_error.h"
#include "oracle/system/linked_release.h"

#include <fmt/format.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>

#include <optional>
#include <string>

namespace lockstep::oracle {
namespace {

/// The reader takes default alignments from the layout, so a file without one gets it beforehand.
std::optional<std::string> defaultLayout(llvm::StringRef triple, llvm::StringRef stated) {
  constexpr std::string_view kX64Layout =
      "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";
  if (!stated.empty()) {
    return std::nullopt;
  }
  std::string own = dataLayoutOf(llvm::Triple(llvm::Triple::normalize(triple)));
  return own.empty() ? std::string(kX64Layout) : own;
}

/// `text` ends in a zero byte, at which LLVM's lexer stops.
Result<std::unique_ptr<llvm::Module>> parseText(const std::string &text, llvm::LLVMContext &context,
                                                SourceLines *lines) {
  llvm::SourceMgr files;
  files.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  auto module = std::make_unique<llvm::Module>("", context);
  llvm::SMDiagnostic error;
  llvm::LLParser parser(text, files, error, module.get(), nullptr, context);
  if (parser.Run(/*UpgradeDebugInfo=*/false, defaultLayout)) {
    return fail(error.getMessage().str(), std::max(error.getLineNo(), 0), error.getColumnNo() + 1);
  }
  if (lines != nullptr) {
    *lines = findSourceLines(files, *module);
  }
  return module;
}

Result<std::unique_ptr<llvm::Module>> parseBitcode(llvm::StringRef bytes,
                                                   llvm::LLVMContext &context) {
  auto module = llvm::parseBitcodeFile({bytes, ""}, context, llvm::ParserCallbacks(defaultLayout));
  if (!module) {
    return fail("corrupt bitcode: " + llvm::toString(module.takeError()));
  }
  return std::move(*module);
}

/// The verifier's report starts with the cause, and then shows the values concerned.
std::string summarize(llvm::StringRef report) {
  const auto [cause, rest] = report.split('\n');
  const llvm::StringRef value = rest.split('\n').first.trim();
  return value.empty() ? cause.str() : fmt::format("{} ({})", cause.str(), value.str());
}

Result<void> checkValid(ReadModule &read) {
  llvm::Module &module = *read.module;
  std::string report;
  llvm::raw_string_ostream stream(report);
  bool brokenDebugInfo = false;
  if (!llvm::verifyModule(module, &stream, &brokenDebugInfo)) {
    const bool isCurrent =
        llvm::getDebugMetadataVersionFromModule(module) == llvm::DEBUG_METADATA_VERSION;
    read.lostDebugInfo = (brokenDebugInfo || !isCurrent) && llvm::StripDebugInfo(module);
    return {};
  }
  for (const llvm::Function &function : module) {
    if (!function.isDeclaration() && llvm::verifyFunction(function)) {
      return fail(
          fmt::format("in @{}: invalid IR: {}", function.getName().str(), summarize(report)),
          read.lines.lookup(&function));
    }
  }
  return fail("invalid IR: " + summarize(report));
}

Result<void> readInto(ReadModule &read, llvm::StringRef contents, Lines lines) {
  if (isLlvmBitcode(contents)) {
    read.module = LOCKSTEP_TRY(parseBitcode(contents, *read.context));
  } else {
    contents.consume_front("\xEF\xBB\xBF");
    LOCKSTEP_TRY(checkNesting(contents, kMaxNesting));
    read.module = LOCKSTEP_TRY(
        parseText(contents.str(), *read.context, lines == Lines::Found ? &read.lines : nullptr));
  }
  if (Result<void> shallow = checkNesting(*read.module, kMaxNesting); !shallow) {
    // Destroying it would recurse too.
    llvm::BuryPointer(std::move(read.module));
    llvm::BuryPointer(std::move(read.context));
    return shallow;
  }
  return checkValid(read);
}

/// LLVM's bitcode reader trusts its input, and may crash on a damaged file.
bool survives(const std::function<void()> &work) {
  llvm::CrashRecoveryContext::Enable();
  const bool survived = llvm::CrashRecoveryContext().RunSafely(work);
  llvm::CrashRecoveryContext::Disable();
  return survived;
}

} // namespace

bool isLlvmBitcode(std::string_view contents) {
  const llvm::StringRef bytes = contents;
  return bytes.size() >= 4 && llvm::isBitcode(bytes.bytes_begin(), bytes.bytes_end());
}

Result<ReadModule> readLlvm(std::string_view contents, Lines lines) {
  const bool isBitcode = isLlvmBitcode(contents);
  auto read = std::make_unique<ReadModule>();
  std::optional<Result<void>> result;
  const auto work = [&] { result = readInto(*read, contents, lines); };
  const std::optional<std::string> fatal = catchFatalError([&] {
    if (!isBitcode) {
      work();
    } else if (!survives(work)) {
      result.reset();
    }
  });
  if (result) {
    LOCKSTEP_TRY(*result);
    return std::move(*read);
  }
  // LLVM was stopped half-way through a change, so its objects cannot even be destroyed.
  llvm::BuryPointer(std::move(read));
  return fail(fmt::format("{}: {}", isBitcode ? "corrupt bitcode" : "invalid IR",
                          fatal.value_or("LLVM's reader crashed on it")));
}

std::unique_ptr<llvm::Module> readLlvmAgain(const std::string &text, llvm::LLVMContext &context) {
  return parseText(text, context, nullptr).value();
}

} // namespace lockstep::oracle
