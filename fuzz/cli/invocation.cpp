#include "fuzz/cli/command.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <cmath>

namespace lockstep::fuzz {
namespace {

constexpr unsigned kDecimal = 10;

} // namespace

std::unexpected<Error> badValue(const Option &option, std::string_view value,
                                std::string_view wanted) {
  return fail(fmt::format("{}: '{}' is not {}", option.name(), value, wanted));
}

std::vector<std::string> Invocation::values(const Option &option) const {
  return has(option) ? given.at(option.name()) : std::vector<std::string>();
}

std::optional<std::string> Invocation::value(const Option &option) const {
  return has(option) ? std::optional(values(option).front()) : std::nullopt;
}

Result<std::optional<uint64_t>> Invocation::number(const Option &option, uint64_t least,
                                                   uint64_t most) const {
  const std::optional<std::string> text = value(option);
  if (!text) {
    return std::nullopt;
  }
  uint64_t number = 0;
  if (llvm::StringRef(*text).getAsInteger(kDecimal, number) || number < least || number > most) {
    return badValue(option, *text, fmt::format("a whole number from {} to {}", least, most));
  }
  return number;
}

Result<std::optional<double>> Invocation::seconds(const Option &option) const {
  static const std::map<std::string_view, double> units = {
      {"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}};
  const std::optional<std::string> text = value(option);
  if (!text) {
    return std::nullopt;
  }
  const llvm::StringRef digits = llvm::StringRef(*text).take_front(
      std::min(text->find_first_not_of("0123456789."), text->size()));
  const auto unit = units.find(std::string_view(*text).substr(digits.size()));
  double amount = 0;
  if (unit == units.end() || digits.getAsDouble(amount) || amount <= 0 || !std::isfinite(amount)) {
    return badValue(option, *text, "a time such as 90s, 10m or 2h");
  }
  return amount * unit->second;
}

} // namespace lockstep::fuzz
