#pragma once

#include <lockstep/module.h>

#include <string>

namespace lockstep::ir {

/// `@name`, `@name+8` or `@name-8`.
std::string formatAddress(const Module &module, const Address &address);

/// What follows `global` or `constant`, without the alignment.
std::string formatInitializer(const Module &module, const Global &global);

} // namespace lockstep::ir
