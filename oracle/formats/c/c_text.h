#pragma once

#include "oracle/case/case.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <string>

namespace lockstep::oracle {

/// What a compiler reads beyond C11. All are little-endian.
struct CDialect {
  /// Attributes, and the builtins for bits, `alloca` and unreachable code.
  bool gnu = false;
  bool int128 = false;
  bool bitInt = false;
  bool float16 = false;
  bool vectors = false;
  bool overflowBuiltins = false;
  bool atomicBuiltins = false;
  /// Whether a pointer and a `long` have 32 bits.
  bool narrowPointers = false;
};

/// What both GCC 12 and Clang read.
inline constexpr CDialect kCommonC{.gnu = true,
                                   .int128 = true,
                                   .float16 = true,
                                   .vectors = true,
                                   .overflowBuiltins = true,
                                   .atomicBuiltins = true};

/// C whose behaviour is defined wherever the module's is: poison and undef become some ordinary
/// value. An error names what the dialect cannot express.
Result<std::string> toCText(const Module &module, const CDialect &dialect);

/// A whole program, of a module that checks itself: it exits with 0 if right and with 1 if not.
Result<std::string> formatC(const Module &module, const CDialect &dialect = kCommonC);

} // namespace lockstep::oracle
