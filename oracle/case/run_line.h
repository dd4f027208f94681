#pragma once

#include "backend/ir/text/lexer.h"
#include "oracle/case/case.h"

#include <lockstep/result.h>

#include <optional>
#include <span>

// Reads the parts of a run line. docs/cases.md has the grammar.
namespace lockstep::oracle {

/// `@gcd`, which the module must define.
Result<FunctionId> parseFunctionName(ir::Lexer &lexer, const Module &module);

/// `@gcd(12, -18)`.
Result<Call> parseCall(ir::Lexer &lexer, const Module &module);

/// All that is left of the line, such as `== 6, @count = 7`. Nothing if it is at its end.
Result<std::optional<Expectation>> parseExpectation(ir::Lexer &lexer, const Module &module,
                                                    std::span<const Type> resultTypes);

} // namespace lockstep::oracle
