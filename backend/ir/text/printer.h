#pragma once

#include <lockstep/module.h>

#include <string>

namespace lockstep::ir {

/// One instruction as `.lir` shows it, for a message. It takes time in proportion to the function.
std::string formatInstruction(const Module &module, FunctionId function, Value instruction);

/// `@name`, `@name+8` or `@name-8`.
std::string formatAddress(const Module &module, const Address &address);

/// What follows `global` or `constant`, without the alignment.
std::string formatInitializer(const Module &module, const Global &global);

} // namespace lockstep::ir
