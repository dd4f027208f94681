#include "fuzz/reduce/retyped_case.h"

#include "generators/values/random.h"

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

} // namespace

oracle::Case retypedCase(const oracle::Case &subject, const Retyping &retyping, Carry constants) {
  oracle::Case result = subject;
  result.module = generators::retype(subject.module, retyping, constants);
  result.calls.clear();
  for (oracle::Call call : subject.calls) {
    call.stated.reset();
    if (call.race != 0 || subject.calls.size() > kMostCalls) {
      addCounterpart(result, call, retyping, [&] { return constants; });
    } else {
      addCounterparts(result, call, retyping);
    }
  }
  return result;
}

} // namespace lockstep::fuzz
