#pragma once

#include "oracle/case/source_lines.h"

#include <lockstep/result.h>

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <memory>
#include <string_view>

namespace lockstep::oracle {

/// LLVM recurses through constants and types, so those nested deeper than this are refused.
inline constexpr uint32_t kMaxNesting = 500;

/// A valid module in a context of its own.
struct ReadModule {
  std::unique_ptr<llvm::LLVMContext> context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> module;
  SourceLines lines;
  /// Whether its debug information was broken or of another version, and so is gone, as in `opt`.
  bool lostDebugInfo = false;
};

enum class Lines : bool { Unknown, Found };

bool isLlvmBitcode(std::string_view contents);

/// Reads and verifies text or bitcode with LLVM's own reader. A module that states no data layout
/// gets that of its triple, or else of x86-64.
Result<ReadModule> readLlvm(std::string_view contents, Lines lines = Lines::Found);

/// Of text that `readLlvm` has accepted.
std::unique_ptr<llvm::Module> readLlvmAgain(const std::string &text, llvm::LLVMContext &context);

} // namespace lockstep::oracle
