// Each stage of the backend, and all of them together, from 50 to 100,000 instructions.

#include "backend/bench/workload.h"
#include "backend/builder/replay.h"
#include "backend/codegen/legalize/legalize.h"
#include "backend/codegen/regalloc/allocation.h"
#include "backend/ir/body.h"
#include "backend/opt/passes.h"
#include "backend/x64/machine/machine.h"

#include <lockstep/compile.h>

#include <benchmark/benchmark.h>
#include <malloc.h>

#include <array>
#include <ctime>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep {
namespace {

using samples::Flow;

constexpr FunctionId kFunction{0};
const x64::X64Machine baseline(Cpu::Baseline);

// What each stage makes of the workload. A stage that fails ends the benchmark by throwing.

Module source(const benchmark::State &state, Flow flow) {
  return samples::makeWorkload(flow, state.range(0)).value();
}

Module built(const Module &module) { return builder::replay(module, {}).value(); }

Module optimized(Module module) {
  opt::optimize(module, kFunction, {}, /*verifyEach=*/false).value();
  return module;
}

Module legalized(Module module) {
  codegen::legalize(module, baseline);
  return module;
}

codegen::MachineFunction selected(const Module &module) {
  return baseline.select(module, kFunction, {.isLinkedLater = true}).value();
}

template <typename Stage> void measure(benchmark::State &state, Stage stage) {
  for ([[maybe_unused]] const auto iteration : state) {
    auto result = stage();
    benchmark::DoNotOptimize(result);
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

/// For a stage that uses up its input, whose copying is not timed.
template <typename Input, typename Stage>
void measureOnCopies(benchmark::State &state, const Input &input, Stage stage) {
  measure(state, [&] {
    state.PauseTiming();
    Input copy = input;
    state.ResumeTiming();
    return stage(std::move(copy));
  });
}

void build(benchmark::State &state, Flow flow) {
  const Module module = source(state, flow);
  measure(state, [&] { return built(module); });
}

void optimize(benchmark::State &state, Flow flow) {
  measureOnCopies(state, built(source(state, flow)), optimized);
}

void legalize(benchmark::State &state, Flow flow) {
  measureOnCopies(state, optimized(built(source(state, flow))), legalized);
}

void select(benchmark::State &state, Flow flow) {
  Module module = legalized(optimized(built(source(state, flow))));
  measure(state, [&] { return selected(module); });
}

void allocate(benchmark::State &state, Flow flow) {
  Module module = legalized(optimized(built(source(state, flow))));
  measureOnCopies(state, selected(module),
                  [](codegen::MachineFunction copy) { return codegen::allocateRegisters(copy); });
}

void encode(benchmark::State &state, Flow flow) {
  Module module = legalized(optimized(built(source(state, flow))));
  codegen::MachineFunction machine = selected(module);
  const codegen::Allocation allocation = codegen::allocateRegisters(machine);
  measure(state, [&] {
    codegen::ModuleCode code;
    return baseline.encode(machine, allocation, code).value();
  });
}

Code compiled(const Module &module) { return compile(built(module), {.verify = false}).value(); }

/// From the builder to callable code, and the freeing of that.
void whole(benchmark::State &state, Flow flow) {
  const Module module = source(state, flow);
  measure(state, [&] { return compiled(module); });
}

/// A figure of the process's status, such as "VmRSS:".
double statusInKiB(std::string_view field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != field;) {
  }
  double value = 0;
  status >> value;
  return value;
}

struct Cost {
  double time = 0;
  /// By which the resident size rose at its peak.
  double memoryInKiB = 0;
};

/// The heap first hands back its spare pages, which would serve a small function and not a large.
Cost costOfCompiling(const Module &module) {
  constexpr std::string_view kResetPeak = "5";
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << kResetPeak;
  const double resident = statusInKiB("VmRSS:");
  const std::clock_t start = std::clock();
  benchmark::DoNotOptimize(compiled(module));
  const auto time = static_cast<double>(std::clock() - start);
  return {time, statusInKiB("VmHWM:") - resident};
}

/// By what factor time and memory grow with ten times the instructions. The sizes take turns, and
/// do the same amount of work in each, so that the machine's load strikes both alike.
void growth(benchmark::State &state, Flow flow) {
  constexpr int kFactor = 10;
  const Module small = source(state, flow);
  const Module large = samples::makeWorkload(flow, state.range(0) * kFactor).value();
  Cost smallTotal;
  Cost largeTotal;
  const auto add = [](Cost &total, const Cost &cost) {
    total = {total.time + cost.time, total.memoryInKiB + cost.memoryInKiB};
  };
  for ([[maybe_unused]] const auto iteration : state) {
    for (int repeat = 0; repeat < kFactor; ++repeat) {
      add(smallTotal, costOfCompiling(small));
    }
    add(largeTotal, costOfCompiling(large));
  }
  state.counters["time"] = kFactor * largeTotal.time / smallTotal.time;
  state.counters["memory"] = kFactor * largeTotal.memoryInKiB / smallTotal.memoryInKiB;
  state.counters["large_KiB"] = {largeTotal.memoryInKiB, benchmark::Counter::kAvgIterations};
}

void sizes(benchmark::internal::Benchmark *benchmark) {
  constexpr std::array kInstructionCounts = {50, 5000, 10'000, 100'000};
  for (const int count : kInstructionCounts) {
    benchmark->Arg(count);
  }
  benchmark->Unit(benchmark::kMicrosecond);
}

#define STAGE_BENCHMARKS(stage)                                                                    \
  BENCHMARK_CAPTURE(stage, straight, Flow::Straight)->Apply(sizes);                                \
  BENCHMARK_CAPTURE(stage, branchy, Flow::Branchy)->Apply(sizes);                                  \
  BENCHMARK_CAPTURE(stage, lowered, Flow::Lowered)->Apply(sizes)

STAGE_BENCHMARKS(build);
STAGE_BENCHMARKS(optimize);
STAGE_BENCHMARKS(legalize);
STAGE_BENCHMARKS(select);
STAGE_BENCHMARKS(allocate);
STAGE_BENCHMARKS(encode);
STAGE_BENCHMARKS(whole);

void growthSetUp(benchmark::internal::Benchmark *benchmark) {
  constexpr int kSmallSize = 10'000;
  constexpr int kTurns = 10;
  benchmark->Arg(kSmallSize)->Iterations(kTurns)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(growth, straight, Flow::Straight)->Apply(growthSetUp);
BENCHMARK_CAPTURE(growth, branchy, Flow::Branchy)->Apply(growthSetUp);

} // namespace
} // namespace lockstep
