#include "oracle/command/llvm_release_engine.h"

#include "backend/ir/try.h"
#include "oracle/command/command_repro.h"
#include "oracle/command/driven_module.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <limits>

namespace lockstep::oracle {
namespace {

namespace fs = std::filesystem;

/// The same options on each other release that is installed.
std::vector<std::string> otherReleases(const EngineSpec &spec, const LlvmRelease &release) {
  std::string options;
  for (const auto &[key, value] : spec.options) {
    if (key != "bin") {
      options += fmt::format("{}{}{}{}", options.empty() ? ":" : ",", key, value.empty() ? "" : "=",
                             value);
    }
  }
  std::vector<std::string> specs;
  for (const unsigned number : installedLlvmReleases()) {
    if (number != release.number || !release.folder.empty()) {
      specs.push_back(fmt::format("llvm-{}{}", number, options));
    }
  }
  return specs;
}

/// A flag or a pass that the tools refuse would otherwise be a finding, and they only warn of a CPU
/// or a feature that they do not know.
Result<void> checkFlags(const LlvmRelease &release, const Toolchain &toolchain) {
  if (release.optimizes()) {
    LOCKSTEP_TRY(toolchain.cachedOutput(release.optCommand()));
  }
  const std::string warnings = LOCKSTEP_TRY(toolchain.cachedOutput(release.llcCommand(false)));
  for (const llvm::StringRef line : llvm::split(warnings, '\n')) {
    if (line.contains("is not a recognized")) {
      return fail(line.split(" (ignoring").first.str());
    }
  }
  return {};
}

Result<std::unique_ptr<Engine>> create(const EngineSpec &spec) {
  LlvmRelease release = LOCKSTEP_TRY(parseLlvmRelease(spec));
  Toolchain toolchain = LOCKSTEP_TRY(Toolchain::create(release.engineFile()));
  LOCKSTEP_TRY(checkFlags(release, toolchain));

  const LlvmOptions &options = release.options;
  std::vector<std::string> machine = {options.triple, options.cpu};
  llvm::append_range(machine, options.features);
  if (!release.target->isHost()) {
    machine.push_back(fmt::format("under {}", release.target->emulator));
  }
  EngineInfo info{.spec = spec.text,
                  .family = toolchain.file().family,
                  .version = toolchain.version(),
                  .machine = llvm::join(machine, ", "),
                  .codeGenerator = fmt::format("codegen ({})", nameOf(options.selector)),
                  .variants = llvmVariants(spec, options)};
  llvm::append_range(info.variants, otherReleases(spec, release));
  return std::make_unique<LlvmReleaseEngine>(std::move(release), std::move(toolchain),
                                             std::move(info));
}

} // namespace

std::expected<std::string, Failure>
LlvmReleaseEngine::optimize(const fs::path &work, const CompileRequest &request) const {
  if (!release_.optimizes()) {
    return {};
  }
  Command command = release_.optCommand();
  if (request.stepLimit || request.onStep) {
    // The largest `int` switches bisection off.
    constexpr uint32_t kEveryPass = std::numeric_limits<int>::max() - 1;
    command.push_back(fmt::format("-opt-bisect-limit={}", request.stepLimit.value_or(kEveryPass)));
  }
  // Each pass is passed on as it begins, as `opt` may never end.
  return runStep(command, work, [&](llvm::StringRef line) {
    if (request.onStep && line.starts_with("BISECT: running pass")) {
      request.onStep(line.split(") ").second.split(" on ").first);
    }
    return line.starts_with("BISECT: ");
  });
}

std::expected<bool, Failure> LlvmReleaseEngine::build(const fs::path &work,
                                                      const CompileRequest &request) const {
  LOCKSTEP_TRY(optimize(work, request));
  constexpr llvm::StringLiteral kFallBack = "Instruction selection used fallback path";
  bool fellBack = false;
  LOCKSTEP_TRY(runStep(release_.llcCommand(release_.optimizes()), work, [&](llvm::StringRef line) {
    fellBack |= line.contains(kFallBack);
    return line.contains(kFallBack);
  }));
  LOCKSTEP_TRY(runStep(release_.linkCommand(), work));
  return fellBack;
}

std::vector<ReproFile> LlvmReleaseEngine::reproduce(const ReproRequest &request) const {
  if (!request.step.empty()) {
    return CommandEngine::reproduce(request);
  }
  // The optimiser could hide a fault of the code generator.
  const std::vector<Command> compile = {release_.llcCommand(false), release_.linkCommand()};
  return reproduceWithCommands(request, toolchain(), compile);
}

std::optional<std::string> LlvmReleaseEngine::assemblyOf(const Case &subject) const {
  const Result<DrivenModule> driven = addDriverHooks(subject);
  if (!driven) {
    return std::nullopt;
  }
  const Result<WorkFolder> work = writeSource(driven->module);
  if (!work || !optimize(work->path(), {}) ||
      !runStep(release_.llcCommand(release_.optimizes(), "asm"), work->path())) {
    return std::nullopt;
  }
  Result<std::string> text = readText(work->path() / "case.asm");
  return text ? std::optional(*std::move(text)) : std::nullopt;
}

EngineKind llvmReleaseKind() {
  return {
      .name = "llvm-N",
      .summary = "The installed opt-N and llc-N, or your own build, for five targets",
      .options = std::string(kLlvmReleaseOptionsHelp),
      .matches =
          [](std::string_view name) { return name.starts_with("llvm-") && !name.contains('.'); },
      .create = create};
}

} // namespace lockstep::oracle
