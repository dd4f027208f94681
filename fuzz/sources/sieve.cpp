#include "fuzz/sources/sieve.h"

#include "generators/llvm_mutate/fingerprint.h"
#include "oracle/case/llvm_case.h"
#include "oracle/case/llvm_reader.h"
#include "oracle/engine/call_judge.h"
#include "oracle/engine/engine_spec.h"
#include "oracle/engines/llvm/drawn_options.h"
#include "oracle/system/in_child.h"

namespace lockstep::fuzz {
namespace {

/// An optimiser that takes longer is left to the check proper, which reports a hang.
constexpr unsigned kSecondsToOptimize = 4;

/// The spec that runs the same passes and nothing else, if the engine is about its passes.
std::optional<std::string> passesOnly(const std::string &text, bool mustBeAboutPasses) {
  const Result<oracle::EngineSpec> spec = oracle::parseEngineSpec(text);
  if (!spec || !spec->name.starts_with("llvm")) {
    return std::nullopt;
  }
  if (oracle::takesDrawnFlags(text)) {
    return std::nullopt;
  }
  if (std::ranges::count(spec->options, "interpret", &oracle::EngineSpec::Option::key) != 0) {
    return text;
  }
  const char separator = spec->options.empty() ? ':' : ',';
  return oracle::namesItsPasses(text) || !mustBeAboutPasses
             ? std::optional(text + separator + "interpret")
             : std::nullopt;
}

/// Empty if the engine fails.
std::string optimizedText(oracle::Engine &engine, const oracle::Case &subject) {
  const auto artifact = engine.compile(subject, {});
  return artifact && (*artifact)->callJudge() != nullptr ? (*artifact)->callJudge()->text() : "";
}

} // namespace

Sieve::Sieve(const oracle::EngineRegistry &registry, const std::vector<std::string> &engines,
             const std::optional<std::string> &base)
    : registry_(&registry), baseSpec_(base ? passesOnly(*base, false) : std::nullopt) {
  for (const std::string &engine : engines) {
    const std::optional<std::string> spec = passesOnly(engine, true);
    if (!spec) {
      specs_.clear();
      return;
    }
    specs_.push_back(*spec);
  }
}

std::optional<llvm::StringMap<uint64_t>> Sieve::optimize(const std::string &spec,
                                                         const oracle::Case &subject) {
  std::unique_ptr<oracle::Engine> &engine = engines_[spec];
  if (!engine) {
    engine = registry_->create(spec).value_or(nullptr);
  }
  if (!engine) {
    return std::nullopt;
  }
  const auto work = [&] { return optimizedText(*engine, subject); };
  // A crash here would be taken for Lockstep's own.
  const std::string text = engine->info().runsInProcess
                               ? oracle::runInChild(work, kSecondsToOptimize).value_or("")
                               : work();
  const Result<oracle::ReadModule> read = oracle::readLlvm(text, oracle::Lines::Unknown);
  if (text.empty() || !read) {
    return std::nullopt;
  }
  return generators::takeFingerprints(*read->module);
}

std::optional<std::vector<std::string>> Sieve::changedIn(const llvm::Module &module) {
  if (isIdle()) {
    return std::nullopt;
  }
  const auto source = oracle::LlvmSource::of(module);
  if (!source) {
    return std::nullopt;
  }
  const oracle::Case subject = oracle::caseOf(*source);
  llvm::LLVMContext context;
  const llvm::StringMap<uint64_t> before =
      generators::takeFingerprints(*(*source)->copyInto(context));

  std::vector<llvm::StringMap<uint64_t>> afters;
  for (const std::string &spec : specs_) {
    std::optional<llvm::StringMap<uint64_t>> after = optimize(spec, subject);
    if (!after) {
      return std::nullopt;
    }
    afters.push_back(*std::move(after));
  }
  const llvm::StringMap<uint64_t> byBase =
      baseSpec_ ? optimize(*baseSpec_, subject).value_or(before) : before;

  std::vector<std::string> changed;
  for (const llvm::Function &function : module) {
    const llvm::StringRef name = function.getName();
    const auto changes = [&](const llvm::StringMap<uint64_t> &after) {
      return after.lookup(name) != before.lookup(name) && after.lookup(name) != byBase.lookup(name);
    };
    if (before.contains(name) && llvm::any_of(afters, changes)) {
      changed.push_back(name.str());
    }
  }
  return changed;
}

} // namespace lockstep::fuzz
