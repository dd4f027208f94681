#include "oracle/formats/wasm/forms.h"

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"

#include <fmt/format.h>

#include <cmath>

namespace lockstep::oracle::wasm {
namespace {

std::string shapeName(Type type) {
  return fmt::format("{}{}x{}", type.isFloat() ? 'f' : 'i', type.bits(), type.lanes());
}

std::string literal(Type type, Bits bits) {
  if (!type.isFloat()) {
    return std::to_string(static_cast<int64_t>(ir::asSigned(bits, type.bits())));
  }
  const double number = type == kF32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                     : std::bit_cast<double>(static_cast<uint64_t>(bits));
  if (!std::isnan(number)) {
    return fmt::format("{:a}", number);
  }
  const auto payload = static_cast<uint64_t>(bits & ir::lowMask(ir::mantissaBits(type)));
  return fmt::format("{}nan:{:#x}", (bits & ir::signBit(type.bits())) != 0 ? "-" : "", payload);
}

} // namespace

std::string_view valueType(Type type) {
  if (type.isVector()) {
    return "v128";
  }
  if (type.isFloat()) {
    return type == kF32 ? "f32" : "f64";
  }
  return type.bits() <= kI32.bits() ? "i32" : "i64";
}

std::string instructionName(Type type, std::string_view name) {
  return fmt::format("{}.{}", type.isVector() ? shapeName(type) : valueType(type), name);
}

std::string constant(Type type, Bits bits) {
  return typed(type, "const", literal(type.bits() < kI32.bits() ? kI32 : type, bits));
}

std::string vectorConstant(Type type, std::span<const Bits> lanes) {
  std::string text = shapeName(type);
  for (const Bits lane : lanes) {
    text += " " + literal(type.element(), lane);
  }
  return form("v128.const", text);
}

std::string masked(Type type, const std::string &x) {
  const bool isNarrow = type.bits() < kI32.bits();
  return isNarrow ? form("i32.and", x, constant(kI32, ir::lowMask(type.bits()))) : x;
}

std::string signExtended(Type type, const std::string &x) {
  if (type == kI1) {
    return form("i32.sub", constant(kI32, 0), x);
  }
  return type.bits() < kI32.bits() ? form(fmt::format("i32.extend{}_s", type.bits()), x) : x;
}

} // namespace lockstep::oracle::wasm
