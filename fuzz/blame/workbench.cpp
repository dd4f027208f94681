#include "fuzz/blame/workbench.h"

#include "fuzz/blame/bare_module.h"
#include "oracle/engines/llvm_release/bisect_lines.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace lockstep::fuzz {

std::optional<Workbench> Workbench::open(const Lab &lab, const oracle::Case &subject,
                                         const std::string &spec, oracle::CompilerHalf half) {
  const oracle::Engine *engine = lab.compilers.engineOf(StockCompilers::stockSpecOf(spec));
  if (engine == nullptr || engine->stockTools() == nullptr) {
    return std::nullopt;
  }
  Workbench bench(lab, spec, *engine->stockTools(), half);
  bench.command_ = bench.tools_->commandFor(subject, half);
  if (half == oracle::CompilerHalf::Optimizer) {
    bench.command_.flags.emplace_back("-S");
  }
  bench.text_ = bench.textOf(subject);
  if (bench.text_.empty() || bench.command_.path.empty()) {
    return std::nullopt;
  }
  return bench;
}

std::string Workbench::textOf(const oracle::Case &subject) const {
  return bareTextOf(*bareModuleOf(subject).module, dialect());
}

oracle::ToolRequest Workbench::requestFor(const ToolInput &input) const {
  oracle::ToolRequest request{{command_.path}, input.text, tools_->serverLibrary()};
  llvm::append_range(request.command, command_.flags);
  llvm::append_range(request.command, input.flags);
  return request;
}

oracle::ToolRun Workbench::run(const ToolInput &input) const {
  return lab_->runner.runTool(requestFor(input));
}

oracle::ToolRun Workbench::runWith(const Flags &flags) const {
  oracle::ToolRequest request{{command_.path}, text_, tools_->serverLibrary()};
  llvm::append_range(request.command, flags);
  return lab_->runner.runTool(request);
}

std::vector<std::string> Workbench::steps() const {
  const std::string log = run({text_, {oracle::bisectFlag(std::nullopt)}}).log;
  std::vector<std::string> steps;
  for (const llvm::StringRef line : llvm::split(log, '\n')) {
    if (const std::string_view step = oracle::stepInLine(line); !step.empty()) {
      steps.emplace_back(step);
    }
  }
  return steps;
}

CompilerMap *Workbench::map() {
  CompilerMap *map = lab_->compilers.mapOf(spec_);
  if (map != nullptr && !trace_) {
    if (Result<oracle::BlockTrace> trace = oracle::BlockTrace::create(map->blocks())) {
      trace_ = *std::move(trace);
    }
  }
  return trace_ ? map : nullptr;
}

ToolTrace Workbench::trace(const ToolInput &input) const {
  oracle::ToolRequest request = requestFor(input);
  request.hitLog = trace_->logPath();
  ToolTrace trace{lab_->runner.runTool(request)};
  for (const Hit &hit : trace_->hits()) {
    trace.blocks.push_back(hit.block);
  }
  llvm::append_range(trace.frames, trace_->frames());
  return trace;
}

ToolTrace Workbench::traceAllBut(const ToolInput &input, const Blocks &ignored) {
  trace_->watchAllBut(ignored);
  return trace(input);
}

ToolTrace Workbench::traceOnly(const ToolInput &input, const Blocks &watched) {
  trace_->watchOnly(watched);
  return trace(input);
}

} // namespace lockstep::fuzz
