#include "oracle/engines/llvm/drawn_options.h"

#include "oracle/case/drawn.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

/// Neighbours share a function's analyses, as they do in a real pipeline.
std::string pipelineOfWords(std::span<const std::string> words) {
  using enum DrawablePass::Unit;
  std::vector<std::string> parts;
  for (const std::string &word : words) {
    const DrawablePass *pass = passOfWord(word);
    if (pass == nullptr) {
      continue;
    }
    if (pass->unit == Module || pass->unit == CallGraph) {
      parts.push_back(pass->unit == Module ? std::string(pass->name)
                                           : fmt::format("cgscc({})", pass->name));
      continue;
    }
    const std::string inner =
        pass->unit == Function
            ? std::string(pass->name)
            : fmt::format("{}({})", pass->unit == Loop ? "loop" : "loop-mssa", pass->name);
    if (!parts.empty() && parts.back().starts_with("function(")) {
      parts.back().insert(parts.back().size() - 1, "," + inner);
    } else {
      parts.push_back(fmt::format("function({})", inner));
    }
  }
  return parts.empty() ? "verify" : fmt::format("{}", fmt::join(parts, ","));
}

void addVariations(std::span<const std::string> words, LlvmOptions &options) {
  std::vector<std::string> features;
  std::vector<const DrawableOption *> given;
  for (const std::string &word : words) {
    if (const std::optional<std::string_view> feature = featureOfWord(word);
        feature && options.triple == kLlvmTriple) {
      features.push_back(fmt::format("+{}", *feature));
    }
    // Older releases refuse an option that is given twice.
    const DrawableOption *option = optionOfWord(word);
    if (option == nullptr || llvm::is_contained(given, option)) {
      continue;
    }
    given.push_back(option);
    (option->isForCodeGenerator ? options.hiddenForLlc : options.hiddenForOpt).push_back(word);
    // A forced width would otherwise count as leave to reorder float arithmetic.
    if (option->name == "force-vector-width") {
      options.hiddenForOpt.emplace_back("-hints-allow-reordering=false");
    }
  }
  // The user's own come last, and so win.
  options.features.insert(options.features.begin(), features.begin(), features.end());
}

} // namespace

bool takesDrawnFlags(std::string_view spec) {
  const Result<EngineSpec> parsed = parseEngineSpec(spec);
  return parsed && parsed->name.starts_with("llvm") &&
         std::ranges::any_of(parsed->options, [](const EngineSpec::Option &option) {
           return option.key == "vary" ||
                  (option.key == "passes" && option.value.contains("random"));
         });
}

bool namesItsPasses(std::string_view spec) {
  const Result<EngineSpec> parsed = parseEngineSpec(spec);
  return parsed && parsed->name.starts_with("llvm") && !takesDrawnFlags(spec) &&
         std::ranges::count(parsed->options, "passes", &EngineSpec::Option::key) != 0;
}

std::optional<std::string> passesNamedBy(std::span<const std::string> specs) {
  if (specs.empty() || !std::ranges::all_of(specs, namesItsPasses)) {
    return std::nullopt;
  }
  std::vector<std::string> pipelines;
  for (const std::string &spec : specs) {
    const EngineSpec parsed = parseEngineSpec(spec).value();
    for (const auto &[key, value] : parsed.options) {
      if (key == "passes") {
        pipelines.push_back(value);
      }
    }
  }
  return llvm::join(pipelines, ",");
}

LlvmOptions withDrawnFlags(const Case &subject, LlvmOptions options) {
  if (subject.drawn && options.drawsPasses) {
    options.passes = pipelineOfWords(*subject.drawn);
  }
  if (subject.drawn && options.varies) {
    addVariations(*subject.drawn, options);
  }
  return options;
}

HiddenOptions::HiddenOptions(const LlvmOptions &options) {
  for (const llvm::StringRef word :
       llvm::concat<const std::string>(options.hiddenForOpt, options.hiddenForLlc)) {
    const auto [name, value] = word.drop_front().split('=');
    if (llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(name)) {
      option->addOccurrence(0, name, value);
      set_.push_back(option);
    }
  }
}

HiddenOptions::~HiddenOptions() {
  for (llvm::cl::Option *option : set_) {
    option->reset();
  }
}

} // namespace lockstep::oracle
