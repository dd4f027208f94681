#include "fuzz/guided/inputs.h"

#include "backend/ir/try.h"
#include "fuzz/abilities/engine_set.h"
#include "generators/generator.h"
#include "generators/mutate/mutate.h"
#include "oracle/case/case_file.h"
#include "oracle/judge/check.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace lockstep::fuzz {
namespace {

constexpr uint32_t kFreshCaseOdds = 16;
constexpr uint64_t kTriesToFit = 16;

std::optional<oracle::Case> readCase(std::string_view input) {
  Result<oracle::Case> subject = oracle::parseCase(input);
  if (!subject || !oracle::checkDeclarations(subject->module)) {
    return std::nullopt;
  }
  return std::move(*subject);
}

/// With fewer calls, if that is what it takes.
std::string formatToFit(oracle::Case subject, size_t maxSize) {
  while (!subject.calls.empty()) {
    if (std::string text = oracle::formatCase(subject); text.size() <= maxSize) {
      return text;
    }
    subject.calls.resize(subject.calls.back().race == 0 ? subject.calls.size() / 2 : 0);
  }
  return {};
}

std::string generateToFit(uint64_t seed, size_t maxSize, llvm::StringRef names) {
  std::vector<const generators::Generator *> choices;
  for (const generators::Generator &generator : generators::allGenerators()) {
    if (names.empty() ||
        llvm::is_contained(llvm::split(names, ' '), llvm::StringRef(generator.name))) {
      choices.push_back(&generator);
    }
  }
  std::string text;
  for (uint64_t index = 0; index < kTriesToFit && text.empty(); ++index) {
    const generators::Generator &generator = generators::pickGenerator(choices, seed, index);
    text = formatToFit(generators::generate(generator, seed, index).subject, maxSize);
  }
  return text;
}

} // namespace

std::string mutateInput(std::string_view input, uint64_t seed, size_t maxSize,
                        std::string_view generators) {
  generators::Random random(seed);
  std::optional<oracle::Case> subject = readCase(input);
  subject = subject && !random.oneIn(kFreshCaseOdds) ? generators::mutate(*subject, random)
                                                     : std::nullopt;
  std::string text = subject ? formatToFit(std::move(*subject), maxSize) : "";
  return text.empty() ? generateToFit(seed, maxSize, generators) : text;
}

std::string crossInputs(std::string_view input, std::string_view donor, uint64_t seed,
                        size_t maxSize) {
  generators::Random random(seed);
  const std::optional<oracle::Case> host = readCase(input);
  const std::optional<oracle::Case> other = readCase(donor);
  std::optional<oracle::Case> child =
      host && other ? generators::mutate(*host, random, &other->module) : std::nullopt;
  return child ? formatToFit(std::move(*child), maxSize) : "";
}

std::optional<std::string> checkParsing(std::string_view input) {
  const Result<oracle::Case> subject = oracle::parseCase(input);
  if (!subject) {
    return subject.error().message.empty() ? std::optional("it is refused without a cause")
                                           : std::optional<std::string>();
  }
  const std::string text = oracle::formatCase(*subject);
  const Result<oracle::Case> again = oracle::parseCase(text);
  if (!again) {
    return fmt::format("its own text is refused at line {}: {}\n{}", again.error().line,
                       again.error().message, text);
  }
  if (const std::string second = oracle::formatCase(*again); second != text) {
    return fmt::format("its text changes when read again, from\n{}\nto\n{}", text, second);
  }
  return std::nullopt;
}

Result<Comparison> Comparison::create(const oracle::EngineRegistry &registry,
                                      std::string_view specs) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(specs, words);
  Comparison comparison;
  for (const llvm::StringRef spec : words) {
    comparison.engines_.push_back(LOCKSTEP_TRY(createEngine(registry, spec.str())));
  }
  if (comparison.engines_.empty()) {
    return fail("no engine is named");
  }
  return comparison;
}

Comparison::Judgement Comparison::judge(std::string_view input) const {
  std::optional<oracle::Case> subject = readCase(input);
  if (!subject) {
    return {};
  }
  for (oracle::Call &call : subject->calls) {
    call.stated.reset();
  }
  const oracle::Answers answers = oracle::answerDefinedCalls(*subject, generators::kMutantLimits);
  if (subject->calls.empty()) {
    return {};
  }
  std::vector<oracle::Engine *> engines;
  engines.reserve(engines_.size());
  for (const std::unique_ptr<oracle::Engine> &engine : engines_) {
    engines.push_back(engine.get());
  }
  std::string report;
  for (const oracle::EngineVerdict &verdict : oracle::check(*subject, answers, engines).engines) {
    for (const oracle::Disagreement &each : verdict.disagreements) {
      report += fmt::format(
          "{} in {}: {}\n  expected: {}\n  got:      {}\n", oracle::nameOf(each.kind), each.engine,
          each.call ? oracle::formatCall(subject->module, subject->calls[*each.call]) : "compiling",
          each.expected, each.got);
    }
  }
  return {report.empty() ? Status::Agreed : Status::Disagreed, report};
}

} // namespace lockstep::fuzz
