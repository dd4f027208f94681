#include "backend/ir/text/literal.h"

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "backend/ir/text/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace lockstep::ir {
namespace {

constexpr int kDecimal = 10;
constexpr int kHexadecimal = 16;
/// Integers of a greater magnitude are more often masks than numbers, and read better in hex.
constexpr SignedBits kLargestDecimal = 1'000'000;

bool hasHexPrefix(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X");
}

std::unexpected<Error> malformed(Type type, std::string_view text) {
  return fail(fmt::format("'{}' is not a constant of type {}", text, toString(type)));
}

std::unexpected<Error> outOfRange(Type type, std::string_view text) {
  return fail(fmt::format("{} does not fit in {}", text, toString(type)));
}

template <typename Number, typename... Format>
Result<Number> readWhole(Type type, std::string_view text, std::string_view digits,
                         Format... format) {
  Number number{};
  const auto [end, status] = std::from_chars(digits.begin(), digits.end(), number, format...);
  if (status == std::errc::invalid_argument || end != digits.end()) {
    return malformed(type, text);
  }
  if (status == std::errc::result_out_of_range) {
    return outOfRange(type, text);
  }
  return number;
}

Result<Bits> parseInteger(Type type, std::string_view text) {
  const bool negative = text.starts_with('-');
  std::string_view digits = text.substr(negative ? 1 : 0);
  const bool hex = hasHexPrefix(digits);
  digits.remove_prefix(hex ? 2 : 0);
  const Result<Bits> magnitude = readWhole<Bits>(type, text, digits, hex ? kHexadecimal : kDecimal);
  if (!magnitude) {
    return magnitude;
  }
  if (*magnitude > (negative ? signBit(type.bits()) : lowMask(type.bits()))) {
    return outOfRange(type, text);
  }
  return (negative ? -*magnitude : *magnitude) & lowMask(type.bits());
}

Result<Bits> parseFloat(Type type, std::string_view text) {
  if (hasHexPrefix(text)) {
    return parseInteger(type, text);
  }
  // A float is read as such, since reading it through a double would round twice.
  if (type == kF32) {
    const Result<float> number = readWhole<float>(type, text, text);
    return number ? Result<Bits>(fromDouble(type, *number)) : std::unexpected(number.error());
  }
  const Result<double> number = readWhole<double>(type, text, text);
  if (!number) {
    return std::unexpected(number.error());
  }
  const Bits bits = fromDouble(type, *number);
  if (std::isfinite(*number) && std::isinf(toDouble(type, bits))) {
    return outOfRange(type, text);
  }
  return bits;
}

std::string formatFloat(Type type, Bits bits) {
  if (isNanBits(type, bits)) {
    return fmt::format("{:#x}", bits);
  }
  const double number = toDouble(type, bits);
  std::string text =
      type == kF64 ? fmt::to_string(number) : fmt::to_string(static_cast<float>(number));
  const bool looksLikeAnInteger = text.find_first_not_of("-0123456789") == std::string::npos;
  return looksLikeAnInteger ? text + ".0" : text;
}

} // namespace

Result<Bits> parseScalar(Type type, std::string_view text) {
  if (type.isFloat()) {
    return parseFloat(type.element(), text);
  }
  if (type.element() == kI1 && (text == "true" || text == "false")) {
    return text == "true" ? 1 : 0;
  }
  if (type.isPointer() && text == "null") {
    return 0;
  }
  return parseInteger(type.element(), text);
}

std::string formatScalar(Type type, Bits bits) {
  if (type.isFloat()) {
    return formatFloat(type.element(), bits);
  }
  if (type.isPointer() && bits == 0) {
    return "null";
  }
  if (type.bits() == 1) {
    return bits == 0 ? "0" : "1";
  }
  const SignedBits number = asSigned(bits, type.bits());
  const bool small = number >= -kLargestDecimal && number <= kLargestDecimal;
  return small ? fmt::format("{}", number) : fmt::format("{:#x}", bits);
}

std::string formatConstant(Type type, std::span<const Bits> lanes) {
  if (!type.isVector()) {
    return formatScalar(type, lanes.front());
  }
  std::string text;
  for (const Bits lane : lanes) {
    text += text.empty() ? "<" : ", ";
    text += formatScalar(type, lane);
  }
  return text + ">";
}

} // namespace lockstep::ir
