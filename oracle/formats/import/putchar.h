#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace lockstep::oracle {

/// When optimising, glibc's header turns `putchar(c)` into `putc(c, stdout)`. This turns it back.
void restorePutchar(llvm::Module &module);

} // namespace lockstep::oracle
