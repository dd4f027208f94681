#include "fuzz/reduce/retyped_case.h"

#include "fuzz/reduce/llvm_retype.h"
#include "generators/edit/walk.h"
#include "generators/values/random.h"
#include "oracle/case/llvm_source.h"

#include <algorithm>
#include <array>
#include <utility>

namespace lockstep::fuzz {
namespace {

using generators::Carry;
using generators::Retyping;

constexpr std::array kCarries = {Carry::LowBits, Carry::Landmark, Carry::HighBits, Carry::Unsigned};
constexpr unsigned kMixedCounterparts = 48;
/// With more calls than this, each gets only one counterpart.
constexpr size_t kMostCalls = 4;

template <typename Choose>
void addCounterpart(oracle::Case &result, oracle::Call call, const Retyping &retyping,
                    Choose chooseCarry) {
  for (oracle::Datum &argument : call.arguments) {
    argument = retyping.apply(argument, chooseCarry());
  }
  const auto isSame = [&](const oracle::Call &other) {
    return other.function == call.function && other.arguments == call.arguments;
  };
  if (call.race != 0 || std::ranges::none_of(result.calls, isSame)) {
    result.calls.push_back(std::move(call));
  }
}

void addCounterparts(oracle::Case &result, const oracle::Call &call, Retyping retyping) {
  for (retyping.firstLane = 0; retyping.firstLane < retyping.fromLanes; ++retyping.firstLane) {
    addCounterpart(result, call, retyping, [] { return Carry::LowBits; });
  }
  retyping.firstLane = 0;
  for (const Carry carry : kCarries) {
    addCounterpart(result, call, retyping, [&] { return carry; });
  }
  generators::Random random(0);
  for (unsigned count = 0; count < kMixedCounterparts; ++count) {
    addCounterpart(result, call, retyping, [&] { return random.pick(kCarries); });
  }
}

std::vector<Type> everyTypeIn(const Module &module) {
  std::vector<Type> types;
  for (const auto [function, instruction] : generators::instructionsOf(module)) {
    const ir::Body &body = module.body(function);
    types.push_back(body.type(instruction));
    for (const Value operand : body.operands(instruction)) {
      types.push_back(body.type(operand));
    }
  }
  for (const FunctionId function : ir::functionsOf(module)) {
    for (const Param &param : module.signature(function).params) {
      types.push_back(param.type);
    }
  }
  return types;
}

/// An outline may pass a value in other parts once its type has changed.
bool fitsItsFunction(const Module &outline, const oracle::Call &call) {
  return call.function.index < outline.functionCount() &&
         std::ranges::equal(call.arguments, outline.signature(call.function).params, {},
                            &oracle::Datum::type, &Param::type);
}

} // namespace

std::vector<Type> typesOf(const oracle::Case &subject) {
  std::vector<Type> types =
      subject.llvm ? numericTypesOf(subject.llvm->module()) : everyTypeIn(subject.module);
  std::erase_if(types, [](Type type) { return !type.isInteger() && !type.isFloat(); });
  std::ranges::sort(types, {}, [](Type type) {
    return std::tuple(type.bits(), type.kind(), type.isVector(), type.lanes());
  });
  types.erase(std::ranges::unique(types).begin(), types.end());
  return types;
}

oracle::Case retypedCase(const oracle::Case &subject, const Retyping &retyping, Carry constants) {
  oracle::Case result = subject;
  result.calls.clear();
  if (!subject.llvm) {
    result.module = generators::retype(subject.module, retyping, constants);
  } else if (std::optional<oracle::Case> retyped = retypeLlvm(subject, retyping, constants)) {
    result = *std::move(retyped);
  } else {
    return result;
  }
  for (oracle::Call call : subject.calls) {
    call.function = result.module.findFunction(subject.module.function(call.function).name);
    call.stated.reset();
    if (call.race != 0 || subject.calls.size() > kMostCalls) {
      addCounterpart(result, call, retyping, [&] { return constants; });
    } else {
      addCounterparts(result, call, retyping);
    }
  }
  if (subject.llvm) {
    std::erase_if(result.calls,
                  [&](const oracle::Call &call) { return !fitsItsFunction(result.module, call); });
  }
  return result;
}

} // namespace lockstep::fuzz
