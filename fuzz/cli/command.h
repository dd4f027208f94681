#pragma once

#include "oracle/engines/registry.h"

#include <lockstep/result.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::fuzz {

struct Option {
  enum class Use : uint8_t { Optional, Required, Repeated, RepeatedAndRequired };

  /// "--jobs", "-e,--engine", or a word in capitals for a positional argument.
  std::string_view flags;
  /// What help calls its value; empty for a switch and for a positional argument.
  std::string_view valueName;
  std::string_view help;
  Use use = Use::Optional;

  /// The long one of its flags, by which messages and `Invocation` know it.
  constexpr std::string_view name() const { return flags.substr(flags.rfind(',') + 1); }
  constexpr bool isPositional() const { return !flags.starts_with('-'); }
};

/// A command line that has been parsed.
struct Invocation {
  const oracle::EngineRegistry *registry = nullptr;
  /// As typed, without the program's name.
  std::vector<std::string> arguments;
  /// By the option's name. A switch that is given has one value.
  std::map<std::string_view, std::vector<std::string>> given;

  bool has(const Option &option) const { return given.contains(option.name()); }
  std::vector<std::string> values(const Option &option) const;
  std::optional<std::string> value(const Option &option) const;
  /// A decimal number in a range.
  Result<std::optional<uint64_t>> number(const Option &option, uint64_t least = 0,
                                         uint64_t most = UINT64_MAX) const;
  /// From `90s`, `10m` or `2h`.
  Result<std::optional<double>> seconds(const Option &option) const;
};

/// "--jobs: 'x' is not WHAT".
std::unexpected<Error> badValue(const Option &option, std::string_view value,
                                std::string_view wanted);

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  std::vector<Option> options;
  /// Gives the exit status. An error is printed, and means status 2.
  Result<int> (*run)(const Invocation &invocation) = nullptr;
};

inline constexpr Option kJsonOption{"--json", "", "Print the result as one JSON object"};

/// In the order in which help lists them.
std::vector<Command> allCommands();

} // namespace lockstep::fuzz
