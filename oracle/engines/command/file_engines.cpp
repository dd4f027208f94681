#include "oracle/engines/command/file_engines.h"

#include "backend/ir/try.h"
#include "oracle/engines/command/described_engine.h"
#include "oracle/engines/command/embedded.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace lockstep::oracle {
namespace {

namespace fs = std::filesystem;

using Option = EngineSpec::Option;

constexpr std::string_view kExtension = ".toml";

std::string optionsHelp(const EngineFile &file) {
  std::vector<std::string> parts;
  parts.reserve(file.options.size() + file.tools.size());
  for (const auto &[name, option] : file.options) {
    parts.push_back(option.choices.empty() ? name + "="
                                           : fmt::to_string(fmt::join(option.choices, "|")));
  }
  for (const auto &[name, tool] : file.tools) {
    parts.push_back(name + "=PATH");
  }
  return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, ", "));
}

/// A choice that stands alone gets its option's name, and a value loses its brackets.
Option spelledOut(const EngineFile &file, Option option) {
  for (const auto &[name, declared] : file.options) {
    if (option.value.empty() && llvm::is_contained(declared.choices, option.key)) {
      return {name, option.key};
    }
  }
  if (option.value.starts_with('[') && option.value.ends_with(']')) {
    option.value = option.value.substr(1, option.value.size() - 2);
  }
  return option;
}

Result<void> choose(EngineFile &file, const Option &option) {
  const auto &[key, value] = option;
  if (file.tools.contains(key)) {
    file.tools[key] = {value.contains('/') ? fs::absolute(value).string() : value};
    return {};
  }
  if (!file.options.contains(key)) {
    return fail(fmt::format("unknown option '{}'; the options are {}", key, optionsHelp(file)));
  }
  EngineFile::Option &declared = file.options[key];
  if (!declared.choices.empty() && !llvm::is_contained(declared.choices, value)) {
    return fail(fmt::format("unknown {} '{}'; the choices are {}", key, value,
                            fmt::join(declared.choices, ", ")));
  }
  declared.value = value;
  return {};
}

/// The spec with a variant's options in place of its own, or nothing if that changes nothing.
Result<std::optional<std::string>> variantSpec(const EngineFile &file, const EngineSpec &spec,
                                               const std::string &variant) {
  const EngineSpec parsed = LOCKSTEP_TRY(parseEngineSpec("variant:" + variant));
  EngineFile changed = file;
  std::vector<std::string> replaced;
  bool differs = false;
  for (const Option &written : parsed.options) {
    const Option option = spelledOut(file, written);
    if (const Result<void> chosen = choose(changed, option); !chosen) {
      return fail(fmt::format("variant '{}': {}", variant, chosen.error().message));
    }
    differs |=
        !file.options.contains(option.key) || file.options.at(option.key).value != option.value;
    replaced.push_back(option.key);
  }
  std::string text = fmt::format("{}:{}", spec.name, variant);
  for (const Option &option : spec.options) {
    if (!llvm::is_contained(replaced, spelledOut(file, option).key)) {
      text += fmt::format(",{}{}{}", option.key, option.value.empty() ? "" : "=", option.value);
    }
  }
  return differs ? std::optional(text) : std::nullopt;
}

/// The file's steps, up to the one that has the options which `file` has.
Result<std::vector<DescribedEngine::Step>> stepsUpTo(const EngineFile &file) {
  std::vector<DescribedEngine::Step> steps;
  for (const auto &[name, options, dialect] : file.steps) {
    EngineFile lesser = file;
    const EngineSpec parsed = LOCKSTEP_TRY(parseEngineSpec("step:" + options));
    for (const Option &option : parsed.options) {
      if (const Result<void> chosen = choose(lesser, spelledOut(file, option)); !chosen) {
        return fail(fmt::format("step '{}': {}", name, chosen.error().message));
      }
    }
    llvm::append_range(lesser.dialect.words, dialect);
    const bool isOwn = dialect.empty() && llvm::all_of(file.options, [&](const auto &option) {
                         return lesser.options.at(option.first).value == option.second.value;
                       });
    steps.push_back({name, std::move(lesser)});
    if (isOwn) {
      break;
    }
  }
  return steps;
}

Result<std::unique_ptr<Engine>> createFromFile(Result<EngineFile> parsed, const EngineSpec &spec) {
  EngineFile file = LOCKSTEP_TRY(std::move(parsed));
  for (const Option &option : spec.options) {
    LOCKSTEP_TRY(choose(file, spelledOut(file, option)));
  }
  EngineInfo info{.spec = spec.text, .family = file.family, .codeGenerator = file.family};
  for (const std::string &variant : file.variants) {
    if (const auto other = LOCKSTEP_TRY(variantSpec(file, spec, variant))) {
      info.variants.push_back(*other);
    }
  }
  std::vector<DescribedEngine::Step> steps = LOCKSTEP_TRY(stepsUpTo(file));
  if (!steps.empty()) {
    info.codeGenerator = steps.front().name;
  }
  Toolchain toolchain = LOCKSTEP_TRY(Toolchain::create(std::move(file)));
  info.version = toolchain.version();
  return std::make_unique<DescribedEngine>(std::move(toolchain), std::move(info), std::move(steps));
}

EngineKind builtInKind(const fs::path &path, std::string_view text) {
  const Result<EngineFile> file = parseEngineFile(text, path);
  return {.name = path.stem(),
          .summary = file ? file->summary : file.error().message,
          .options = file ? optionsHelp(*file) : "",
          .create = [file](const EngineSpec &spec) { return createFromFile(file, spec); }};
}

Result<std::unique_ptr<Engine>> createFromPath(const EngineSpec &spec) {
  const std::string text = LOCKSTEP_TRY(readFile(spec.name));
  return createFromFile(parseEngineFile(text, spec.name), spec);
}

} // namespace

std::vector<EngineKind> fileEngineKinds() {
  std::vector<EngineKind> kinds;
  for (const auto &[path, text] : embeddedCommandFiles()) {
    if (path.ends_with(kExtension)) {
      kinds.push_back(builtInKind(path, text));
    }
  }
  kinds.push_back(
      {.name = "PATH.toml",
       .summary = "Any command-line compiler, as an engine file describes it",
       .options = "its own",
       .matches = [](llvm::StringRef name) { return name.ends_with_insensitive(kExtension); },
       .create = createFromPath});
  return kinds;
}

} // namespace lockstep::oracle
