#pragma once

#include "terms.h"

#include <span>
#include <string>

namespace gccjit_plugin {

/// What GCC calls the function with this index. A case's own names need not be identifiers.
std::string symbolOf(size_t function);

/// Adds every function that the module defines. Its globals already lie at `globals`.
void addFunctions(const Terms &terms, const lockstep_module &module,
                  std::span<uint8_t *const> globals);

} // namespace gccjit_plugin
