#pragma once

#include "oracle/machine/coverage/block_index.h"

#include <span>
#include <string>
#include <vector>

namespace llvm {
class Regex;
} // namespace llvm

// What people call the functions of a compiler.
namespace lockstep::fuzz {

/// With its scopes and without its parameters: `llvm::InstCombinerImpl::visitAdd`.
std::string functionNameOf(const std::string &symbol);

/// For each function: its source file, which in LLVM is mostly one pass, or else its class. Empty
/// if neither is known.
std::vector<std::string> passesOf(std::span<const oracle::IndexedFunction> functions);

/// Whether the pattern is found in its name or in that of its source file.
bool isNamedBy(const llvm::Regex &pattern, const oracle::IndexedFunction &function);

} // namespace lockstep::fuzz
