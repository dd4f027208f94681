#pragma once

#include <lockstep/module.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::oracle {

enum class LlvmFolder : uint8_t { None, Constant, Simplify };

/// The type of which LLVM's global holds one or an array: `element`, where that can say the bytes.
Type elementInLlvm(const Global &global);

/// Builds a valid module again in the empty `target`, through an `llvm::IRBuilder` with `folder`.
void translateToLlvm(const Module &source, llvm::Module &target, LlvmFolder folder);

/// The translation as text.
std::string toLlvmText(const Module &source, LlvmFolder folder = LlvmFolder::None);

} // namespace lockstep::oracle
