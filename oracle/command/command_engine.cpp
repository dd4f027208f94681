#include "oracle/command/command_engine.h"

#include "backend/ir/try.h"
#include "oracle/command/command_artifact.h"
#include "oracle/command/command_repro.h"

#include <fmt/format.h>

#include <utility>

namespace lockstep::oracle {
namespace {

template <typename T> std::expected<T, Failure> orUnsupported(Result<T> result) {
  if (!result) {
    return std::unexpected(Failure{Failure::Kind::Unsupported, result.error().message});
  }
  return *std::move(result);
}

} // namespace

std::expected<std::unique_ptr<Artifact>, Failure>
CommandEngine::compile(const Case &subject, const CompileRequest &request) {
  if (const auto lacking = toolchain_.file().cannot.firstAvoidedIn(subject.module)) {
    return std::unexpected(
        Failure{Failure::Kind::Unsupported, fmt::format("the engine cannot take {}", *lacking)});
  }
  DrivenModule driven = LOCKSTEP_TRY(orUnsupported(addDriverHooks(subject)));
  WorkFolder work = LOCKSTEP_TRY(orUnsupported(writeSource(driven.module)));
  const bool fellBack = LOCKSTEP_TRY(build(work.path(), request));
  return startDriver(toolchain_, subject, std::move(driven), std::move(work), fellBack);
}

std::vector<ReproFile> CommandEngine::reproduce(const ReproRequest &request) const {
  return reproduceWithCommands(request, toolchain_, toolchain_.file().compile);
}

std::expected<bool, Failure> CommandEngine::build(const std::filesystem::path &work,
                                                  const CompileRequest & /*request*/) const {
  for (const Command &command : toolchain_.file().compile) {
    LOCKSTEP_TRY(runStep(command, work));
  }
  return false;
}

std::expected<std::string, Failure>
CommandEngine::runStep(const Command &command, const std::filesystem::path &work,
                       const std::function<bool(std::string_view)> &takeLine) const {
  Completion completion =
      runToEnd(toolchain_.expand(command, work), work, toolchain_.file().limits, takeLine);
  if (!completion.ending.succeeded()) {
    return std::unexpected(toolchain_.compileFailure(command, completion, work));
  }
  return std::move(completion.output);
}

Result<WorkFolder> CommandEngine::writeSource(const Module &module) const {
  const EngineFile &file = toolchain_.file();
  return toolchain_.workOn(LOCKSTEP_TRY(file.format->write(module, file.dialect)));
}

} // namespace lockstep::oracle
