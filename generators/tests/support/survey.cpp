#include "generators/tests/support/survey.h"

#include "backend/ir/body.h"
#include "generators/values/random.h"
#include "generators/writer/expressions.h"
#include "oracle/reference/reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr uint32_t kEnoughInputs = 32;

/// What became of one value over all calls.
struct History {
  std::optional<uint64_t> first;
  bool varied = false;
};

void addForms(const ir::Body &body, Value value, std::set<std::string> &forms) {
  const Details &details = body.details(value);
  const std::string_view name = ir::nameOf(body.op(value));
  const auto add = [&](std::string_view word) { forms.insert(fmt::format("{} {}", name, word)); };
  forms.emplace(name);
  for (const Flags flag : ir::singleFlags()) {
    if (details.has(flag)) {
      add(ir::nameOfFlag(flag));
    }
  }
  if (details.predicate != Predicate::None) {
    add(ir::nameOf(details.predicate));
  }
  if (details.rmw != RmwOp::None) {
    add(ir::nameOf(details.rmw));
  }
  if (details.ordering != Ordering::None) {
    add(ir::nameOf(details.ordering));
  }
  if (details.failureOrdering != Ordering::None) {
    add(fmt::format("else {}", ir::nameOf(details.failureOrdering)));
  }
}

/// Whatever comes out of memory or a call is taken to depend on the arguments too.
std::vector<bool> dependence(const ir::Body &body, bool hasArguments) {
  std::vector<bool> depends(body.valueCount());
  for (bool changed = hasArguments; changed;) {
    changed = false;
    for (uint32_t index = 0; index < body.valueCount(); ++index) {
      const Value value{index};
      const bool now = body.op(value) == Op::Argument ||
                       ir::info(body.op(value)).has(ir::kReads | ir::kEffect) ||
                       std::ranges::any_of(body.operands(value),
                                           [&](Value operand) { return depends[operand.index]; });
      changed = changed || now != depends[index];
      depends[index] = now;
    }
  }
  return depends;
}

bool looksLikeGuard(const ir::Body &body, Value value) {
  const Op op = body.op(value);
  return op == Op::And || op == Op::Or || op == Op::URem || op == Op::UMin || op == Op::UMax ||
         op == Op::Select;
}

void surveyInstruction(const ir::Body &body, Value value, const std::vector<bool> &depends,
                       const std::vector<History> &histories, Survey &survey) {
  const Op op = body.op(value);
  if ((isShift(op) || ir::info(op).has(ir::kMayTrap)) && depends[body.operand(value, 1).index]) {
    survey.bare.count(!looksLikeGuard(body, body.operand(value, 1)));
  }
  if (op != Op::Ret && op != Op::Store) {
    return;
  }
  for (const Value result : body.operands(value)) {
    if (depends[result.index] && !body.type(result).isPointer() &&
        body.op(result) != Op::Argument) {
      survey.varying.count(histories[result.index].varied);
    }
  }
}

void surveyRuns(const oracle::Case &subject, Survey &survey) {
  const Module &module = subject.module;
  std::vector<std::vector<History>> histories;
  for (const FunctionId function : ir::functionsOf(module)) {
    histories.emplace_back(module.body(function).valueCount());
  }
  oracle::Reference reference(module);
  for (const oracle::Call &call : subject.calls) {
    std::ignore = reference.run(call, [&](FunctionId id, Value value, const oracle::Known &known) {
      uint64_t hash = 0;
      for (const oracle::Lane &lane : known.lanes) {
        hash =
            Random(hash + static_cast<uint64_t>(lane.bits >> 64U), static_cast<uint64_t>(lane.bits))
                .next();
      }
      History &history = histories[id.index][value.index];
      history.varied = history.varied || history.first.value_or(hash) != hash;
      history.first = hash;
    });
  }
  for (const FunctionId function : ir::functionsOf(module)) {
    const ir::Body &body = module.body(function);
    const std::vector<bool> depends = dependence(body, !module.signature(function).params.empty());
    for (const Block block : body.layout()) {
      for (const Value value : body.instructions(block)) {
        addForms(body, value,
                 histories[function.index][value.index].first ? survey.executed : survey.written);
        surveyInstruction(body, value, depends, histories[function.index], survey);
      }
    }
  }
}

std::map<FunctionId, uint32_t> countCalls(const oracle::Case &subject) {
  std::map<FunctionId, uint32_t> counts;
  for (const oracle::Call &call : subject.calls) {
    ++counts[call.function];
  }
  return counts;
}

void surveyInputs(const oracle::Case &offered, const oracle::Case &kept, Survey &survey) {
  std::map<FunctionId, uint32_t> keptCounts = countCalls(kept);
  Share functions;
  for (const auto &[function, count] : countCalls(offered)) {
    unsigned bits = 0;
    for (const Param &param : offered.module.signature(function).params) {
      bits += param.type.totalBits();
    }
    const bool wellFed =
        keptCounts[function] >= kEnoughInputs || (bits < 32 && count == 1U << bits);
    functions.count(wellFed);
    survey.wellFedFunctions.count(wellFed);
  }
  survey.wellFedCases.count(2 * functions.part > functions.whole);
}

} // namespace

Survey survey(const Generator &generator, uint64_t seed, uint64_t cases) {
  Survey result;
  for (uint64_t index = 0; index < cases; ++index) {
    const Generated generated = generate(generator, seed, index);
    result.valid.count(generated.anchorsHeld && !generated.subject.calls.empty());
    Random random(seed, index);
    surveyInputs(generator.make(random, {}).subject, generated.subject, result);
    surveyRuns(generated.subject, result);
  }
  result.written.insert(result.executed.begin(), result.executed.end());
  return result;
}

} // namespace lockstep::generators
