#include "backend/ir/try.h"
#include "fuzz/campaign/exit_status.h"
#include "fuzz/cli/campaign_options.h"
#include "fuzz/cli/emit.h"
#include "oracle/judge/state_answers.h"

#include <fmt/format.h>

#include <iostream>

namespace lockstep::fuzz {
namespace {

constexpr Option kCaseSeedOption{"--seed", "S", "Decides the case", Option::Use::Required};
constexpr Option kIndexOption{"--index", "N", "Which case of a run with that seed; by default 0"};

Result<int> gen(const Invocation &invocation) {
  const Emitter emit = LOCKSTEP_TRY(readEmitter(invocation));
  const auto choices = LOCKSTEP_TRY(readGenerators(invocation));
  const uint64_t seed = *LOCKSTEP_TRY(invocation.number(kCaseSeedOption));
  const uint64_t index = LOCKSTEP_TRY(invocation.number(kIndexOption)).value_or(0);

  const generators::Generator &generator = generators::pickGenerator(choices, seed, index);
  auto [subject, answers, anchorsHeld] = invocation.value(kEmitOption) == "ll"
                                             ? generators::generateForLlvm(generator, seed, index)
                                             : generators::generate(generator, seed, index);
  if (subject.calls.empty()) {
    return fail(fmt::format("case {} of seed {} has no defined call; try another", index, seed));
  }
  stateAnswers(subject, answers);
  std::cout << LOCKSTEP_TRY(emit(subject, invocation));
  return kExitClean;
}

} // namespace

Command genCommand() {
  return {"gen",
          "Print a generated case, with its right results",
          "lockstep gen -g overflow --seed 7 --emit ll",
          {kGeneratorOption, kCaseSeedOption, kIndexOption, kEmitOption},
          gen};
}

} // namespace lockstep::fuzz
