#include "oracle/engines/command/described_engine.h"

#include "backend/ir/try.h"
#include "oracle/case/layout.h"
#include "oracle/engines/shared/step_counter.h"
#include "oracle/engines/shared/unsupported.h"
#include "oracle/formats/harness/junk.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

std::expected<double, Failure> numberAfter(llvm::StringRef label, llvm::StringRef output) {
  double number = 0;
  const llvm::StringRef word = output.split(label).second.take_until(llvm::isSpace);
  if (word.empty() || word.getAsDouble(number) || number < 0) {
    return std::unexpected(
        Failure{Failure::Kind::Machine,
                fmt::format("the commands of `measure` print no number after '{}'", label.str())});
  }
  return number;
}

} // namespace

std::expected<std::unique_ptr<Artifact>, Failure>
DescribedEngine::compile(const Case &subject, const CompileRequest &request) {
  StepCounter counter(request);
  size_t reached = 0;
  while (reached + 1 < steps_.size() && counter.take(steps_[reached + 1].name)) {
    ++reached;
  }
  if (reached + 1 >= steps_.size()) {
    return CommandEngine::compile(subject, request);
  }
  Step &step = steps_[reached];
  if (!step.engine) {
    Toolchain lesser = LOCKSTEP_TRY(orUnsupported(Toolchain::create(step.file)));
    step.engine = std::make_unique<DescribedEngine>(std::move(lesser), info(), std::vector<Step>());
    step.engine->keepFromJunk(toolchain().junkFree());
  }
  return step.engine->compile(subject, {});
}

bool DescribedEngine::bundles(const Case &subject) const {
  // Its neighbours would have fewer registers than they have alone.
  const bool takesRegisters =
      toolchain().file().format->registersFor != nullptr && subject.module.pinnedRegisters() != 0;
  return !takesRegisters && CommandEngine::bundles(subject);
}

Profile DescribedEngine::unwritable() const {
  return parseProfile(toolchain().file().format->cannot).value();
}

std::optional<Failure> DescribedEngine::refusalOf(const Case &subject) const {
  const auto check = toolchain().file().format->check;
  if (const Result<void> fit =
          check != nullptr && !subject.llvm ? check(subject.module) : Result<void>();
      !fit) {
    return Failure{Failure::Kind::Unsupported, fit.error().message};
  }
  return CommandEngine::refusalOf(subject);
}

std::vector<ReproFile> DescribedEngine::reproduceOnTarget(const ReproRequest &request) const {
  Case subject = request.subject;
  for (Call &call : subject.calls) {
    call = withoutJunk(std::move(call), toolchain().junkFree());
    if (call.stated && call.stated->results) {
      clearJunk(call.stated->results->compared, resultTypes(subject.module, call.function),
                toolchain().junkFree());
    }
  }
  return CommandEngine::reproduceOnTarget({subject, request.failure, request.step, request.vscale});
}

std::expected<OwnFigures, Failure> DescribedEngine::figuresOf(std::span<const Command> commands,
                                                              const Module &module) const {
  const EngineFile &file = toolchain().file();
  const Build build = LOCKSTEP_TRY(beginBuild(file.format->write(module, file.dialect), {}));
  const std::filesystem::path &work = build.work.path();
  std::string output;
  for (const Command &command : commands) {
    const Completion completion = runToEnd(toolchain().expand(command, work), work, build.limits);
    if (!completion.ending.succeeded()) {
      return std::unexpected(toolchain().compileFailure(command, completion, work));
    }
    output += completion.output;
  }
  OwnFigures figures{LOCKSTEP_TRY(numberAfter(file.measure->seconds, output))};
  if (!file.measure->bytes.empty() && commands.data() == file.measure->compile.data()) {
    figures.codeBytes =
        static_cast<uint64_t>(LOCKSTEP_TRY(numberAfter(file.measure->bytes, output)));
  }
  return figures;
}

std::expected<OwnFigures, Failure> DescribedEngine::measure(const Module &module) {
  const EngineFile::Measure &commands = toolchain().file().measure.value();
  // A compiler may put constants among its code.
  Module variable = module;
  for (const GlobalId id : ir::globalsOf(variable)) {
    variable.global(id).constant = false;
  }
  OwnFigures figures = LOCKSTEP_TRY(figuresOf(commands.compile, variable));
  if (!commands.parse.empty()) {
    figures.compileSeconds -= LOCKSTEP_TRY(figuresOf(commands.parse, variable)).compileSeconds;
  }
  if (figures.codeBytes != 0 && !bytesOfNothing_) {
    Module nothing;
    nothing.addGlobal({.name = "nothing", .bytes = {0}});
    bytesOfNothing_ = LOCKSTEP_TRY(figuresOf(commands.compile, nothing)).codeBytes;
  }
  figures.codeBytes -= std::min(figures.codeBytes, bytesOfNothing_.value_or(0));
  return figures;
}

} // namespace lockstep::oracle
