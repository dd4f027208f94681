#pragma once

#include "backend/ir/text/lexer.h"
#include "backend/ir/text/parse_basics.h"

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <span>

namespace lockstep::ir {

/// Reads from after a function's opening brace to its closing one.
Result<void> parseBody(Lexer &lexer, Module &module, FunctionId function,
                       std::span<const Token> parameterNames, const SymbolTable &symbols);

} // namespace lockstep::ir
