#include "oracle/engines/llvm_release/llvm_targets.h"

#include "oracle/engines/llvm/llvm_options.h"

#include <array>

namespace lockstep::oracle {

std::span<const LlvmTarget> llvmTargets() {
  // A case's `va_list` is that of x86-64, and other targets lay theirs out differently. Where a
  // half is converted by library calls, their convention changes from release to release.
  static constexpr auto kTargets = std::to_array<LlvmTarget>({
      {.name = "x86_64",
       .triple = kLlvmTriple,
       .cpu = "x86-64",
       .oldDataLayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"},
      {.name = "aarch64",
       .triple = "aarch64-unknown-linux-gnu",
       .cpu = "generic",
       .emulator = "qemu-aarch64",
       .cannot = "variadic",
       .oldDataLayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"},
      {.name = "riscv64",
       .triple = "riscv64-unknown-linux-gnu",
       .cpu = "generic-rv64",
       .features = "+m,+a,+f,+d,+c",
       .abiFlag = "-target-abi=lp64d",
       .emulator = "qemu-riscv64",
       .cannot = "variadic,f16",
       .oldDataLayout = "e-m:e-p:64:64-i64:64-i128:128-n64-S128"},
      // Under QEMU 7.2 a loop of `lqarx` and `stqcx.` never ends.
      {.name = "powerpc64le",
       .triple = "powerpc64le-unknown-linux-gnu",
       .cpu = "pwr8",
       .emulator = "qemu-ppc64le",
       .cannot = "variadic,f16,atomicrmw:65-128,cmpxchg:65-128",
       .oldDataLayout = "e-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512"},
      // Before release 6, a NaN that IEEE 754 calls quiet is signalling on MIPS, and the reverse.
      {.name = "mips64el",
       .triple = "mips64el-unknown-linux-gnuabi64",
       .cpu = "mips64r2",
       .emulator = "qemu-mips64el",
       .cannot = "variadic,f16,f32,f64",
       .oldDataLayout = "e-m:e-i8:8:32-i16:16:32-i64:64-n32:64-S128"},
  });
  return kTargets;
}

} // namespace lockstep::oracle
