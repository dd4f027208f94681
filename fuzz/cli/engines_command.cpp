#include "fuzz/campaign/exit_status.h"
#include "fuzz/cli/command.h"
#include "fuzz/finding/json.h"
#include "generators/generator.h"

#include <fmt/format.h>

#include <iostream>

namespace lockstep::fuzz {
namespace {

std::string formatListing(std::span<const ListedEngine> engines) {
  std::string text = "Engines, for -e NAME[:OPTION,...]\n";
  for (const auto &[kind, info] : engines) {
    text += fmt::format("  {:<12} {}\n", kind->name, kind->summary);
    if (info) {
      text += fmt::format("  {:<12} version: {}\n", "", info->version);
    }
    if (!kind->options.empty()) {
      text += fmt::format("  {:<12} options: {}\n", "", kind->options);
    }
  }
  text += "\nGenerators, for -g NAME\n";
  for (const generators::Generator &generator : generators::allGenerators()) {
    text += fmt::format("  {:<12} {}\n", generator.name, generator.summary);
  }
  return text;
}

Result<int> listEngines(const Invocation &invocation) {
  std::vector<ListedEngine> engines;
  for (const oracle::EngineKind &kind : invocation.registry->kinds()) {
    const auto engine = invocation.registry->create(kind.name);
    engines.push_back({&kind, engine ? std::optional((*engine)->info()) : std::nullopt});
  }
  std::cout << (invocation.has(kJsonOption) ? enginesJson(engines) : formatListing(engines));
  return kExitClean;
}

} // namespace

Command enginesCommand() {
  return {"engines",
          "List the engines with their options, and the generators",
          "lockstep engines --json",
          {kJsonOption},
          listEngines};
}

} // namespace lockstep::fuzz
