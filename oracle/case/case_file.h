#pragma once

#include "oracle/case/case.h"

#include <lockstep/result.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// The newest version of the `.lir` format that is read, and the one that is written.
inline constexpr uint32_t kFormatVersion = 1;

/// The comments that `attachRunLines` reads: header and run lines, each ending in a newline.
std::string formatRunLines(const Case &subject);

/// A whole `.lir` file, or a `.ll` file for an LLVM case: header, run lines with what they state,
/// and module. `parseCase` reads either.
std::string formatCase(const Case &subject);

/// Whether a file with no run line and no `@main()` is an error.
enum class Calls : uint8_t { Required, Optional };

Result<Case> parseCase(std::string_view text, Calls calls = Calls::Required);
/// LLVM text, with or without a header, or bitcode.
Result<Case> parseLlvmCase(std::string_view contents, Calls calls = Calls::Required);

/// Gives a module the calls and header that the comments of `text` state, or else a call of
/// `@main()`. For formats other than `.lir`, whose comments start with `commentMark`. Calls that
/// the format itself makes come first.
Result<Case> attachRunLines(Module module, std::string_view text, char commentMark = ';',
                            std::vector<Call> ownCalls = {}, Calls calls = Calls::Required);

/// `@gcd(12, -18)`.
std::string formatCall(const Module &module, const Call &call);

} // namespace lockstep::oracle
