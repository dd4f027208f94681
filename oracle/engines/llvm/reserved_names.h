#pragma once

#include "oracle/case/case.h"

#include <optional>
#include <string>
#include <string_view>

// A case may define its own @abs or @floor. LLVM would take the first for the C library's, and
// call the second to round a float, so such definitions get other names.
namespace lockstep::oracle {

/// The name under which a definition is given to LLVM.
std::string unreservedName(std::string_view name);

/// Nothing if the module is fine as it is.
std::optional<Module> renameReserved(const Module &module);

/// `makeSelfChecking`, renamed likewise. With no driver, the maths functions are the C library's.
Module selfCheckingForLlvm(const Case &subject);

} // namespace lockstep::oracle
