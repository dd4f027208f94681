#include "backend/codegen/legalize/runtime.h"

#include "backend/codegen/legalize/legalize.h"
#include "backend/codegen/legalize/types.h"
#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"

#include <emmintrin.h>

#include <bit>
#include <cmath>
#include <cstring>

namespace lockstep::codegen::legalizer {
namespace {

using ir::SignedBits;

template <typename Integer> Integer quotient(Integer x, Integer y) { return x / y; }
template <typename Integer> Integer remainder(Integer x, Integer y) { return x % y; }
template <typename Float, typename Integer> Float toFloat(Integer x) {
  return static_cast<Float>(x);
}

/// Serves both signednesses. A value out of range gives poison, so it must not be undefined here.
Bits toInteger(double x) {
  constexpr double kLimit = 0x1p128;
  const double magnitude = std::fabs(x);
  const Bits bits = magnitude < kLimit ? static_cast<Bits>(magnitude) : 0;
  return x < 0 ? -bits : bits;
}

uint16_t toHalf(double x) { return static_cast<uint16_t>(ir::fromDouble(kF16, x)); }

double floatRemainder(double x, double y) { return std::fmod(x, y); }
template <typename Float> Float fusedMultiplyAdd(Float x, Float y, Float addend) {
  return std::fma(x, y, addend);
}
double scale(double x, int exponent) { return std::ldexp(x, exponent); }

/// Returned in xmm0 and eax, like the two results of a function of the IR.
struct Decomposed {
  double fraction;
  int exponent;
};

Decomposed decompose(double x) {
  Decomposed result{};
  result.fraction = std::frexp(x, &result.exponent);
  return result;
}

// With a size of zero the IR allows any pointer, which C does not.
void moveBytes(void *to, const void *from, size_t size) {
  if (size != 0) {
    std::memmove(to, from, size);
  }
}

void setBytes(void *to, int byte, size_t size) {
  if (size != 0) {
    std::memset(to, byte, size);
  }
}

/// Returns the old value.
Bits compareAndSwap(Bits *cell, Bits expected, Bits replacement) {
  auto low = static_cast<uint64_t>(expected);
  auto high = static_cast<uint64_t>(expected >> kWordBits);
  asm volatile("lock cmpxchg16b %0"
               : "+m"(*cell), "+a"(low), "+d"(high)
               : "b"(static_cast<uint64_t>(replacement)),
                 "c"(static_cast<uint64_t>(replacement >> kWordBits))
               : "memory", "cc");
  return Bits{high} << kWordBits | low;
}

/// An aligned vector load is atomic on processors with AVX, and unlike cmpxchg16b it can read
/// constant data.
Bits loadAtomically(Bits *cell) {
  if (!__builtin_cpu_supports("avx")) {
    return compareAndSwap(cell, 0, 0);
  }
  __m128i loaded;
  asm volatile("movdqa %1, %0" : "=x"(loaded) : "m"(*cell) : "memory");
  return std::bit_cast<Bits>(loaded);
}

struct Symbol {
  Symbol() = default;
  template <typename Function>
  Symbol(std::string_view name, Function *function)
      : name(name), address(reinterpret_cast<void *>(function)) {}

  std::string_view name;
  void *address = nullptr;
};

// The dots keep these names apart from those of a module that comes from C.
Symbol symbolOf(Helper helper) {
  switch (helper) {
  case Helper::UDiv128:
    return {"lockstep.udiv.i128", quotient<Bits>};
  case Helper::SDiv128:
    return {"lockstep.sdiv.i128", quotient<SignedBits>};
  case Helper::URem128:
    return {"lockstep.urem.i128", remainder<Bits>};
  case Helper::SRem128:
    return {"lockstep.srem.i128", remainder<SignedBits>};
  case Helper::Signed128ToF32:
    return {"lockstep.sitofp.f32", toFloat<float, SignedBits>};
  case Helper::Signed128ToF64:
    return {"lockstep.sitofp.f64", toFloat<double, SignedBits>};
  case Helper::Unsigned128ToF32:
    return {"lockstep.uitofp.f32", toFloat<float, Bits>};
  case Helper::Unsigned128ToF64:
    return {"lockstep.uitofp.f64", toFloat<double, Bits>};
  case Helper::F64To128:
    return {"lockstep.fptoi.i128", toInteger};
  case Helper::F64ToF16:
    return {"lockstep.fptrunc.f16", toHalf};
  case Helper::FRem:
    return {"lockstep.frem.f64", floatRemainder};
  case Helper::FmaF32:
    return {"lockstep.fma.f32", fusedMultiplyAdd<float>};
  case Helper::FmaF64:
    return {"lockstep.fma.f64", fusedMultiplyAdd<double>};
  case Helper::Ldexp:
    return {"lockstep.ldexp.f64", scale};
  case Helper::Frexp:
    return {"lockstep.frexp.f64", decompose};
  case Helper::MemMove:
    return {"lockstep.memmove", moveBytes};
  case Helper::MemSet:
    return {"lockstep.memset", setBytes};
  case Helper::AtomicLoad128:
    return {"lockstep.load.atomic.i128", loadAtomically};
  case Helper::CmpXchg128:
    return {"lockstep.cmpxchg.i128", compareAndSwap};
  }
  return {};
}

} // namespace

std::string_view nameOf(Helper helper) { return symbolOf(helper).name; }

} // namespace lockstep::codegen::legalizer

namespace lockstep::codegen {

void *runtimeFunction(std::string_view name) {
  for (size_t index = 0; index < legalizer::kHelperCount; ++index) {
    const auto symbol = legalizer::symbolOf(static_cast<legalizer::Helper>(index));
    if (symbol.name == name) {
      return symbol.address;
    }
  }
  return nullptr;
}

} // namespace lockstep::codegen
