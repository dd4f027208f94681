#include "oracle/engines/llvm/llvm_options.h"

#include "backend/ir/try.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>

namespace lockstep::oracle {
namespace {

using Option = EngineSpec::Option;
using Names = std::array<std::string_view, 3>;

// In the order of the enumerators.
constexpr Names kSelectorNames = {"dag", "fast", "global"};
constexpr Names kFolderNames = {"none", "constant", "simplify"};
constexpr Names kFolderClasses = {"NoFolder", "ConstantFolder", "InstSimplifyFolder"};

template <typename Enum> Result<Enum> choose(const Option &option, const Names &names) {
  const auto *found = std::ranges::find(names, option.value);
  if (found == names.end()) {
    return fail(fmt::format("unknown {} '{}'; the choices are {}", option.key, option.value,
                            fmt::join(names, ", ")));
  }
  return static_cast<Enum>(found - names.begin());
}

bool isLevel(std::string_view key) {
  return key == "O0" || key == "O1" || key == "O2" || key == "O3";
}

/// The value without the brackets that protect its commas.
Result<std::string> valueOf(const Option &option) {
  std::string_view value = option.value;
  if (value.starts_with('[') && value.ends_with(']')) {
    value = value.substr(1, value.size() - 2);
  }
  if (value.empty()) {
    return fail(fmt::format("option '{}' needs a value", option.key));
  }
  return std::string(value);
}

void addFeatures(std::string_view list, std::vector<std::string> &features) {
  for (const auto part : std::views::split(list, ',')) {
    const std::string feature(part.begin(), part.end());
    const bool hasSign = feature.starts_with('+') || feature.starts_with('-');
    features.push_back(hasSign ? feature : "+" + feature);
  }
}

/// The options whose defaults depend on others are kept apart until all are read.
struct Choices {
  LlvmOptions options;
  bool noOptimizer = false;
  std::optional<std::string> passes;
  std::optional<LlvmSelector> selector;
};

Result<void> readOption(const Option &option, Choices &choices) {
  const bool isSwitch = isLevel(option.key) || option.key == "noopt" || option.key == "nocheck" ||
                        option.key == "interpret" || option.key == "vary";
  if (isSwitch && !option.value.empty()) {
    return fail(fmt::format("option '{}' takes no value", option.key));
  }
  if (isLevel(option.key)) {
    choices.options.level = static_cast<unsigned>(option.key[1] - '0');
  } else if (option.key == "noopt") {
    choices.noOptimizer = true;
  } else if (option.key == "nocheck") {
    choices.options.verifies = false;
  } else if (option.key == "interpret") {
    choices.options.interprets = true;
  } else if (option.key == "vary") {
    choices.options.varies = true;
  } else if (option.key == "passes") {
    choices.passes = LOCKSTEP_TRY(valueOf(option));
  } else if (option.key == "isel") {
    choices.selector = LOCKSTEP_TRY(choose<LlvmSelector>(option, kSelectorNames));
  } else if (option.key == "folder") {
    choices.options.folder = LOCKSTEP_TRY(choose<LlvmFolder>(option, kFolderNames));
  } else if (option.key == "cpu") {
    choices.options.cpu = LOCKSTEP_TRY(valueOf(option));
  } else if (option.key == "attr") {
    addFeatures(LOCKSTEP_TRY(valueOf(option)), choices.options.features);
  } else {
    return fail(
        fmt::format("unknown option '{}'; the options are {}", option.key, kLlvmOptionsHelp));
  }
  return {};
}

std::string defaultPasses(unsigned level) {
  return level == 0 ? "" : fmt::format("default<O{}>", level);
}

LlvmSelector defaultSelector(unsigned level) {
  return level == 0 ? LlvmSelector::Fast : LlvmSelector::Dag;
}

/// Named in a pipeline, instcombine aborts unless one iteration reaches a fixed point.
std::string withoutFixpointCheck(std::string_view pass) {
  if (pass == "instcombine") {
    return "instcombine<no-verify-fixpoint>";
  }
  constexpr std::string_view kOpening = "instcombine<";
  if (pass.starts_with(kOpening) && !pass.contains("verify-fixpoint")) {
    return fmt::format("{}no-verify-fixpoint;{}", kOpening, pass.substr(kOpening.size()));
  }
  return std::string(pass);
}

std::vector<std::string> targetFlags(const LlvmOptions &options) {
  std::vector<std::string> flags = {"-mtriple=" + options.triple};
  if (!options.cpu.empty()) {
    flags.push_back("-mcpu=" + options.cpu);
  }
  if (!options.features.empty()) {
    flags.push_back(fmt::format("-mattr={}", fmt::join(options.features, ",")));
  }
  return flags;
}

std::string afterComma(const EngineSpec::Option &option) {
  return fmt::format(",{}{}{}", option.key, option.value.empty() ? "" : "=", option.value);
}

} // namespace

Result<LlvmOptions> parseLlvmOptions(std::span<const Option> options) {
  Choices choices;
  for (const Option &option : options) {
    LOCKSTEP_TRY(readOption(option, choices));
  }
  if (choices.noOptimizer && choices.passes) {
    return fail("'noopt' and 'passes=' exclude each other");
  }
  LlvmOptions &result = choices.options;
  result.passes = choices.noOptimizer ? "" : choices.passes.value_or(defaultPasses(result.level));
  result.drawsPasses = result.passes == "random";
  // For a case that has none drawn, such as a known one that is tried to recognise a bug.
  if (result.drawsPasses) {
    result.passes = defaultPasses(std::max(result.level, 1U));
  }
  result.selector = choices.selector.value_or(defaultSelector(result.level));
  return result;
}

std::string_view nameOf(LlvmSelector selector) {
  return kSelectorNames[static_cast<size_t>(selector)];
}

std::string_view classOf(LlvmFolder folder) { return kFolderClasses[static_cast<size_t>(folder)]; }

std::string stepOf(LlvmFolder folder) { return fmt::format("IRBuilder's {}", classOf(folder)); }

std::string pipelineFor(const LlvmOptions &options, unsigned release) {
  constexpr unsigned kFirstToCheckFixpoint = 18;
  if (release < kFirstToCheckFixpoint) {
    return options.passes;
  }
  std::string pipeline;
  std::string_view rest = options.passes;
  while (!rest.empty()) {
    const size_t end = std::min(rest.find_first_of(",()"), rest.size());
    pipeline += withoutFixpointCheck(rest.substr(0, end));
    pipeline += rest.substr(end, 1);
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return pipeline;
}

std::vector<std::string> optFlags(const LlvmOptions &options, unsigned release) {
  std::vector<std::string> flags = targetFlags(options);
  flags.push_back("-passes=" + pipelineFor(options, release));
  flags.insert(flags.end(), options.hiddenForOpt.begin(), options.hiddenForOpt.end());
  if (!options.verifies) {
    flags.emplace_back("-disable-verify");
  }
  return flags;
}

std::vector<std::string> llcFlags(const LlvmOptions &options) {
  std::vector<std::string> flags = targetFlags(options);
  flags.push_back(fmt::format("-O{}", options.level));
  flags.emplace_back(options.isPositionIndependent ? "-relocation-model=pic"
                                                   : "-relocation-model=static");
  flags.insert(flags.end(), options.hiddenForLlc.begin(), options.hiddenForLlc.end());
  switch (options.selector) {
  case LlvmSelector::Dag:
    flags.insert(flags.end(), {"-fast-isel=0", "-global-isel=0"});
    break;
  case LlvmSelector::Fast:
    flags.emplace_back("-fast-isel");
    break;
  case LlvmSelector::Global:
    flags.insert(flags.end(), {"-global-isel", "-global-isel-abort=2"});
    break;
  }
  return flags;
}

std::string codeGeneratorOf(const LlvmOptions &options) {
  return options.interprets ? "the passes that cannot be left out"
                            : fmt::format("codegen ({})", nameOf(options.selector));
}

std::optional<Fallback> fallbackOf(const EngineSpec &spec, LlvmOptions options) {
  if (options.selector != LlvmSelector::Global) {
    return std::nullopt;
  }
  std::string text = spec.name + ":isel=dag";
  for (const EngineSpec::Option &option : spec.options) {
    text += option.key == "isel" ? "" : afterComma(option);
  }
  options.selector = LlvmSelector::Dag;
  return Fallback{text, codeGeneratorOf(options)};
}

std::string interpreterOf(const EngineSpec &spec, const LlvmOptions &options) {
  if (options.interprets || options.passes.empty()) {
    return {};
  }
  return spec.text + (spec.options.empty() ? ":interpret" : ",interpret");
}

std::vector<std::string> llvmVariants(const EngineSpec &spec, const LlvmOptions &options) {
  struct Variant {
    std::string_view text;
    unsigned level;
    bool optimizes;
    LlvmSelector selector;
  };
  constexpr auto kVariants = std::to_array<Variant>({
      {"O0", 0, false, LlvmSelector::Fast},
      {"O0,isel=dag", 0, false, LlvmSelector::Dag},
      {"O2,noopt", 2, false, LlvmSelector::Dag},
      {"O2,noopt,isel=global", 2, false, LlvmSelector::Global},
      {"O1", 1, true, LlvmSelector::Dag},
      {"O2", 2, true, LlvmSelector::Dag},
      {"O3", 3, true, LlvmSelector::Dag},
  });

  std::string kept;
  for (const EngineSpec::Option &option : spec.options) {
    const std::string &key = option.key;
    if (!isLevel(key) && key != "noopt" && key != "passes" && key != "isel" && key != "interpret") {
      kept += afterComma(option);
    }
  }
  std::vector<std::string> specs;
  for (const Variant &variant : kVariants) {
    const std::string passes = variant.optimizes ? defaultPasses(variant.level) : "";
    if (variant.level != options.level || passes != options.passes ||
        variant.selector != options.selector || options.interprets || options.drawsPasses) {
      specs.push_back(fmt::format("{}:{}{}", spec.name, variant.text, kept));
    }
  }
  return specs;
}

} // namespace lockstep::oracle
