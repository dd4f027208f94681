#include "generators/kaleidoscope/front_end.h"

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "backend/ir/try.h"
#include "generators/kaleidoscope/evaluator.h"
#include "generators/kaleidoscope/lowering.h"
#include "generators/kaleidoscope/parser.h"
#include "oracle/case/case_file.h"
#include "oracle/case/field.h"

#include <cmath>
#include <utility>
#include <vector>

namespace lockstep::generators::kaleidoscope {
namespace {

/// About a second. A longer call is judged by the reference alone.
constexpr uint64_t kStepsInFile = 50'000'000;

oracle::Pattern patternOf(double result) {
  oracle::Field field{.type = kF64, .anyNan = std::isnan(result)};
  if (!field.anyNan) {
    field.bits = ir::fromDouble(kF64, result);
    field.compared = ir::lowMask(kF64.bits());
  }
  oracle::Pattern pattern;
  oracle::appendValue(pattern, {&field, 1});
  return pattern;
}

} // namespace

bool stateEvaluation(const Program &program, const Module &module, oracle::Call &call,
                     uint64_t steps) {
  std::vector<double> arguments;
  arguments.reserve(call.arguments.size());
  for (const oracle::Datum &argument : call.arguments) {
    arguments.push_back(ir::toDouble(kF64, argument.lanes.front()));
  }
  std::optional<Evaluation> evaluation =
      evaluate(program, module.function(call.function).name, arguments, steps);
  if (evaluation) {
    call.stated = {.results = patternOf(evaluation->result),
                   .memory = oracle::Pattern{},
                   .output = std::move(evaluation->output),
                   .exits = std::vector<oracle::Exit<oracle::Pattern>>{}};
  }
  return evaluation.has_value();
}

Result<oracle::Case> parseCase(std::string_view source) {
  const Program program = LOCKSTEP_TRY(parse(source));
  Module module = LOCKSTEP_TRY(Lowering(Storage::Variables).lower(program));
  std::vector<oracle::Call> topLevel;
  for (const Definition &definition : program) {
    if (definition.kind == Definition::Kind::TopLevel) {
      topLevel.push_back(
          {.function = module.findFunction(definition.name), .line = definition.place.line});
    }
  }
  oracle::Case subject =
      LOCKSTEP_TRY(oracle::attachRunLines(std::move(module), source, '#', std::move(topLevel)));
  for (oracle::Call &call : subject.calls) {
    if (!call.stated && call.race == 0) {
      stateEvaluation(program, subject.module, call, kStepsInFile);
    }
  }
  return subject;
}

} // namespace lockstep::generators::kaleidoscope
