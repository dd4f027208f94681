// What each generator takes to make a case, with the reference's answers to its calls.

#include "generators/generator.h"

#include <benchmark/benchmark.h>

#include <string>

namespace lockstep::generators {
namespace {

constexpr uint64_t kSeed = 1;

/// The argument is the generator's place in the list. An item is an instruction.
void generateCases(benchmark::State &state) {
  const Generator &generator = allGenerators()[state.range(0)];
  uint64_t index = 0;
  // The first case also pays for the tables that a generator builds once.
  generate(generator, kSeed, index++);
  int64_t instructions = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    instructions += ir::instructionCount(generate(generator, kSeed, index++).subject.module);
  }
  state.SetLabel(std::string(generator.name));
  state.SetItemsProcessed(instructions);
}

BENCHMARK(generateCases)
    ->DenseRange(0, static_cast<int>(allGenerators().size()) - 1)
    ->Unit(benchmark::kMicrosecond);

/// Decoding a case and answering all its calls, for one case of each generator after another. An
/// item is a call.
void interpretGenerated(benchmark::State &state) {
  constexpr uint64_t kCasesEach = 8;
  std::vector<oracle::Case> cases;
  for (const Generator &generator : allGenerators()) {
    for (uint64_t index = 0; index < kCasesEach && !generator.races; ++index) {
      cases.push_back(generate(generator, kSeed, index).subject);
    }
  }
  int64_t calls = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (const oracle::Case &subject : cases) {
      benchmark::DoNotOptimize(oracle::answer(subject));
      calls += std::ssize(subject.calls);
    }
  }
  state.SetItemsProcessed(calls);
}
BENCHMARK(interpretGenerated);

} // namespace
} // namespace lockstep::generators
