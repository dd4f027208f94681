#include "oracle/engines/llvm_release/llvm_release_engine.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/case/llvm_source.h"
#include "oracle/engines/command/command_repro.h"
#include "oracle/engines/llvm/code_generator.h"
#include "oracle/engines/llvm/drawn_options.h"
#include "oracle/engines/llvm/optimizer_evidence.h"
#include "oracle/engines/llvm/written_module.h"
#include "oracle/engines/llvm_release/bisect_lines.h"
#include "oracle/engines/llvm_release/driver_stubs.h"
#include "oracle/engines/llvm_release/feature_needs.h"
#include "oracle/engines/llvm_release/listing.h"
#include "oracle/engines/llvm_release/race_loader.h"
#include "oracle/engines/llvm_release/race_repro.h"
#include "oracle/engines/llvm_release/tool_files.h"
#include "oracle/engines/shared/interpreted_artifact.h"
#include "oracle/engines/shared/repro_script.h"
#include "oracle/engines/shared/unsupported.h"
#include "oracle/formats/llvm_fit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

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
  Emulator emulator;
  if (!release.target->isHost() && !options.interprets) {
    emulator = LOCKSTEP_TRY(Emulator::create(release, toolchain));
    machine.push_back("under " + emulator.name());
  }
  EngineInfo info{.spec = spec.text,
                  .family = toolchain.file().family,
                  .version = toolchain.version(),
                  .machine = llvm::join(machine, ", "),
                  .codeGenerator = codeGeneratorOf(options),
                  .fallback = fallbackOf(spec, options),
                  .interpreter = interpreterOf(spec, options),
                  .variants = llvmVariants(spec, options)};
  llvm::append_range(info.variants, otherReleases(spec, release));
  info.hasRaceCode =
      !options.interprets && !release.hasOnlyClang && canStepThreads(*release.target);
  info.hasScalableVectors = FeatureNeeds(*release.target, release.features).isScalable();
  for (const EmulatorFault *fault : emulator.faults()) {
    info.emulatorFaults.push_back(emulator.describe(*fault));
  }
  return std::make_unique<LlvmReleaseEngine>(std::move(release), std::move(toolchain),
                                             std::move(info), std::move(emulator));
}

/// What an optimiser made of a case that was moved for it.
class MovedInterpretation final : public Artifact {
public:
  MovedInterpretation(std::shared_ptr<const Case> moved, const Target &target, ReadModule optimized)
      : moved_(std::move(moved)), target_(&target),
        inner_(InterpretedArtifact::create(*moved_, std::move(optimized))) {}

  std::expected<void, Failure> run(std::span<const Call> calls, const Sink &sink) override {
    return inner_->run(calls, sink);
  }
  const Addresses &addresses() const override { return inner_->addresses(); }
  std::vector<Venue> venues() const override { return {{target_, moved_.get()}}; }
  CallJudge *callJudge() override { return inner_->callJudge(); }

private:
  std::shared_ptr<const Case> moved_;
  const Target *target_;
  std::unique_ptr<Artifact> inner_;
};

} // namespace

LlvmReleaseEngine::LlvmReleaseEngine(LlvmRelease release, Toolchain toolchain, EngineInfo info,
                                     Emulator emulator)
    : CommandEngine(std::move(toolchain), std::move(info)), release_(std::move(release)),
      emulator_(std::move(emulator)) {
  for (const EmulatorFault *fault : emulator_.faults()) {
    hangs_.add(parseProfile(fault->cannot).value());
  }
}

std::expected<std::unique_ptr<Artifact>, Failure>
LlvmReleaseEngine::compile(const Case &subject, const CompileRequest &request) {
  if (!release_.options.interprets) {
    return CommandEngine::compile(subject, request);
  }
  if (std::optional<Failure> refusal = refusalOf(subject)) {
    return std::unexpected(*std::move(refusal));
  }
  if (const std::shared_ptr<const Case> moved = LOCKSTEP_TRY(movedFormOf(subject))) {
    return std::make_unique<MovedInterpretation>(moved, *release_.target,
                                                 LOCKSTEP_TRY(optimized(*moved, request)));
  }
  return InterpretedArtifact::create(subject, LOCKSTEP_TRY(optimized(subject, request)));
}

bool LlvmReleaseEngine::moves(const Case &subject) const {
  return release_.options.interprets ? !release_.target->isHost() : CommandEngine::moves(subject);
}

Result<std::vector<Launch>> LlvmReleaseEngine::launchesFor(const Case &subject) const {
  return release_.target->isHost() ? CommandEngine::launchesFor(subject)
                                   : Emulator::launchesFor(subject, release_, toolchain());
}

Profile LlvmReleaseEngine::inexactFloats() const {
  return release_.hasExactFloats() ? Profile() : Profile{.lacking = {Ability::F32, Ability::F64}};
}

std::optional<Outsider> LlvmReleaseEngine::outsider() const {
  std::optional<Outsider> outsider = CommandEngine::outsider();
  outsider->excluded.add(hangs_);
  outsider->excluded.add(inexactFloats());
  if (!release_.passesHalfAsRuntime()) {
    outsider->excluded.add({.lacking = {Ability::F16}});
  }
  return outsider;
}

std::expected<std::string, Failure> LlvmReleaseEngine::compileToListing(const Case &subject) {
  const std::shared_ptr<const Case> moved =
      subject.llvm ? LOCKSTEP_TRY(movedFormOf(subject)) : nullptr;
  const Case *const own = moved ? moved.get() : &subject;
  const DrivenSource driven = LOCKSTEP_TRY(orUnsupported(write({&own, 1})));
  Build build = LOCKSTEP_TRY(beginBuild(driven.text, {}));
  build.first = own;
  LOCKSTEP_TRY(optimize(build));
  LOCKSTEP_TRY(runStep(release_.forCase(own).llcCommand(release_.optimizes(), "asm"), build));
  return tidyListing(LOCKSTEP_TRY(outputFile(build.work, "case.asm")), *own, driven);
}

std::string LlvmReleaseEngine::listing(const Case &subject) {
  return emulator_.name().empty() ? "" : compileToListing(subject).value_or("");
}

std::string LlvmReleaseEngine::emulatorFaultIn(const Case &subject) {
  const std::string code = emulator_.faults().empty() ? "" : listing(subject);
  for (const EmulatorFault *fault : emulator_.faults()) {
    if (hasInstruction(code, fault->mnemonics)) {
      return emulator_.describe(*fault);
    }
  }
  return {};
}

std::optional<Failure> LlvmReleaseEngine::refusalOf(const Case &subject) const {
  constexpr unsigned kFirstWithAtomicFloatLimits = 15;
  if (release_.number < kFirstWithAtomicFloatLimits && hasAtomicFloatLimit(subject.module)) {
    return Failure{Failure::Kind::Unsupported, "this release has no atomicrmw fmax or fmin"};
  }
  if (release_.options.varies && release_.target->isHost()) {
    if (const auto resolved = resolveCpu(withDrawnFlags(subject, release_.options)); !resolved) {
      return Failure{Failure::Kind::Unsupported, resolved.error().message};
    }
  }
  if (const auto hanging = firstAvoidedIn(subject, hangs_)) {
    return Failure{Failure::Kind::Unsupported,
                   fmt::format("{} would hang in this {}", emulator_.name(), *hanging)};
  }
  // A user's case is judged all the same, but a generated one would repeat what LLVM documents.
  if (subject.origin && firstAvoidedIn(subject, inexactFloats())) {
    return Failure{Failure::Kind::Unsupported, fmt::format("floats are not exact without attr=+{}",
                                                           release_.target->exactFloatsNeed)};
  }
  // What a target cannot run does not concern an optimiser, and its reader refuses what it lacks.
  return subject.llvm && release_.options.interprets ? std::nullopt
                                                     : CommandEngine::refusalOf(subject);
}

Result<DrivenSource> LlvmReleaseEngine::writeLlvmCase(const Case &subject) const {
  llvm::LLVMContext context;
  LlvmHarness harness =
      LOCKSTEP_TRY(harnessToRun(subject, context, *release_.target, release_.number));
  if (release_.target->isHost()) {
    LOCKSTEP_TRY(checkHostRuns(subject.llvm->module(), release_.options));
  }
  DrivenSource source{LOCKSTEP_TRY(harness.addDriverHooks("lockstep_main"))};
  forwardToDriver(harness);
  if (!harness.stubs().empty() || !harness.stubs().global_empty()) {
    source.stubs = LOCKSTEP_TRY(toLlvmText(harness.stubs(), dialect()));
  }
  source.text = LOCKSTEP_TRY(toLlvmText(*subject.llvm, harness, dialect()));
  return source;
}

/// A user's module may hold what an older release never had. Its reader then says so, and stops.
std::expected<void, Failure> LlvmReleaseEngine::runTool(const Command &command, const Build &build,
                                                        const LineTaker &takeLine) {
  auto ran = runStep(command, build, takeLine);
  if (!ran && build.asWritten != nullptr && release_.number != LLVM_VERSION_MAJOR) {
    static const llvm::Regex unread(
        R"(\.ll:[0-9]+:[0-9]+: error: .*|\.ll: error: input module is broken|)"
        R"(error: '[^']*\.ll': input module cannot be verified)",
        llvm::Regex::Newline);
    if (llvm::SmallVector<llvm::StringRef> found; unread.match(ran.error().message, &found)) {
      const std::string cause = found.front().split("error: ").second.str();
      return std::unexpected(
          Failure{Failure::Kind::Unsupported, "this release cannot read the module: " + cause});
    }
  }
  return ran;
}

bool LlvmReleaseEngine::bundles(const Case &subject) const {
  return !release_.options.interprets && CommandEngine::bundles(subject);
}

double LlvmReleaseEngine::secondsPerInstruction() const {
  constexpr double kFiveTimesTheUsual = 2e-4;
  // One's own build may have assertions, or be unoptimised.
  return release_.folder.empty() ? kFiveTimesTheUsual : CommandEngine::secondsPerInstruction();
}

std::expected<void, Failure> LlvmReleaseEngine::runHalf(CompilerHalf half, Command command,
                                                        const Build &build,
                                                        const LineTaker &takeLine) {
  const CompileRequest &request = build.request;
  const auto add = [&](const std::string &flag) {
    command.insert(command.end(), {release_.hasOnlyClang ? "-mllvm" : "", flag});
  };
  if (request.half == half && (request.stepLimit || request.onStep)) {
    add(bisectFlag(request.stepLimit));
  }
  if (request.half == half && !request.flag.empty()) {
    add(request.flag);
  }
  // Each pass is passed on as it begins, as the tool may never end.
  return runTool(command, build, [&](llvm::StringRef line) {
    if (const std::string_view step = stepInLine(line); request.onStep && !step.empty()) {
      request.onStep(step);
    }
    return line.starts_with("BISECT: ") || (takeLine && takeLine(line));
  });
}

std::expected<void, Failure> LlvmReleaseEngine::optimize(const Build &build) {
  if (!release_.optimizes()) {
    return {};
  }
  return runHalf(CompilerHalf::Optimizer, release_.forCase(build.first).optCommand(), build);
}

std::expected<void, Failure> LlvmReleaseEngine::runSteps(Build &build) {
  LOCKSTEP_TRY(optimize(build));
  if (build.request.onOptimized && release_.optimizes()) {
    constexpr size_t kBytesOfInstruction = 4;
    const std::string bitcode = LOCKSTEP_TRY(outputFile(build.work, "optimized.bc"));
    build.request.onOptimized(bitcode.size() / kBytesOfInstruction);
  }
  LOCKSTEP_TRY(runHalf(
      CompilerHalf::CodeGenerator, release_.forCase(build.first).llcCommand(release_.optimizes()),
      build, [&](llvm::StringRef line) {
        const llvm::StringRef function = line.split("selection used fallback path for ").second;
        if (!function.empty()) {
          build.fellBack.emplace(function);
        }
        return !function.empty();
      }));
  Command link = release_.linkCommand();
  if (!build.stubs.empty()) {
    if (const Result<void> written = writeFile(build.work.path() / "stubs.ll", build.stubs);
        !written) {
      return std::unexpected(Failure{Failure::Kind::Machine, written.error().message});
    }
    LOCKSTEP_TRY(runTool(release_.stubsCommand(), build));
    link.emplace_back("{work}/stubs.obj");
  }
  return runStep(link, build);
}

RaceLoader LlvmReleaseEngine::raceLoader(const Build &build) const {
  return raceLoaderFor(build.work.path() / "program", release_.forCase(build.first));
}

std::expected<ReadModule, Failure> LlvmReleaseEngine::optimized(const Case &subject,
                                                                const CompileRequest &request) {
  Build build = LOCKSTEP_TRY(beginBuild(textToInterpret(subject, dialect()), request));
  build.asWritten = subject.llvm ? &subject : nullptr;
  build.first = &subject;
  LOCKSTEP_TRY(optimize(build));
  const std::string bitcode = LOCKSTEP_TRY(outputFile(build.work, "optimized.bc"));
  Result<ReadModule> read = readLlvm(bitcode);
  if (!read) {
    read.error().message.insert(0, "cannot read the optimiser's output: ");
  }
  return orUnsupported(std::move(read));
}

std::expected<std::string, Failure> LlvmReleaseEngine::assemblyOf(const Module &module,
                                                                  double cpuSeconds) {
  Build build = LOCKSTEP_TRY(beginBuild(toLlvmText(module, dialect()), {}));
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

StockCommand LlvmReleaseEngine::commandFor(const Case &subject, CompilerHalf half) const {
  const LlvmRelease own = release_.forCase(&subject);
  const bool isOpt = half == CompilerHalf::Optimizer;
  if (isOpt && !own.optimizes()) {
    return {};
  }
  Command words = isOpt ? own.optCommand() : own.llcCommand(false);
  words.erase(std::ranges::find(words, "{source}"), words.end());
  std::erase(words, "-filetype=obj");
  words = toolchain().expand(words, {});
  return {toolchain().file().tools.at(isOpt ? "opt" : "llc").program,
          words.front(),
          {words.begin() + 1, words.end()}};
}

std::string LlvmReleaseEngine::serverLibrary() const {
  return toolchain().expand({toolchain().file().serverLibrary}, {}).front();
}

std::vector<ReproFile> LlvmReleaseEngine::reproduceOnTarget(const ReproRequest &request) const {
  const LlvmRelease own = release_.forCase(&request.subject);
  if (needsThreads(request)) {
    return reproduceRace(request, own, dialect());
  }
  Command run = toolchain().file().run;
  for (const Launch &launch : launchesFor(request.subject).value_or(std::vector<Launch>())) {
    run = launch.vscale == request.vscale ? launch.command : run;
  }
  const EngineFile recipe = own.reproFile(request, run);
  if (own.hasOnlyClang || (request.step.empty() && !own.options.interprets)) {
    return reproduceWithCommands(request, toolchain(), recipe);
  }
  const OptCommand opt{recipe.tools.at("opt").program, own.optFlags(), dialect()};
  OptimizerEvidence evidence = gatherEvidence(request, opt);
  if (request.subject.llvm && !writtenProgram(request.subject, opt.dialect)) {
    return reproduceWithOptAlone(request, opt, std::move(evidence));
  }
  llvm::append_range(evidence.files,
                     reproduceWithCommands(request, toolchain(), recipe,
                                           own.options.interprets ? evidence.steps : ""));
  return std::move(evidence.files);
}

EngineKind llvmReleaseKind() {
  return {
      .name = "llvm-N",
      .summary = "The installed opt-N and llc-N, or your own build, for the targets below",
      .options = std::string(kLlvmReleaseOptionsHelp),
      .matches =
          [](std::string_view name) { return name.starts_with("llvm-") && !name.contains('.'); },
      .create = create};
}

} // namespace lockstep::oracle
