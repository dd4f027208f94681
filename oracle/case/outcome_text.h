#pragma once

#include "oracle/case/outcome.h"

#include <lockstep/module.h>

#include <span>
#include <string>
#include <vector>

// Outcomes as run lines state them. docs/cases.md has the grammar.
namespace lockstep::oracle {

/// `@table+8`.
std::string formatAddress(const Module &module, const Address &address);

/// `6`, `{6, nan}`, or nothing if there are no types.
std::string formatResults(const Module &module, std::span<const Type> types,
                          const Pattern &results);

/// `@count = 7` and the like, for wherever `memory` differs from `baseline`.
std::vector<std::string> formatMemory(const Module &module, const Pattern &memory,
                                      const Pattern &baseline);

/// `output "hi\0A"`.
std::string formatOutput(std::string_view output);

/// `exit 3 (5, f64 nan)`.
std::string formatExit(const Module &module, const Exit<Pattern> &exit);

/// `== 6, @count = 7, nothing else`. Empty if nothing is stated.
std::string formatExpectation(const Module &module, std::span<const Type> resultTypes,
                              const Expectation &expectation);

/// The type that a global's contents have where a run line gives none.
Type fieldTypeOf(const Global &global);

/// Whether a call can do nothing but return results, so that they are its whole outcome.
bool hasOnlyResults(const Module &module);

} // namespace lockstep::oracle
