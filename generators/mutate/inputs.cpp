#include "generators/mutate/inputs.h"

#include "backend/ir/body.h"
#include "generators/values/input_rows.h"
#include "oracle/case/entries.h"

#include <algorithm>
#include <map>

namespace lockstep::generators {
namespace {

using oracle::Call;

constexpr uint32_t kScratchBytes = 512;
constexpr uint16_t kScratchAlignment = 64;

GlobalId addScratch(Module &module, Random &random) {
  Global scratch{.name = oracle::freshName(module, "scratch"),
                 .bytes = std::vector<uint8_t>(kScratchBytes),
                 .alignment = kScratchAlignment};
  std::ranges::generate(scratch.bytes, [&] { return static_cast<uint8_t>(random.next()); });
  return module.addGlobal(std::move(scratch));
}

bool isCallable(const Module &module, FunctionId function) {
  return module.isDefined(function) && module.function(function).linkage == Linkage::External &&
         !module.signature(function).variadic;
}

/// A pointer points where the first call's does, or else into the first half of `scratch`.
std::vector<Domain> domainsFor(const Signature &signature, std::span<const Call> calls,
                               GlobalId scratch) {
  std::vector<Domain> domains(signature.params.size());
  for (size_t index = 0; index < domains.size(); ++index) {
    if (!signature.params[index].type.isPointer()) {
      continue;
    }
    domains[index] = calls.empty()
                         ? Domain::pointerInto(scratch, kScratchBytes / 2, kScratchAlignment)
                         : Domain::pointerInto(calls.front().arguments[index].base, 1, 1);
  }
  return domains;
}

} // namespace

void addInputs(oracle::Case &subject, Random &random) {
  if (std::ranges::any_of(subject.calls, &Call::race)) {
    return;
  }
  Module &module = subject.module;
  std::map<uint32_t, std::vector<Call>> callsOf;
  GlobalId scratch;
  if (subject.calls.empty()) {
    scratch = addScratch(module, random);
    for (const FunctionId function : ir::functionsOf(module)) {
      if (isCallable(module, function)) {
        callsOf[function.index] = {};
      }
    }
  }
  for (Call &call : std::exchange(subject.calls, {})) {
    callsOf[call.function.index].push_back(std::move(call));
  }
  oracle::Reference reference(module, kGeneratedLimits);
  for (const auto &[index, calls] : callsOf) {
    const FunctionId function{index};
    const std::vector<Domain> domains = domainsFor(module.signature(function), calls, scratch);
    std::ranges::move(inputRows(random, module, reference, {function, domains, calls}),
                      std::back_inserter(subject.calls));
  }
}

} // namespace lockstep::generators
