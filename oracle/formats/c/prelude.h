#pragma once

#include "oracle/formats/c/c_text.h"

#include <string>
#include <string_view>

namespace lockstep::oracle::c {

/// The basic types, and those helpers and library functions that `code` names.
std::string preludeFor(std::string_view code, const CDialect &dialect);

/// Whether the prelude declares this function of the C library.
bool isLibraryFunction(std::string_view name);

} // namespace lockstep::oracle::c
