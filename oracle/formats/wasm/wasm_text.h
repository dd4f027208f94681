#pragma once

#include <lockstep/module.h>
#include <lockstep/result.h>

#include <string>
#include <string_view>

namespace lockstep::oracle {

/// A profile of what would need a library of arithmetic, which WebAssembly does not have.
inline constexpr std::string_view kWasmCannot =
    "f16,frem,fma,ldexp,frexp,"
    "udiv:65-128,sdiv:65-128,urem:65-128,srem:65-128,"
    "vector.udiv:65-128,vector.sdiv:65-128,vector.urem:65-128,vector.srem:65-128,"
    "fshl:65-127,fshr:65-127,vector.fshl:65-127,vector.fshr:65-127,"
    "sitofp:65-128,uitofp:65-128,fptosi:65-128,fptoui:65-128,fptosi.sat:65-128,fptoui.sat:65-128,"
    "vector.sitofp:65-128,vector.uitofp:65-128,vector.fptosi:65-128,vector.fptoui:65-128,"
    "vector.fptosi.sat:65-128,vector.fptoui.sat:65-128,"
    "load.atomic:65-128,store.atomic:65-128,atomicrmw:65-128,cmpxchg:65-128";

/// Names a function that the module declares and runtime.wat does not have.
Result<void> checkWasmLibrary(const Module &module);

/// The text of a WASI command that exits with what `main` returns. With no `main`, it exports every
/// function. Pointers keep their 64 bits, so memory holds what it does on the host.
Result<std::string> toWasmText(Module module);

} // namespace lockstep::oracle
