// Time from a case's module to callable code, through each engine's own builder.

#include "backend/ir/body.h"
#include "oracle/engine/in_process.h"
#include "oracle/engine/registry.h"

#include <lockstep/builder.h>

#include <benchmark/benchmark.h>

#include <array>
#include <cstdint>
#include <memory>
#include <random>
#include <string_view>
#include <vector>

namespace lockstep::oracle {
namespace {

enum class Flow : uint8_t { Straight, Branchy };

/// One function of integer arithmetic and memory accesses, in which every value is used.
class Workload {
public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every engine must get the same function.
  Workload(Module &module, FunctionId function)
      : builder_(module, function, BuilderOptions::verbatim()) {
    for (size_t index = 0; index < live_.size(); ++index) {
      live_[index] = builder_.load(kI64, cell(index));
    }
  }

  Result<void> build(Flow flow, uint32_t size) {
    const ir::Body &body = builder_.module().body(builder_.function());
    // Storing the results takes two instructions each.
    while (body.instructionCount() + 2 * live_.size() < size) {
      Value &target = live_[random_() % live_.size()];
      target = flow == Flow::Branchy && random_() % 4 == 0 ? diamond(target) : step(target);
    }
    for (size_t index = 0; index < live_.size(); ++index) {
      builder_.store(live_[index], cell(index));
    }
    builder_.ret();
    return builder_.finish();
  }

private:
  Value cell(size_t index) {
    return builder_.ptrAdd(builder_.argument(0), builder_.constant(kI64, index), sizeof(uint64_t));
  }

  Value other(Value x) {
    const Value y = live_[random_() % live_.size()];
    return y == x ? builder_.constant(kI64, random_() | 1U) : y;
  }

  Value step(Value x) {
    constexpr std::array kOps = {Op::Add, Op::Sub, Op::Mul, Op::Xor, Op::Add, Op::Or};
    const Op op = kOps[random_() % kOps.size()];
    return builder_.emit(op, {x, other(x)});
  }

  Value diamond(Value x) {
    const std::array arms = {builder_.createBlock(), builder_.createBlock()};
    const Block join = builder_.createBlock();
    builder_.condBr(builder_.icmp(Predicate::Slt, x, other(x)), arms[0], arms[1]);
    builder_.setBlock(join);
    const Value merged = builder_.phi(kI64);
    for (const Block arm : arms) {
      builder_.setBlock(arm);
      builder_.addIncoming(merged, step(x), arm);
      builder_.br(join);
    }
    builder_.setBlock(join);
    return merged;
  }

  Builder builder_;
  std::array<Value, 8> live_;
  std::minstd_rand random_;
};

void compileTime(benchmark::State &state, std::string_view spec, Flow flow) {
  Module module;
  const FunctionId function = module.addFunction("f", {.params = {kPtr}});
  const Result<void> built = Workload(module, function).build(flow, state.range(0));
  const Result<std::unique_ptr<Engine>> engine = EngineRegistry::builtIn().create(spec);
  if (!built || !engine) {
    state.SkipWithError((built ? engine.error() : built.error()).message.c_str());
    return;
  }
  auto &compiler = dynamic_cast<InProcessEngine &>(**engine);
  for ([[maybe_unused]] const auto iteration : state) {
    if (const auto code = compiler.load(module, {}, {}); !code) {
      state.SkipWithError(code.error().message.c_str());
      break;
    }
  }
  state.SetItemsProcessed(state.iterations() * ir::instructionCount(module));
}

void sizes(benchmark::internal::Benchmark *benchmark) {
  constexpr std::array kInstructionCounts = {50, 500, 5000};
  for (const int count : kInstructionCounts) {
    benchmark->Arg(count);
  }
  benchmark->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(compileTime, straight_native, "native:nocheck", Flow::Straight)->Apply(sizes);
BENCHMARK_CAPTURE(compileTime, straight_llvm_O0, "llvm:O0", Flow::Straight)->Apply(sizes);
BENCHMARK_CAPTURE(compileTime, branchy_native, "native:nocheck", Flow::Branchy)->Apply(sizes);
BENCHMARK_CAPTURE(compileTime, branchy_llvm_O0, "llvm:O0", Flow::Branchy)->Apply(sizes);

} // namespace
} // namespace lockstep::oracle
