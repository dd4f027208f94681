#include "oracle/engines/command/command_engine.h"

#include "backend/ir/try.h"
#include "oracle/case/layout.h"
#include "oracle/engines/command/command_artifact.h"
#include "oracle/engines/command/command_repro.h"
#include "oracle/engines/shared/repro_script.h"
#include "oracle/engines/shared/unsupported.h"
#include "oracle/formats/llvm_fit.h"
#include "oracle/formats/moved_case.h"
#include "oracle/system/tool_server.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

namespace lockstep::oracle {
namespace {

/// A failure of the compiled code belongs to a call, so it waits for the first.
class FailingArtifact final : public Artifact {
public:
  explicit FailingArtifact(Failure failure) : failure_(std::move(failure)) {}

  std::expected<void, Failure> run(std::span<const Call> /*calls*/,
                                   const Sink & /*sink*/) override {
    return std::unexpected(failure_);
  }
  const Addresses &addresses() const override { return noAddresses_; }

private:
  Failure failure_;
  Addresses noAddresses_;
};

} // namespace

std::expected<std::unique_ptr<Artifact>, Failure>
CommandEngine::compile(const Case &subject, const CompileRequest &request) {
  if (auto entry = prepared_.extract(&subject)) {
    return std::move(entry.mapped());
  }
  if (std::optional<Failure> refusal = refusalOf(subject)) {
    return std::unexpected(*std::move(refusal));
  }
  const Case *const alone = &subject;
  auto artifacts = compileTogether({&alone, 1}, request, toolchain_.file().limits.cpuSeconds);
  if (artifacts) {
    return std::move(artifacts->front());
  }
  const Failure &failure = artifacts.error();
  if (failure.kind == Failure::Kind::RunCrash || failure.kind == Failure::Kind::RunHang) {
    return std::make_unique<FailingArtifact>(failure);
  }
  return std::unexpected(failure);
}

std::expected<void, Failure> CommandEngine::prepare(Bundle cases, double cpuSeconds) {
  Artifacts artifacts = LOCKSTEP_TRY(compileTogether(cases, {}, cpuSeconds));
  for (size_t index = 0; index < cases.size(); ++index) {
    prepared_[cases[index]] = std::move(artifacts[index]);
  }
  return {};
}

double CommandEngine::secondsPerInstruction() const {
  constexpr double kTwiceThatOfGcc = 2e-3;
  return kTwiceThatOfGcc;
}

Result<DrivenSource> CommandEngine::writeLlvmCase(const Case &subject) const {
  const EngineFile &file = toolchain_.file();
  return file.format->writeLlvmCase(subject, file.dialect);
}

Result<DrivenSource> CommandEngine::write(Bundle cases) const {
  if (cases.front()->llvm) {
    return writeLlvmCase(*cases.front());
  }
  const EngineFile &file = toolchain_.file();
  const DrivenModule driven = LOCKSTEP_TRY(addDriverHooks(cases));
  return DrivenSource{driven, LOCKSTEP_TRY(file.format->write(driven.module, file.dialect))};
}

std::expected<CommandEngine::Artifacts, Failure>
CommandEngine::compileTogether(Bundle cases, const CompileRequest &request, double cpuSeconds) {
  std::vector<std::shared_ptr<const Case>> moved;
  for (const Case *subject : cases) {
    moved.push_back(LOCKSTEP_TRY(movedFormOf(*subject)));
  }
  // Cases in `.lir` are translated together, which gives each the meaning that it has when moved.
  const Case *first = cases.front()->llvm && moved.front() ? moved.front().get() : cases.front();
  std::vector<Launch> launches = LOCKSTEP_TRY(orUnsupported(launchesFor(*first)));
  const DrivenSource driven =
      LOCKSTEP_TRY(orUnsupported(write(first->llvm ? Bundle(&first, 1) : cases)));
  Build build = LOCKSTEP_TRY(beginBuild(driven.text, request));
  build.asWritten = first->llvm ? first : nullptr;
  build.first = first;
  build.stubs = driven.stubs;
  build.limits.cpuSeconds = std::min(build.limits.cpuSeconds, cpuSeconds);
  LOCKSTEP_TRY(runSteps(build));
  if (watcher_ != nullptr) {
    watcher_->compiled(cases, driven);
  }
  const RaceLoader loader = raceLoader(build);
  const auto work = std::make_shared<const WorkFolder>(std::move(build.work));
  Drivers drivers;
  for (Launch &launch : launches) {
    drivers.push_back(
        std::make_shared<DriverProcess>(toolchain_, work, std::move(launch), driven.names.size()));
  }
  LOCKSTEP_TRY(drivers.front()->start(build.limits));

  Artifacts artifacts;
  for (size_t index = 0; index < cases.size(); ++index) {
    const Placement &placement = driven.placements[index];
    std::set<FunctionId> fellBack;
    for (const auto [number, position] : llvm::enumerate(placement.functions)) {
      if (build.fellBack.contains(driven.names[position])) {
        fellBack.insert(FunctionId{static_cast<uint32_t>(number)});
      }
    }
    artifacts.push_back(makeCommandArtifact(drivers, *cases[index], moved[index], placement,
                                            std::move(fellBack), loader));
  }
  return artifacts;
}

bool CommandEngine::moves(const Case &subject) const {
  return needsMoving(subject, *info_.destination.target);
}

std::expected<std::shared_ptr<const Case>, Failure>
CommandEngine::movedFormOf(const Case &subject) const {
  if (!moves(subject)) {
    return nullptr;
  }
  return std::make_shared<const Case>(
      LOCKSTEP_TRY(orUnsupported(moveCase(subject, info_.destination))));
}

Result<std::vector<Launch>> CommandEngine::launchesFor(const Case &subject) const {
  LOCKSTEP_TRY(refuseScalable(subject));
  return std::vector<Launch>{{toolchain_.file().run}};
}

std::vector<ReproFile> CommandEngine::reproduce(const ReproRequest &request) const {
  if (!moves(request.subject)) {
    return reproduceOnTarget(request);
  }
  Result<Case> moved = needsThreads(request)
                           ? moveCase(request.subject, info_.destination)
                           : statedOnTarget(request.subject, info_.destination, request.vscale);
  if (!moved) {
    return {{"repro.error", moved.error().message + "\n"}};
  }
  // C is written from the case's own module, whose globals may be shorter than their translation.
  if (!request.subject.llvm && toolchain_.file().format->name == "c") {
    const bool isLaidOutAlike = memorySize(moved->module) == memorySize(request.subject.module);
    moved = Case{request.subject.module, std::move(moved->calls)};
    for (Call &call : moved->calls) {
      call.stated->memory = isLaidOutAlike ? call.stated->memory : std::nullopt;
    }
  }
  return reproduceOnTarget({*moved, request.failure, request.step, request.vscale});
}

std::vector<ReproFile> CommandEngine::reproduceOnTarget(const ReproRequest &request) const {
  return reproduceWithCommands(request, toolchain_, toolchain_.file());
}

std::optional<Failure> CommandEngine::refusalOf(const Case &subject) const {
  if (const auto lacking = firstAvoidedIn(subject, toolchain_.file().cannot)) {
    return Failure{Failure::Kind::Unsupported, fmt::format("the engine cannot take {}", *lacking)};
  }
  return std::nullopt;
}

std::expected<CommandEngine::Build, Failure>
CommandEngine::beginBuild(Result<std::string> source, const CompileRequest &request) const {
  const std::string text = LOCKSTEP_TRY(orUnsupported(std::move(source)));
  Result<WorkFolder> work = toolchain_.workOn(text);
  if (!work) {
    return std::unexpected(Failure{Failure::Kind::Machine, work.error().message});
  }
  return Build{*std::move(work), toolchain_.file().limits, request};
}

void CommandEngine::setWatcher(ToolWatcher *watcher, std::set<std::string> tools) {
  watcher_ = watcher;
  watchedTools_ = std::move(tools);
}

std::expected<void, Failure> CommandEngine::runSteps(Build &build) {
  for (const Command &command : toolchain_.file().compile) {
    LOCKSTEP_TRY(runStep(command, build));
  }
  return {};
}

std::expected<void, Failure> CommandEngine::runStep(const Command &command, const Build &build,
                                                    const LineTaker &takeLine) {
  const std::filesystem::path &work = build.work.path();
  const Command arguments = toolchain_.expand(command, work);
  ToolServer *server = nullptr;
  if (const Command library = toolchain_.expand({toolchain_.file().serverLibrary}, work);
      !library.empty()) {
    server = &ToolServer::of(arguments.front(), library.front());
    const bool isWatched = watcher_ != nullptr && watchedTools_.contains(command.front());
    server->logBlocksTo(isWatched ? watcher_->logPath() : "");
  }
  const Completion completion = runToEnd(arguments, work, build.limits, takeLine, server);
  if (!completion.ending.succeeded()) {
    if (watcher_ != nullptr) {
      watcher_->failed();
    }
    return std::unexpected(toolchain_.compileFailure(command, completion, work));
  }
  return {};
}

} // namespace lockstep::oracle
