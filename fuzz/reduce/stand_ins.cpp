#include "fuzz/reduce/stand_ins.h"

#include "generators/edit/compact.h"
#include "generators/edit/parameters.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <vector>

namespace lockstep::fuzz {
namespace {

void replaceResults(oracle::Case &subject, const Trace &trace, FunctionId function,
                    std::span<const Value> results, StandIn standIn) {
  ir::Body &body = subject.module.body(function);
  const std::vector<uint32_t> uses = generators::countUses(body);
  std::vector<Value> replacements(body.valueCount());
  std::vector<Value> passed;
  std::vector<oracle::Datum> values;
  for (const Value result : results) {
    if (uses[result.index] == 0) {
      continue;
    }
    if (const FunctionId pointee = trace.pointee({function, result})) {
      replacements[result.index] = body.leaf(Op::FunctionAddress, kPtr, pointee.index);
    } else if (standIn == StandIn::Constant) {
      replacements[result.index] = generators::materialize(body, *trace.datum({function, result}));
    } else {
      passed.push_back(result);
      values.push_back(*trace.datum({function, result}));
    }
  }
  if (!passed.empty()) {
    const std::vector<Value> arguments = generators::addParameters(subject, function, values);
    for (size_t index = 0; index < passed.size(); ++index) {
      replacements[passed[index].index] = arguments[index];
    }
  }
  body.replaceUses(replacements);
}

} // namespace

bool hasStandIn(const Module &module, const Trace &trace, Site instruction) {
  const ir::Body &body = module.body(instruction.function);
  return !ir::info(body.op(instruction.value)).has(ir::kTerminator) &&
         std::ranges::all_of(generators::resultsOf(body, instruction.value), [&](Value result) {
           const Site site{instruction.function, result};
           return trace.datum(site) || trace.pointee(site);
         });
}

void replaceByObserved(oracle::Case &subject, const Trace &trace, std::span<const Site> sites,
                       StandIn standIn, bool removeDeadCode) {
  std::map<FunctionId, std::vector<Value>> results;
  for (const auto [function, instruction] : sites) {
    ir::Body &body = subject.module.body(function);
    std::ranges::copy(generators::resultsOf(body, instruction),
                      std::back_inserter(results[function]));
    body.remove(instruction);
  }
  const std::vector<bool> changeable = generators::findChangeableFunctions(subject.module);
  for (const auto &[function, values] : results) {
    if (removeDeadCode) {
      generators::removeDeadCode(subject.module.body(function));
    }
    replaceResults(subject, trace, function, values,
                   changeable[function.index] ? standIn : StandIn::Constant);
  }
}

} // namespace lockstep::fuzz
