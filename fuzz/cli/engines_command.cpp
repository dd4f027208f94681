#include "backend/ir/try.h"
#include "fuzz/abilities/abilities.h"
#include "fuzz/abilities/engine_set.h"
#include "fuzz/abilities/wrapper_faults.h"
#include "fuzz/campaign/exit_status.h"
#include "fuzz/cli/command.h"
#include "fuzz/store/json.h"
#include "fuzz/text/quoting.h"
#include "fuzz/text/refusals.h"
#include "generators/generator.h"
#include "oracle/engines/command/toolchain.h"
#include "oracle/engines/llvm_release/llvm_release.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

#include <iostream>

namespace lockstep::fuzz {
namespace {

constexpr Option kProbeOption{"-e,--engine", "ENGINE",
                              "List only this engine, and probe each op on each type",
                              Option::Use::Repeated};

constexpr size_t kLineWidth = 100;
constexpr size_t kIndent = 15;

/// Nothing if there are no items.
std::string formatField(std::string_view label, std::span<const std::string> items) {
  std::string text;
  std::string line = fmt::format("{:{}}{}:", "", kIndent, label);
  for (const std::string &item : items) {
    if (&item != &items.front() && line.size() + item.size() + 1 >= kLineWidth) {
      text += std::exchange(line, std::string(kIndent + label.size() + 1, ' ')) + "\n";
    }
    line += fmt::format(" {}{}", item, &item == &items.back() ? "" : ",");
  }
  return items.empty() ? "" : text + line + "\n";
}

std::string formatField(std::string_view label, const std::string &value) {
  return value.empty() ? "" : formatField(label, std::span(&value, 1));
}

/// Grouped by cause.
std::string formatInabilities(const ListedEngine &engine) {
  llvm::MapVector<std::string, std::vector<std::string>, std::map<std::string, unsigned>> groups;
  for (const std::string &entry : engine.cannot) {
    groups[causeOf(engine.why.at(entry))].push_back(entry);
  }
  std::string text;
  for (const auto &[cause, entries] : groups) {
    text +=
        formatField("cannot", entries) + formatField("  because", engine.why.at(entries.front()));
  }
  return text;
}

std::string formatEngines(std::span<const ListedEngine> engines) {
  std::string text;
  for (const ListedEngine &engine : engines) {
    text += fmt::format("  {:<12} {}\n", engine.name, engine.summary);
    text += formatField("version", engine.version.value_or(""));
    text += formatField("not available", engine.problem);
    text += formatField("options", engine.options);
    text += formatInabilities(engine);
    text += formatField("fails on", engine.failures);
  }
  return printable(text);
}

std::vector<ListedTarget> listTargets() {
  std::vector<ListedTarget> targets;
  for (const oracle::Target &target : oracle::allTargets()) {
    ListedTarget &listed = targets.emplace_back(
        std::string(target.name),
        fmt::format("{}-bit, {}-endian, {}", target.pointerSize * kBitsPerByte,
                    target.isBigEndian() ? "big" : "little",
                    target.isHost() ? "on this machine"
                                    : fmt::format("under {}", target.emulator)));
    for (const auto &[name, tool] : oracle::toolsFor(target)) {
      if (!oracle::findProgram(tool.program, "/")) {
        listed.missing.push_back(tool.package);
      }
    }
  }
  return targets;
}

std::string formatEverything(std::span<const ListedEngine> engines) {
  std::string text = "Engines, for -e NAME[:OPTION,...]\n" + formatEngines(engines);
  text += "`lockstep engines -e ENGINE` also probes each op on each type.\n";
  text += "\nTargets, for -e llvm-N:target=NAME\n";
  for (const auto &[name, summary, missing] : listTargets()) {
    text += fmt::format("  {:<12} {}\n{}", name, summary, formatField("still needs", missing));
  }
  text += "\nGenerators, for -g NAME\n";
  for (const generators::Generator &generator : generators::allGenerators()) {
    text += fmt::format("  {:<12} {}\n", generator.name, generator.summary);
  }
  return text;
}

/// Fills in what only the engine itself can say.
Result<void> examine(ListedEngine &listed, const oracle::EngineRegistry &registry,
                     Thoroughness thoroughness) {
  const std::unique_ptr<oracle::Engine> engine = LOCKSTEP_TRY(registry.create(listed.name));
  listed.version = engine->info().version;
  const Abilities abilities =
      LOCKSTEP_TRY(abilitiesOf(registry, listed.name, {.thoroughness = thoroughness}));
  const std::map<std::string, std::string> reasons = reasonsFor(abilities, *engine);
  if (const std::string cannot = formatProfile(abilities.cannot); !cannot.empty()) {
    for (const llvm::StringRef entry : llvm::split(cannot, ',')) {
      listed.cannot.push_back(entry.str());
      listed.why[entry.str()] = reasons.at(entry.str());
    }
  }
  if (thoroughness == Thoroughness::EveryOp) {
    const auto faults = LOCKSTEP_TRY(wrapperFaultsOf(registry, listed.name, {}));
    for (const WrapperFault &fault : faults) {
      listed.failures.push_back(fault.witness.name);
    }
  }
  for (const FailedProbe &failure : abilities.failures) {
    listed.failures.push_back(failure.name);
  }
  return {};
}

std::vector<ListedEngine> allEngines(const oracle::EngineRegistry &registry) {
  std::vector<ListedEngine> engines;
  const auto addExamined = [&](ListedEngine listed) {
    if (const Result<void> examined = examine(listed, registry, Thoroughness::Abilities);
        !examined) {
      listed.problem = examined.error().message;
    }
    engines.push_back(std::move(listed));
  };
  for (const oracle::EngineKind &kind : registry.kinds()) {
    if (!kind.matches) {
      addExamined({kind.name, kind.summary, kind.options});
      continue;
    }
    engines.push_back({kind.name, kind.summary, kind.options});
    for (const unsigned release : oracle::installedLlvmReleases()) {
      if (const std::string name = fmt::format("llvm-{}", release); kind.matches(name)) {
        addExamined({name, "An installed release"});
      }
    }
  }
  return engines;
}

Result<std::vector<ListedEngine>> namedEngines(const Invocation &invocation) {
  std::vector<ListedEngine> engines;
  for (const std::string &spec : invocation.values(kProbeOption)) {
    LOCKSTEP_TRY(createEngine(*invocation.registry, spec));
    ListedEngine &listed = engines.emplace_back(spec);
    LOCKSTEP_TRY(examine(listed, *invocation.registry, Thoroughness::EveryOp));
    listed.summary = listed.cannot.empty() ? "Takes the whole IR" : "Takes part of the IR";
  }
  return engines;
}

Result<int> listEngines(const Invocation &invocation) {
  const bool named = invocation.has(kProbeOption);
  const std::vector<ListedEngine> engines =
      named ? LOCKSTEP_TRY(namedEngines(invocation)) : allEngines(*invocation.registry);
  if (invocation.has(kJsonOption)) {
    std::cout << enginesJson(engines, listTargets());
  } else {
    std::cout << (named ? formatEngines(engines) : formatEverything(engines));
  }
  return kExitClean;
}

} // namespace

Command enginesCommand() {
  return {"engines",
          "List the engines, what is installed and what each can do, and the generators",
          "lockstep engines -e gcc:O2",
          {kProbeOption, kJsonOption},
          listEngines};
}

} // namespace lockstep::fuzz
