#include "generators/kaleidoscope/kaleidoscope.h"

#include "generators/kaleidoscope/front_end.h"
#include "generators/kaleidoscope/lowering.h"
#include "generators/kaleidoscope/parser.h"
#include "generators/values/input_rows.h"

#include <utility>

namespace lockstep::generators {
namespace {

/// An expression lowers to a few instructions, so the reference then stays within its own limit.
constexpr uint64_t kSteps = kGeneratedLimits.steps / 10;

} // namespace

Candidate makeKaleidoscopeCase(Random &random, const Profile & /*profile*/) {
  using namespace kaleidoscope;
  const Result<Program> program = parse(writeKaleidoscope(random));
  const Storage storage = random.oneIn(2) ? Storage::Slots : Storage::Variables;
  Result<Module> module =
      program ? Lowering(storage).lower(*program) : std::unexpected(program.error());
  if (!module) {
    return {.fault = module.error().message};
  }
  Candidate candidate{.subject = {.module = std::move(*module)}};
  oracle::Case &subject = candidate.subject;
  oracle::Reference reference(subject.module, kGeneratedLimits);
  // The last function calls the others.
  const RowRequest request{.function = subject.module.findFunction(program->back().name)};
  for (oracle::Call &call : inputRows(random, subject.module, reference, request)) {
    if (stateEvaluation(*program, subject.module, call, kSteps)) {
      candidate.anchors.push_back(static_cast<uint32_t>(subject.calls.size()));
      subject.calls.push_back(std::move(call));
    }
  }
  return candidate;
}

} // namespace lockstep::generators
