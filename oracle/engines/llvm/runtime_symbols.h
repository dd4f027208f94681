#pragma once

#include <string_view>

namespace lockstep::oracle {

/// A function that LLVM's code may call although the module does not declare it, such as
/// `__divti3`; null for any other name. None has an effect beyond the memory that it is given.
void *findRuntimeSymbol(std::string_view name);

} // namespace lockstep::oracle
