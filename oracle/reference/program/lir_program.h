#pragma once

#include "oracle/reference/program/program.h"

#include <memory>

namespace lockstep::oracle {

/// Routine i is that of function i, and a site is the index of a `Value`. The module must be valid,
/// and outlive the program.
std::unique_ptr<Program> makeLirProgram(const Module &module, const Decoding &decoding = {});
/// For a module that stands for `outline`: what each of its globals and then functions is there.
std::unique_ptr<Program> makeLirProgram(const Module &module, const Module &outline,
                                        std::vector<Address> identities, const Decoding &decoding);

} // namespace lockstep::oracle
