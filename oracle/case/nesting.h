#pragma once

#include <lockstep/result.h>

#include <cstdint>
#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

// LLVM's parser, verifier and printer recurse without a limit. These checks do not recurse.
namespace lockstep::oracle {

/// Of the brackets of LLVM text.
Result<void> checkNesting(std::string_view text, uint32_t limit);

/// Of a module's constants and types, which bitcode and named types can nest without brackets.
Result<void> checkNesting(const llvm::Module &module, uint32_t limit);

} // namespace lockstep::oracle
