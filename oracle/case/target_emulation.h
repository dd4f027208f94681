#pragma once

#include "oracle/case/target.h"

#include <array>

// What the rows of target.cpp share: for each family, its start stub, what its features ask of the
// emulator, and that emulator's faults. A feature that is not listed needs nothing.
namespace lockstep::oracle::families {

inline constexpr std::string_view kX86Stub = R"stub(enum { READ = 3, WRITE = 4, EXIT = 1 };
__attribute__((force_align_arg_pointer)) void _start(void);
__asm__(".text\nlockstep_system_call: push %ebx; mov 8(%esp), %ebx; mov 12(%esp), %ecx\n"
        "mov 16(%esp), %edx; mov 20(%esp), %eax; int $0x80; pop %ebx; ret");)stub";

inline constexpr auto kX86Features = std::to_array<TargetFeature>({
    {.names = "avx512f", .instruction = "vpxord %zmm0, %zmm0, %zmm0"},
    {.names = "gfni", .instruction = "gf2p8mulb %xmm0, %xmm0"},
    {.names = "fma4 xop tbm avxvnni* avxifma avxneconvert raoint cmpccxadd"},
});

inline constexpr std::string_view kArmStub = R"(enum { READ = 3, WRITE = 4, EXIT = 1 };
__asm__(".text\n.p2align 2\n.type lockstep_system_call, %function\n"
        "lockstep_system_call: push {r7, lr}; mov r7, r3; svc 0; pop {r7, pc}");)";

inline constexpr auto kArmFeatures = std::to_array<TargetFeature>({{.names = "mve lob pacbti"}});

inline constexpr std::string_view kAArch64Stub = R"(enum { READ = 63, WRITE = 64, EXIT = 93 };
__asm__(".text\nlockstep_system_call: mov x8, x3; svc 0; ret");)";

inline constexpr auto kAArch64Features = std::to_array<TargetFeature>({
    {.names = "sve", .isScalable = true},
    {.names = "cssc", .instruction = ".arch_extension cssc; abs x9, x9"},
    {.names = "mops hbc rcpc3 lse128 lsfe lsui cmpbr cpa fprcvt faminmax lut fp8* pauth-lr sve2p* "
              "sve-b16b16 sve-bfscale sme2*"},
});

inline constexpr VectorLengths kSveLengths{
    .emulatorCpu = ",sve-default-vector-length={}", .bitsPerUnit = 8, .bitsPerVscale = 128};

inline constexpr std::string_view kRiscVStub = R"(enum { READ = 63, WRITE = 64, EXIT = 93 };
__asm__(".text\nlockstep_system_call: mv a7, a3; ecall; ret");)";

inline constexpr auto kRiscVFeatures = std::to_array<TargetFeature>({
    // Lanes that the code leaves open become all ones, so that relying on them shows.
    {.names = "zve32x",
     .emulatorCpu = ",v=true,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true",
     .isScalable = true},
    {.names = "zfh zfhmin zvfhmin", .emulatorCpu = ",Zfh=true"},
    {.names = "zbkb zbkc zbkx zicond zfa zcb zcmp zcmt zfbfmin zvbb zvbc zvkb zvfbf* zacas zabha "
              "zalasr zilsd zclsd zimop x*",
     .emulatorCpu = ",{}=true"},
    {.names = "zfinx e experimental-*"},
});

inline constexpr auto kRiscVFaults = std::to_array<EmulatorFault>({
    {.description = "dies as it translates a vector conversion that rounds to zero",
     .probe = R"(__asm__ volatile(".option arch, +v; vsetivli zero, 4, e16, mf2, ta, ma\n"
                 "vfncvt.rtz.x.f.w v9, v8");
return 0;)",
     .mnemonics = "vfcvt.rtz.x.f.v vfcvt.rtz.xu.f.v vfwcvt.rtz.x.f.v vfwcvt.rtz.xu.f.v "
                  "vfncvt.rtz.x.f.w vfncvt.rtz.xu.f.w vfncvt.rod.f.f.w"},
    {.description = "slides only half of a double into a vector",
     .probe = R"(double x = -2.5;
__asm__(".option arch, +v; vsetivli zero, 1, e64, m1, ta, ma\n"
        "vfslide1down.vf v8, v9, %0; vfmv.f.s %0, v8" : "+f"(x));
return x != -2.5;)",
     .mnemonics = "vfslide1down.vf vfslide1up.vf"},
});

inline constexpr VectorLengths kRvvLengths{
    .emulatorCpu = ",vlen={}", .bitsPerVscale = 64, .leastVscale = 2};

inline constexpr std::string_view kPowerStub = R"(enum { READ = 3, WRITE = 4, EXIT = 1 };
__asm__(".text\nlockstep_system_call: mr 0, 6; sc; bnslr; neg 3, 3; blr");)";

inline constexpr auto kPower64Features =
    std::to_array<TargetFeature>({{.names = "isa-future-instructions spe booke"}});

inline constexpr auto kPower32Features = std::to_array<TargetFeature>({
    {.names = "altivec", .emulatorCpu = "7450"},
    {.names = "64bit* vsx spe booke isel fsqrt fprnd fpcvt fcpsgn cmpb popcntd lfiwax"},
});

inline constexpr auto kPower64Faults = std::to_array<EmulatorFault>({
    {.description = "rounds twice from a 64-bit integer to a float",
     .probe = R"(unsigned long bits = 0x8000008000000001;
__asm__("mtvsrd 0, %0; xscvuxdsp 0, 0; mfvsrd %0, 0" : "+r"(bits) : : "f0");
return bits != 0x43e0000020000000;)",
     .mnemonics = "xscvuxdsp xscvsxdsp xvcvuxdsp xvcvsxdsp"},
    {.description = "lets a NaN spoil the later lanes of a conversion to integers",
     .probe = R"(unsigned long bits = 0x7fc0000000000000;
__asm__("mtvsrd 0, %0; xvcvspsxws 0, 0; mfvsrd %0, 0" : "+r"(bits) : : "f0");
return bits != 0x8000000000000000;)",
     .mnemonics = "xvcvspsxws xvcvspuxws xvcvspsxds xvcvspuxds xvcvdpsxws xvcvdpuxws xvcvdpsxds "
                  "xvcvdpuxds"},
    {.description = "never lets stqcx. succeed",
     .probe = R"(static _Alignas(16) volatile unsigned long cell[2] = {1, 2};
__asm__ volatile("lqarx 8, 0, %0; li 8, 3; li 9, 3; stqcx. 8, 0, %0"
                 : : "r"(cell) : "r8", "r9", "cr0", "memory");
return cell[0] != 3;)",
     .mnemonics = "stqcx.",
     .cannot = "atomicrmw:65-128,cmpxchg:65-128"},
});

inline constexpr std::string_view kSystemZStub = R"(enum { READ = 3, WRITE = 4, EXIT = 1 };
__asm__(".text\nlockstep_system_call: lgr %r1, %r5; svc 0; br %r14");)";

inline constexpr auto kSystemZFeatures = std::to_array<TargetFeature>(
    {{.names = "vector-enhancements-3 miscellaneous-extensions-4 soft-float"}});

inline constexpr auto kSystemZFaults = std::to_array<EmulatorFault>({
    {.description = "takes a float for a double in a widening multiplication",
     .probe = R"(double x = 0x1p-7;
__asm__("mdebr %0, %0" : "+f"(x));
return x != 1.0;)",
     .mnemonics = "mdebr mdeb"},
    {.description = "takes a double for a long double in a widening multiplication",
     .probe = R"(double x = 1.0;
__asm__("ldr %%f0, %0; mxdbr %%f0, %%f0; ldr %0, %%f0" : "+f"(x) : : "f0", "f2");
return x != 0x1.fp0;)",
     .mnemonics = "mxdbr mxdb"},
});

// A function finds its data through its own address in $25.
inline constexpr std::string_view kMips32Stub =
    R"stub(enum { READ = 4003, WRITE = 4004, EXIT = 4001 };
__asm__(".text\n.set push\n.set noreorder\n"
        "lockstep_system_call: move $2, $7; syscall; beqz $7, 1f; nop; li $2, -1; 1: jr $31; nop\n"
        ".globl __start\n"
        "__start: lui $25, %hi(_start); addiu $25, $25, %lo(_start); jr $25; nop\n.set pop");)stub";

inline constexpr std::string_view kMips64Stub =
    R"stub(enum { READ = 5000, WRITE = 5001, EXIT = 5058 };
__asm__(".text\n.set push\n.set noreorder\n"
        "lockstep_system_call: move $2, $7; syscall; beqz $7, 1f; nop; li $2, -1; 1: jr $31; nop\n"
        ".globl __start\n"
        "__start: lui $25, %hi(_start); daddiu $25, $25, %lo(_start); jr $25; nop\n.set pop");)stub";

inline constexpr auto kMips32Features = std::to_array<TargetFeature>({
    {.names = "dsp", .emulatorCpu = "74Kf"},
    {.names = "mips32r6", .runtimeFlags = "-march=mips32r6"},
    {.names = "msa micromips mips16 mips3 soft-float"},
});

inline constexpr auto kMips64Features = std::to_array<TargetFeature>({
    {.names = "cnmips", .emulatorCpu = "Octeon68XX"},
    {.names = "mips64r6", .runtimeFlags = "-march=mips64r6"},
    {.names = "msa dsp micromips mips16 soft-float"},
});

inline constexpr std::string_view kLoongArchStub = R"(enum { READ = 63, WRITE = 64, EXIT = 93 };
__asm__(".text\nlockstep_system_call: move $a7, $a3; syscall 0; jr $ra");)";

inline constexpr auto kLoongArchFeatures = std::to_array<TargetFeature>({
    {.names = "lsx", .instruction = "vxor.v $vr8, $vr8, $vr8"},
    {.names = "lasx", .instruction = "xvxor.v $xr8, $xr8, $xr8"},
    {.names = "frecipe lam-bh lamcas div32 scq"},
});

inline constexpr std::string_view kSparcStub = R"(enum { READ = 3, WRITE = 4, EXIT = 1 };
__asm__(".text\n.p2align 2\nlockstep_system_call: mov %o3, %g1; ta 0x6d; retl; nop");)";

inline constexpr auto kSparcFeatures =
    std::to_array<TargetFeature>({{.names = "vis3 ua2007 osa2011 soft-float"}});

inline constexpr std::string_view kHexagonStub = R"stub(enum { READ = 63, WRITE = 64, EXIT = 93 };
__asm__(".text\n.p2align 2\nlockstep_system_call:\n{ r6 = r3 }\n{ trap0(#1) }\n{ jumpr r31 }");)stub";

inline constexpr auto kHexagonFeatures =
    std::to_array<TargetFeature>({{.names = "v68 hvxv68 hvx-qfloat hvx-ieee-fp"}});

inline constexpr auto kHexagonFaults = std::to_array<EmulatorFault>({
    {.description = "loses the sign of a zero as it subtracts a product",
     .probe = R"c(unsigned bits = 0x80000000;
__asm__("%0 -= sfmpy(%1, %1)" : "+r"(bits) : "r"(0));
return bits != 0x80000000;)c",
     .mnemonics = "*-=?sfmpy(*"},
    {.description = "may hide a store from a load in the same packet",
     .probe = R"(unsigned cell = 1, got;
__asm__ volatile("p0 = cmp.gt(r0, r0)\n{ if (p0) memw(%1) = %2; %0 = memw(%1) }:mem_noshuf\n"
                 "{ memw(%1) = %2; %0 = memw(%1) }:mem_noshuf"
                 : "=&r"(got) : "r"(&cell), "r"(7) : "p0", "memory");
return got != 7;)",
     .mnemonics = "*:mem_noshuf"},
});

inline constexpr std::string_view kWasmStub = R"(enum { READ, WRITE, EXIT };
__attribute__((import_module("lockstep"), import_name("system_call")))
long lockstep_system_call(long first, const void *second, unsigned long third, long number);)";

inline constexpr auto kWasmFeatures =
    std::to_array<TargetFeature>({{.names = "wide-arithmetic fp16 relaxed-simd"}});

} // namespace lockstep::oracle::families
