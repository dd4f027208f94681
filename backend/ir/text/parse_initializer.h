#pragma once

#include "backend/ir/text/lexer.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <cstddef>
#include <vector>

namespace lockstep::ir {

/// What the globals of one text may hold together, so that a short file cannot exhaust memory.
inline constexpr size_t kMaxGlobalBytes = size_t{256} * 1024 * 1024;

/// Fills in the bytes, element, natural alignment and relocations of `global`, within `room` bytes.
/// Symbols may be defined further on, so this returns the name that each relocation refers to.
Result<std::vector<Token>> parseInitializer(Lexer &lexer, Global &global, size_t room);

} // namespace lockstep::ir
