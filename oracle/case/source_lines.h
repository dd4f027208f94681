#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

#include <cstdint>

namespace lockstep::oracle {

using SourceLines = llvm::DenseMap<const llvm::Value *, uint32_t>;

/// The line of each function and instruction of `module`, which was parsed from the one buffer of
/// `files`. Where the parser has rewritten a function, its instructions get the function's line.
SourceLines findSourceLines(llvm::SourceMgr &files, const llvm::Module &module);

} // namespace lockstep::oracle
