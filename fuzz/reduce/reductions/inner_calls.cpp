#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"
#include "generators/edit/compact.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace lockstep::fuzz {
namespace {

constexpr size_t kMostRows = 32;

using Rows = std::map<FunctionId, std::vector<oracle::Call>>;

void noteCall(Rows &rows, const Module &module, const Trace &trace, Site site) {
  const auto operands = module.body(site.function).operands(site.value);
  oracle::Call call{trace.pointee({site.function, operands.front()})};
  if (!call.function || !module.isDefined(call.function) ||
      operands.size() != 1 + module.signature(call.function).params.size() ||
      rows[call.function].size() == kMostRows) {
    return;
  }
  for (const Value operand : operands.subspan(1)) {
    // Null is as good as any pointer to a function that crashes the compiler or ignores it.
    const std::optional<oracle::Datum> datum = trace.datum({site.function, operand});
    call.arguments.push_back(datum.value_or(oracle::Datum{kPtr, {0}}));
  }
  rows[call.function].push_back(std::move(call));
}

bool canBeCalled(const Module &module, FunctionId function) {
  const Signature &signature = module.signature(function);
  return module.isDefined(function) && !signature.variadic &&
         std::ranges::all_of(signature.params,
                             [](const Param &param) { return param.passing == Passing::Direct; });
}

/// For each function that no run line calls: the calls that it got, or else one with zeros.
std::vector<std::vector<oracle::Call>> innerCalls(const Search &search) {
  const Module &module = search.module();
  std::vector<FunctionId> inner;
  for (const FunctionId function : ir::functionsOf(module)) {
    if (canBeCalled(module, function) &&
        std::ranges::count(search.best().calls, function, &oracle::Call::function) == 0) {
      inner.push_back(function);
    }
  }
  if (inner.empty()) {
    return {};
  }
  Rows rows;
  const Trace trace(module, search.tellingCalls(), search.limits(),
                    [&](const Trace &soFar, Site site) {
                      if (module.body(site.function).op(site.value) == Op::Call) {
                        noteCall(rows, module, soFar, site);
                      }
                    });
  std::vector<std::vector<oracle::Call>> lists;
  for (const FunctionId function : inner) {
    std::vector<oracle::Call> &calls = rows[function];
    if (calls.empty() && !search.disagreement().call) {
      calls.push_back({function});
      for (const Param &param : module.signature(function).params) {
        calls.back().arguments.push_back({param.type, std::vector<Bits>(param.type.lanes())});
      }
    }
    if (!calls.empty()) {
      lists.push_back(std::move(calls));
    }
  }
  return lists;
}

} // namespace

void callInnerFunctions(Search &search) {
  const Cost before = search.cost();
  oneByOne(
      search, [&] { return innerCalls(search); },
      [](oracle::Case &candidate, const std::vector<oracle::Call> &calls) {
        candidate.calls = calls;
        generators::compact(candidate, generators::usedSymbols(candidate));
      });
  if (search.cost() < before) {
    removeCalls(search);
  }
}

} // namespace lockstep::fuzz
