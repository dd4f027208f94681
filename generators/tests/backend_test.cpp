// What generated programs show of the backend, besides its results.

#include "backend/builder/replay.h"
#include "backend/opt/passes.h"
#include "backend/tests/support/unwinding.h"
#include "generators/generator.h"
#include "oracle/engine/machine_code.h"
#include "oracle/engines/registry.h"
#include "oracle/machine/trampoline.h"
#include "oracle/reference/host/host.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <set>
#include <string>
#include <vector>

namespace lockstep::generators {
namespace {

/// Of the first and the last call, which mostly take different paths.
uint64_t unwindThroughCalls(oracle::Engine &engine, const oracle::Case &subject) {
  const auto artifact = engine.compile(subject, {}).value();
  oracle::MachineCode &code = *artifact->machineCode();
  const unsigned pinned = subject.module.pinnedRegisters();
  uint64_t instructions = 0;
  for (const oracle::Call *call : {&subject.calls.front(), &subject.calls.back()}) {
    oracle::MachineCode::Invocation invocation;
    code.prepare(*call, invocation);
    code.resetGlobals();
    oracle::Outcome outcome;
    const oracle::HostRecording recording(outcome);
    const auto enter = [&] {
      oracle::callEntry(invocation.entry, invocation.input.bytes.data(), invocation.results.data(),
                        pinned);
    };
    const samples::Unwinding unwinding = samples::unwindEverywhere(enter, pinned, 3000);
    EXPECT_EQ(unwinding.fault, "") << toString(subject.module);
    instructions += unwinding.instructions;
  }
  return instructions;
}

/// For other programs, run it with --gtest_random_seed=N.
TEST(Unwinding, WorksFromEveryInstructionOfGeneratedPrograms) {
  const auto registry = oracle::EngineRegistry::builtIn();
  const std::array engines{registry.create("native").value(), registry.create("native:O0").value()};
  uint64_t instructions = 0;
  for (const Generator &generator : allGenerators()) {
    for (uint64_t index = 0; index < 4 && !generator.races; ++index) {
      const Generated generated = generate(generator, GTEST_FLAG_GET(random_seed), index, {});
      if (!generated.subject.calls.empty() && !generated.subject.llvm) {
        instructions += unwindThroughCalls(*engines[index % 2], generated.subject);
      }
    }
  }
  fmt::print("unwound from {} instructions\n", instructions);
  EXPECT_GT(instructions, 10'000U);
}

TEST(Passes, EachChangesSomeGeneratedProgram) {
  constexpr uint64_t kMostCases = 3000;
  std::set<std::string_view> idle;
  for (const opt::Pass &pass : opt::passes()) {
    idle.insert(pass.name);
  }
  std::vector<const Generator *> choices;
  for (const Generator &generator : allGenerators()) {
    choices.push_back(&generator);
  }
  uint64_t index = 0;
  for (; index < kMostCases && !idle.empty(); ++index) {
    const Module built =
        builder::replay(generate(pickGenerator(choices, 1, index), 1, index).subject.module, {})
            .value();
    const auto optimizedWithout = [&](std::string_view pass) {
      Module module = built;
      EXPECT_TRUE(
          opt::optimize(module, [&](std::string_view step) { return step != pass; }, false));
      return toString(module);
    };
    const std::string whole = optimizedWithout("");
    std::erase_if(idle, [&](std::string_view pass) { return optimizedWithout(pass) != whole; });
  }
  fmt::print("all passes in {} cases\n", index);
  EXPECT_TRUE(idle.empty()) << testing::PrintToString(idle);
}

} // namespace
} // namespace lockstep::generators
