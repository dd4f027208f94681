#pragma once

#include "oracle/case/case.h"

#include <lockstep/result.h>

#include <span>
#include <string>
#include <vector>

namespace lockstep::fuzz {

/// A function and what is to replace it, each cut out of its file with all that it needs.
struct RewritePair {
  /// Of the function in both cases.
  std::string name;
  oracle::Case source;
  oracle::Case target;
  /// What the user calls the two: `@src` and `@tgt`, or `@f of old.ll` and `@f of new.ll`.
  std::string sourceTitle;
  std::string targetTitle;
};

/// Of one LLVM file: `@src` with `@tgt`, `@src2` with `@tgt2` and so on. Of two: the functions that
/// both define. It is an error if there is none. `lacking` gets the functions with no counterpart.
Result<std::vector<RewritePair>> readPairs(std::span<const std::string> paths,
                                           std::vector<std::string> &lacking);

} // namespace lockstep::fuzz
