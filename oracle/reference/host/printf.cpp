#include "oracle/reference/host/printf.h"

#include "backend/ir/try.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <limits>

namespace lockstep::oracle {
namespace {

template <typename T> using Parsed = std::expected<T, std::string_view>;

/// The longest conversion that C requires a library to manage.
constexpr int64_t kMaxField = 4095;

struct Conversion {
  std::string flags;
  int width = 0;
  /// Negative if there is none.
  int precision = -1;
  std::string_view length;
  char letter = 0;
};

template <typename T> Parsed<T> required(std::optional<T> argument) {
  if (!argument) {
    return std::unexpected("an argument does not suit the format");
  }
  return *std::move(argument);
}

std::string_view takeAnyOf(std::string_view &text, std::string_view set) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(set));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view &text, char wanted) {
  const bool found = text.starts_with(wanted);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

Parsed<int> parseField(std::string_view &text, PrintfArguments &arguments) {
  int64_t value = 0;
  if (take(text, '*')) {
    value = LOCKSTEP_TRY(required(arguments.nextInt()));
  } else if (const std::string_view digits = takeAnyOf(text, "0123456789"); !digits.empty()) {
    value = kMaxField + 1; // Stays if the number is too long to read.
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
  }
  if (std::abs(value) > kMaxField) {
    return std::unexpected("a width or precision in the format is above 4095");
  }
  return static_cast<int>(value);
}

Parsed<Conversion> parseConversion(std::string_view &text, PrintfArguments &arguments) {
  Conversion conversion;
  conversion.flags = takeAnyOf(text, "-+ #0");
  conversion.width = LOCKSTEP_TRY(parseField(text, arguments));
  if (take(text, '.')) {
    conversion.precision = LOCKSTEP_TRY(parseField(text, arguments));
  }
  conversion.length = takeAnyOf(text, "hljzt");
  if (text.empty()) {
    return std::unexpected("the format ends within a conversion");
  }
  conversion.letter = text.front();
  text.remove_prefix(1);
  return conversion;
}

template <typename T>
std::string print(const Conversion &conversion, std::string_view length, T value) {
  const std::string format = fmt::format("%{}*.*{}{}", conversion.flags, length, conversion.letter);
  const auto into = [&](char *buffer, size_t size) {
    return std::snprintf(buffer, size, format.c_str(), conversion.width, conversion.precision,
                         value);
  };
  std::string text(static_cast<size_t>(into(nullptr, 0)), '\0');
  into(text.data(), text.size() + 1);
  return text;
}

constexpr std::string_view kUndefinedModifier =
    "a flag, precision or length in the format does not suit its conversion";

Parsed<std::string> printInteger(const Conversion &conversion, PrintfArguments &arguments) {
  const std::string_view length = conversion.length;
  if (conversion.flags.contains('#') && std::string_view("diu").contains(conversion.letter)) {
    return std::unexpected(kUndefinedModifier);
  }
  if (length.empty() || length == "h" || length == "hh") {
    return print(conversion, length, LOCKSTEP_TRY(required(arguments.nextInt())));
  }
  if (length.size() == 1 || length == "ll") {
    return print(conversion, "l", LOCKSTEP_TRY(required(arguments.nextLong())));
  }
  return std::unexpected(kUndefinedModifier);
}

Parsed<std::string> printText(const Conversion &conversion, PrintfArguments &arguments) {
  const bool isCharacter = conversion.letter == 'c';
  if (conversion.flags.find_first_of("#0") != std::string::npos || !conversion.length.empty() ||
      (isCharacter && conversion.precision >= 0)) {
    return std::unexpected(kUndefinedModifier);
  }
  const size_t limit =
      conversion.precision < 0 ? std::numeric_limits<size_t>::max() : conversion.precision;
  const std::string text =
      isCharacter ? std::string(1, static_cast<char>(LOCKSTEP_TRY(required(arguments.nextInt()))))
                  : LOCKSTEP_TRY(required(arguments.nextString(limit)));
  const size_t width = std::max<size_t>(std::abs(conversion.width), text.size());
  const std::string padding(width - text.size(), ' ');
  return conversion.width < 0 || conversion.flags.contains('-') ? text + padding : padding + text;
}

Parsed<std::string> printConversion(const Conversion &conversion, PrintfArguments &arguments) {
  if (std::string_view("diuoxX").contains(conversion.letter)) {
    return printInteger(conversion, arguments);
  }
  if (conversion.letter == 'c' || conversion.letter == 's') {
    return printText(conversion, arguments);
  }
  if (!std::string_view("fFeEgGaA").contains(conversion.letter)) {
    return std::unexpected(
        "the format has a conversion other than d i u o x X c s f F e E g G a A");
  }
  if (!conversion.length.empty() && conversion.length != "l") {
    return std::unexpected(kUndefinedModifier);
  }
  return print(conversion, "", LOCKSTEP_TRY(required(arguments.nextDouble())));
}

} // namespace

std::expected<std::string, std::string_view>
formatPrintf(std::string_view format, PrintfArguments &arguments, size_t limit) {
  std::string text;
  while (!format.empty() && text.size() <= limit) {
    const char next = format.front();
    format.remove_prefix(1);
    if (next != '%' || take(format, '%')) {
      text += next;
      continue;
    }
    const Conversion conversion = LOCKSTEP_TRY(parseConversion(format, arguments));
    text += LOCKSTEP_TRY(printConversion(conversion, arguments));
  }
  return text;
}

} // namespace lockstep::oracle
