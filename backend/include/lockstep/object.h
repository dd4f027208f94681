#pragma once

#include <lockstep/compile.h>

#include <cstdint>
#include <vector>

namespace lockstep {

/// Compiles to the bytes of a position-independent ELF object file, with unwind tables. The linker
/// binds what the module declares, so `resolve` is not asked, and any `cpu` may be named.
Result<std::vector<uint8_t>> compileToObject(Module module, const CompileOptions &options = {});

} // namespace lockstep
