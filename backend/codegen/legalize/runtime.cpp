#include "backend/codegen/legalize/runtime.h"

#include "backend/codegen/legalize/legalize.h"
#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"

#include <algorithm>
#include <array>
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

double floatRemainder(double x, double y) { return std::fmod(x, y); }
template <typename Float> Float fusedMultiplyAdd(Float x, Float y, Float addend) {
  return std::fma(x, y, addend);
}
double scale(double x, int exponent) { return std::ldexp(x, exponent); }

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

struct Symbol {
  template <typename Function>
  Symbol(std::string_view name, std::string_view linkName, Function *function)
      : name(name), linkName(linkName), address(reinterpret_cast<void *>(function)) {}

  /// The dots keep it apart from the names of a module that comes from C.
  std::string_view name;
  /// That of the C library or the compiler's, where one of them has the same function.
  std::string_view linkName;
  void *address;
};

/// In the order of `Helper`.
const std::array<Symbol, kHelperCount> &helperSymbols() {
  static const std::array<Symbol, kHelperCount> symbols{{
      {"lockstep.udiv.i128", "__udivti3", quotient<Bits>},
      {"lockstep.sdiv.i128", "__divti3", quotient<SignedBits>},
      {"lockstep.urem.i128", "__umodti3", remainder<Bits>},
      {"lockstep.srem.i128", "__modti3", remainder<SignedBits>},
      {"lockstep.sitofp.f32", "__floattisf", toFloat<float, SignedBits>},
      {"lockstep.sitofp.f64", "__floattidf", toFloat<double, SignedBits>},
      {"lockstep.uitofp.f32", "__floatuntisf", toFloat<float, Bits>},
      {"lockstep.uitofp.f64", "__floatuntidf", toFloat<double, Bits>},
      {"lockstep.fptoi.i128", "lockstep_f64_to_i128", lockstep_f64_to_i128},
      {"lockstep.fptrunc.f16", "lockstep_f64_to_f16", lockstep_f64_to_f16},
      {"lockstep.frem.f64", "fmod", floatRemainder},
      {"lockstep.fma.f32", "fmaf", fusedMultiplyAdd<float>},
      {"lockstep.fma.f64", "fma", fusedMultiplyAdd<double>},
      {"lockstep.ldexp.f64", "ldexp", scale},
      {"lockstep.frexp.f64", "lockstep_frexp", lockstep_frexp},
      {"lockstep.memmove", "memmove", moveBytes},
      {"lockstep.memset", "memset", setBytes},
      {"lockstep.load.atomic.i128", "lockstep_load_i128", lockstep_load_i128},
      {"lockstep.cmpxchg.i128", "lockstep_cmpxchg_i128", lockstep_cmpxchg_i128},
  }};
  return symbols;
}

const Symbol *findHelper(std::string_view name) {
  const auto *found = std::ranges::find(helperSymbols(), name, &Symbol::name);
  return found != helperSymbols().end() ? found : nullptr;
}

} // namespace

std::string_view nameOf(Helper helper) { return helperSymbols()[static_cast<size_t>(helper)].name; }

/// Serves both signednesses. A value out of range gives poison, so it must not be undefined here.
Bits lockstep_f64_to_i128(double x) {
  constexpr double kLimit = 0x1p128;
  const double magnitude = std::fabs(x);
  const Bits bits = magnitude < kLimit ? static_cast<Bits>(magnitude) : 0;
  return x < 0 ? -bits : bits;
}

uint16_t lockstep_f64_to_f16(double x) { return static_cast<uint16_t>(ir::fromDouble(kF16, x)); }

Decomposed lockstep_frexp(double x) {
  Decomposed result{};
  result.fraction = std::frexp(x, &result.exponent);
  return result;
}

} // namespace lockstep::codegen::legalizer

namespace lockstep::codegen {

void *runtimeFunction(std::string_view name) {
  const legalizer::Symbol *symbol = legalizer::findHelper(name);
  return symbol != nullptr ? symbol->address : nullptr;
}

std::string_view runtimeLinkName(std::string_view name) {
  const legalizer::Symbol *symbol = legalizer::findHelper(name);
  return symbol != nullptr ? symbol->linkName : name;
}

} // namespace lockstep::codegen
