// Time from a case's module to callable code, through each engine's own builder.

#include "backend/bench/workload.h"
#include "backend/ir/body.h"
#include "oracle/engine/code_loader.h"
#include "oracle/engines/registry.h"

#include <benchmark/benchmark.h>

#include <array>
#include <memory>
#include <string_view>

namespace lockstep::oracle {
namespace {

using samples::Flow;

void compileTime(benchmark::State &state, std::string_view spec, Flow flow) {
  const Result<Module> module = samples::makeWorkload(flow, state.range(0));
  const Result<std::unique_ptr<Engine>> engine = EngineRegistry::builtIn().create(spec);
  if (!module || !engine) {
    state.SkipWithError((module ? engine.error() : module.error()).message.c_str());
    return;
  }
  CodeLoader &compiler = *(*engine)->codeLoader();
  for ([[maybe_unused]] const auto iteration : state) {
    if (const auto code = compiler.load(*module, {}, {}); !code) {
      state.SkipWithError(code.error().message.c_str());
      break;
    }
  }
  state.SetItemsProcessed(state.iterations() * ir::instructionCount(*module));
}

void sizes(benchmark::internal::Benchmark *benchmark) {
  constexpr std::array kInstructionCounts = {50, 500, 5000};
  for (const int count : kInstructionCounts) {
    benchmark->Arg(count);
  }
  benchmark->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(compileTime, straight_native, "native:nocheck", Flow::Straight)->Apply(sizes);
BENCHMARK_CAPTURE(compileTime, straight_llvm_O0, "llvm:O0,nocheck", Flow::Straight)->Apply(sizes);
BENCHMARK_CAPTURE(compileTime, branchy_native, "native:nocheck", Flow::Branchy)->Apply(sizes);
BENCHMARK_CAPTURE(compileTime, branchy_llvm_O0, "llvm:O0,nocheck", Flow::Branchy)->Apply(sizes);

} // namespace
} // namespace lockstep::oracle
