#include "backend/x64/cpu.h"

#include <cpuid.h>

namespace lockstep::x64 {
namespace {

constexpr unsigned kBasicFeatures = 1;
constexpr unsigned kStructuredFeatures = 7;
constexpr unsigned kExtendedFeatures = 0x80000001;

struct Leaf {
  explicit Leaf(unsigned number) { __get_cpuid_count(number, 0, &eax, &ebx, &ecx, &edx); }

  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
};

bool hasAll(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

Cpu detect() {
  const unsigned basic = Leaf(kBasicFeatures).ecx;
  if (!hasAll(basic, bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B)) {
    return Cpu::Baseline;
  }
  // The builtin also knows whether the system saves the AVX registers.
  __builtin_cpu_init();
  const bool isV3 = __builtin_cpu_supports("avx2") &&
                    hasAll(basic, bit_FMA | bit_F16C | bit_MOVBE) &&
                    hasAll(Leaf(kStructuredFeatures).ebx, bit_BMI | bit_BMI2) &&
                    hasAll(Leaf(kExtendedFeatures).ecx, bit_LZCNT);
  return isV3 ? Cpu::V3 : Cpu::V2;
}

} // namespace

Cpu hostCpu() {
  // In a virtual machine, one `cpuid` takes longer than compiling a small function.
  static const Cpu level = detect();
  return level;
}

} // namespace lockstep::x64
