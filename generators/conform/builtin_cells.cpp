#include "generators/builtins/builtins.h"
#include "generators/conform/sweep.h"
#include "generators/values/random.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace lockstep::generators {
namespace {

/// A builtin with more immediates than this is tried with a few.
constexpr unsigned kMostImmediates = 16;
constexpr std::array kSampledImmediates{0U, 1U, 13U, 31U, 64U};

bool isSwept(unsigned immediate, unsigned count) {
  return count <= kMostImmediates || immediate + 1 == count ||
         std::ranges::count(kSampledImmediates, immediate) != 0;
}

oracle::Case caseOf(const BuiltinCall &call) {
  Candidate candidate;
  Random random(call.immediate);
  addBuiltinCall(candidate, random, call, "f");
  return std::move(candidate.subject);
}

} // namespace

std::vector<Cell> cellsFor(const builtins::Builtin &builtin, Type type) {
  std::vector<Cell> cells;
  for (const builtins::Form &form : builtin.forms) {
    const Type main = form.operands.back();
    for (unsigned immediate = 0; main.element() == type && immediate < builtin.immediates;
         ++immediate) {
      if (isSwept(immediate, builtin.immediates)) {
        const BuiltinCall call{&builtin, form, immediate};
        cells.push_back({.op = Op::Call,
                         .type = type,
                         .form = fmt::format("x{}.{}", main.lanes(), immediate),
                         .make = [call] { return caseOf(call); },
                         .builtin = builtin.name});
      }
    }
  }
  return cells;
}

} // namespace lockstep::generators
