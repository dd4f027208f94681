#include "oracle/engines/llvm_release/llvm_release_engine.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/engines/command/command_repro.h"
#include "oracle/engines/llvm/reserved_names.h"
#include "oracle/engines/llvm_release/tool_files.h"
#include "oracle/engines/shared/interpreted_artifact.h"
#include "oracle/formats/llvm_import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <limits>

namespace lockstep::oracle {
namespace {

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

/// A profile knows ops, and not the kinds of `atomicrmw`.
bool hasAtomicFloatLimit(const Module &module) {
  for (const FunctionId function : ir::functionsOf(module)) {
    const ir::Body &body = module.body(function);
    for (uint32_t index = 0; index < body.valueCount(); ++index) {
      const RmwOp kind = body.details(Value{index}).rmw;
      if (body.blockOf(Value{index}) && (kind == RmwOp::FMax || kind == RmwOp::FMin)) {
        return true;
      }
    }
  }
  return false;
}

std::expected<std::string, Failure> outputFile(const WorkFolder &work, std::string_view name) {
  Result<std::string> contents = readFile(work.path() / name);
  if (!contents) {
    return std::unexpected(
        Failure{Failure::Kind::CompilerCrash, fmt::format("no {} was written", name)});
  }
  return *std::move(contents);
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
                  .codeGenerator = codeGeneratorOf(options),
                  .fallback = fallbackOf(spec, options),
                  .variants = llvmVariants(spec, options)};
  llvm::append_range(info.variants, otherReleases(spec, release));
  return std::make_unique<LlvmReleaseEngine>(std::move(release), std::move(toolchain),
                                             std::move(info));
}

} // namespace

std::expected<std::unique_ptr<Artifact>, Failure>
LlvmReleaseEngine::compile(const Case &subject, const CompileRequest &request) {
  if (!release_.options.interprets) {
    return CommandEngine::compile(subject, request);
  }
  if (std::optional<Failure> refusal = refusalOf(subject)) {
    return std::unexpected(*std::move(refusal));
  }
  return InterpretedArtifact::create(
      subject, [&](const Module &module) { return optimized(module, request); });
}

std::optional<Failure> LlvmReleaseEngine::refusalOf(const Case &subject) const {
  constexpr unsigned kFirstWithAtomicFloatLimits = 15;
  if (release_.number < kFirstWithAtomicFloatLimits && hasAtomicFloatLimit(subject.module)) {
    return Failure{Failure::Kind::Unsupported, "this release has no atomicrmw fmax or fmin"};
  }
  return CommandEngine::refusalOf(subject);
}

bool LlvmReleaseEngine::bundles(const Case &subject) const {
  return !release_.options.interprets && CommandEngine::bundles(subject);
}

std::expected<void, Failure> LlvmReleaseEngine::optimize(const Build &build) {
  if (!release_.optimizes()) {
    return {};
  }
  const CompileRequest &request = build.request;
  Command command = release_.optCommand();
  if (request.stepLimit || request.onStep) {
    // The largest `int` switches bisection off.
    constexpr uint32_t kEveryPass = std::numeric_limits<int>::max() - 1;
    command.push_back(fmt::format("-opt-bisect-limit={}", request.stepLimit.value_or(kEveryPass)));
  }
  // Each pass is passed on as it begins, as `opt` may never end.
  return runStep(command, build, [&](llvm::StringRef line) {
    if (request.onStep && line.starts_with("BISECT: running pass")) {
      request.onStep(line.split(") ").second.split(" on ").first);
    }
    return line.starts_with("BISECT: ");
  });
}

std::expected<void, Failure> LlvmReleaseEngine::runSteps(Build &build) {
  LOCKSTEP_TRY(optimize(build));
  LOCKSTEP_TRY(runStep(release_.llcCommand(release_.optimizes()), build, [&](llvm::StringRef line) {
    const llvm::StringRef function = line.split("selection used fallback path for ").second;
    if (!function.empty()) {
      build.fellBack.emplace(function);
    }
    return !function.empty();
  }));
  return runStep(release_.linkCommand(), build);
}

std::expected<Module, Failure> LlvmReleaseEngine::optimized(const Module &module,
                                                            const CompileRequest &request) {
  const Build build = LOCKSTEP_TRY(beginBuild(renameReserved(module).value_or(module), request));
  LOCKSTEP_TRY(optimize(build));
  const std::string bitcode = LOCKSTEP_TRY(outputFile(build.work, "optimized.bc"));
  Result<Module> imported = importLlvm(bitcode);
  if (!imported) {
    return std::unexpected(cannotImport(imported.error()));
  }
  return *std::move(imported);
}

std::expected<std::string, Failure> LlvmReleaseEngine::assemblyOf(const Module &module,
                                                                  double cpuSeconds) {
  Build build = LOCKSTEP_TRY(beginBuild(module, {}));
  build.limits.cpuSeconds = cpuSeconds;
  LOCKSTEP_TRY(optimize(build));
  Command command = release_.llcCommand(release_.optimizes(), "asm");
  // Or a patch to the encoder would change nothing in the text.
  command.emplace_back("-show-mc-encoding");
  LOCKSTEP_TRY(runStep(command, build));
  return outputFile(build.work, "case.asm");
}

Result<std::vector<CompilerFile>> LlvmReleaseEngine::compilerFiles() const {
  std::vector<CompilerFile> files;
  // One that is not run expands to nothing.
  for (const std::string &tool : toolchain().expand({"{opt}", "{llc}"}, {})) {
    llvm::append_range(files, LOCKSTEP_TRY(filesOfTool(tool)));
  }
  return files;
}

std::vector<ReproFile> LlvmReleaseEngine::reproduce(const ReproRequest &request) const {
  return reproduceWithCommands(request, toolchain(), release_.reproFile(request));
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
