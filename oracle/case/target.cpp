#include "oracle/case/target.h"

#include <lockstep/type.h>

#include <algorithm>
#include <array>

namespace lockstep::oracle {
namespace {

// A case's `va_list` is that of x86-64, and other targets lay theirs out differently. Where a half
// is converted by library calls, their convention changes from release to release.
constexpr auto kTargets = std::to_array<Target>({
    {.name = "x86_64",
     .triple = kLlvmTriple,
     .dataLayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128",
     .cpu = "x86-64"},
    {.name = "aarch64",
     .triple = "aarch64-unknown-linux-gnu",
     .dataLayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128",
     .cpu = "generic",
     .emulator = "qemu-aarch64",
     .startStub = R"(enum { READ = 63, WRITE = 64, EXIT = 93 };
__asm__(".text\nlockstep_system_call: mov x8, x3; svc 0; ret");)",
     .cannot = "variadic"},
    {.name = "riscv64",
     .triple = "riscv64-unknown-linux-gnu",
     .dataLayout = "e-m:e-p:64:64-i64:64-i128:128-n64-S128",
     .cpu = "generic-rv64",
     .features = "+m,+a,+f,+d,+c",
     .abiFlag = "-target-abi=lp64d",
     .emulator = "qemu-riscv64",
     .startStub = R"(enum { READ = 63, WRITE = 64, EXIT = 93 };
__asm__(".text\nlockstep_system_call: mv a7, a3; ecall; ret");)",
     .cannot = "variadic,f16"},
    // Under QEMU 7.2 a loop of `lqarx` and `stqcx.` never ends.
    {.name = "powerpc64le",
     .triple = "powerpc64le-unknown-linux-gnu",
     .dataLayout = "e-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512",
     .cpu = "pwr8",
     .emulator = "qemu-ppc64le",
     .startStub = R"(enum { READ = 3, WRITE = 4, EXIT = 1 };
__asm__(".text\nlockstep_system_call: mr 0, 6; sc; bnslr; neg 3, 3; blr");)",
     .cannot = "variadic,f16,atomicrmw:65-128,cmpxchg:65-128"},
    // Before release 6, a NaN that IEEE 754 calls quiet is signalling on MIPS, and the reverse.
    {.name = "mips64el",
     .triple = "mips64el-unknown-linux-gnuabi64",
     .dataLayout = "e-m:e-i8:8:32-i16:16:32-i64:64-n32:64-S128",
     .cpu = "mips64r2",
     .emulator = "qemu-mips64el",
     .startStub = R"stub(enum { READ = 5000, WRITE = 5001, EXIT = 5058 };
__asm__(".text\n.set push\n.set noreorder\n"
        "lockstep_system_call: move $2, $7; syscall; dnegu $3, $2; jr $31; movn $2, $3, $7\n"
        /* A function finds its data through its own address in $25. */
        ".globl __start\n"
        "__start: lui $25, %hi(_start); daddiu $25, $25, %lo(_start); jr $25; nop\n.set pop");)stub",
     .cannot = "variadic,f16,f32,f64"},
});

constexpr bool hasMemoryOfReference(const Target &target) {
  return target.pointerSize == kPtr.storeSize() && target.byteOrder == std::endian::little;
}
static_assert(std::ranges::all_of(kTargets, hasMemoryOfReference),
              "the reference and the harness know only one pointer size and one byte order");

} // namespace

std::span<const Target> allTargets() { return kTargets; }

} // namespace lockstep::oracle
