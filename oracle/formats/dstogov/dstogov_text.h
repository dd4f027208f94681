#pragma once

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <string>
#include <string_view>

// The text that the program of https://github.com/dstogov/ir loads. docs/dstogov-ir.md says what
// each op becomes.
namespace lockstep::oracle {

/// A profile of what it has no type or opcode for.
inline constexpr std::string_view kDstogovCannot =
    "vector,f16,i128,odd-widths,two-results,frexp,"
    "load.atomic,store.atomic,atomicrmw,cmpxchg,fence";

/// The text has no alignments, and runtime/aligned_malloc.c makes up for that only so far.
Result<void> checkDstogovAlignments(const Module &module);

/// Its loader stops folding a function at the first use that comes before its definition, and has
/// no flag for that. Without `folds`, each function starts with such a use.
Result<std::string> toDstogovText(Module module, bool folds = true);

/// The registers that the compiler may allocate for this text, as `--debug-regset` takes them.
std::string dstogovRegistersFor(std::string_view text);

} // namespace lockstep::oracle
