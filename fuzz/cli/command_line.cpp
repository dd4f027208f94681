#include "fuzz/cli/command_line.h"

#include "fuzz/store/version.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace lockstep::fuzz {
namespace {

constexpr const char *kSummary =
    "Finds wrong code in IR builders and code generators, by running programs on them\n"
    "and on a reference interpreter.";
constexpr const char *kFooter = "Example:\n  lockstep fuzz --time 10m\n\n"
                                "Exit status: 0 for nothing new, 1 for a new finding, 2 for an "
                                "error.\nEach command has a --help of its own.";

void declare(CLI::App &parser, const Option &option) {
  using Use = Option::Use;
  const std::string flags(option.flags);
  const std::string help(option.help);
  if (option.valueName.empty() && !option.isPositional()) {
    parser.add_flag(flags, help)->disable_flag_override();
    return;
  }
  CLI::Option *declared = parser.add_option(flags, CLI::callback_t(), help);
  declared->required(option.use == Use::Required || option.use == Use::RepeatedAndRequired);
  const bool repeats = option.use == Use::Repeated || option.use == Use::RepeatedAndRequired;
  if (repeats) {
    // A flag takes one value each time, or `-e native corpus` would name two engines.
    declared->expected(1, CLI::detail::expected_max_vector_size)
        ->allow_extra_args(option.isPositional());
  }
  if (!option.isPositional()) {
    declared->type_name(std::string(option.valueName))
        ->option_text(fmt::format("{}{}", option.valueName, repeats ? " ..." : ""));
  }
}

Invocation invocationOf(const CLI::App &parser, const Command &command) {
  Invocation invocation;
  for (const Option &option : command.options) {
    if (const CLI::Option *parsed = parser.get_option(std::string(option.name())); *parsed) {
      invocation.given[option.name()] = parsed->results();
    }
  }
  return invocation;
}

} // namespace

Result<CommandLine> parseCommandLine(std::span<const Command> commands,
                                     const std::vector<std::string> &arguments) {
  if (arguments.empty()) {
    return fail("no command was given; see 'lockstep --help'");
  }
  const auto command = std::ranges::find(commands, arguments.front(), &Command::name);
  if (command == commands.end() && !arguments.front().starts_with('-')) {
    return fail(fmt::format("unknown command '{}'; see 'lockstep --help'", arguments.front()));
  }

  CLI::App parser(kSummary, "lockstep");
  parser.set_version_flag("--version", versionLine());
  parser.footer(kFooter)->require_subcommand(0, 1);
  for (const Command &each : commands) {
    CLI::App *own = parser.add_subcommand(std::string(each.name), std::string(each.summary));
    own->group("Commands")->footer(fmt::format("Example:\n  {}", each.example));
    for (const Option &option : each.options) {
      declare(*own, option);
    }
  }
  try {
    parser.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp &) {
    return CommandLine{.answer = parser.help()};
  } catch (const CLI::CallForVersion &) {
    return CommandLine{.answer = versionLine() + "\n"};
  } catch (const CLI::ParseError &error) {
    const std::string name = command == commands.end() ? "" : arguments.front() + " ";
    return fail(fmt::format("{}; see 'lockstep {}--help'", error.what(), name));
  }
  if (command == commands.end()) {
    return fail("the command comes first; see 'lockstep --help'");
  }
  return CommandLine{.command = &*command,
                     .invocation = invocationOf(*parser.get_subcommands().front(), *command)};
}

} // namespace lockstep::fuzz
