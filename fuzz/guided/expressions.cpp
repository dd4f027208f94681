#include "fuzz/guided/expressions.h"

#include "fuzz/reduce/slices.h"
#include "generators/edit/compact.h"
#include "generators/mutate/mutate.h"
#include "generators/mutate/neighbours.h"
#include "oracle/formats/llvm_import.h"

#include <algorithm>
#include <set>

namespace lockstep::fuzz {
namespace {

/// About as far as a compiler's analyses look.
constexpr unsigned kWholeDepth = 7;

/// The computations whose results go to something else, such as a store or a branch.
std::set<Site> endsOfExpressions(const Module &module) {
  std::set<Site> ends;
  for (const auto &[function, user] : generators::instructionsOf(module)) {
    const ir::Body &body = module.body(function);
    if (isSliceable(body, user)) {
      continue;
    }
    for (const Value operand : body.operands(user)) {
      if (const Value definition = body.definition(operand); isSliceable(body, definition)) {
        ends.insert({function, definition});
      }
    }
  }
  return ends;
}

/// Those with the most instructions, of the ones that have fewer than `limit`.
void keepLargest(oracle::Case &slices, size_t count, size_t limit, generators::Random &random) {
  const auto sizeOf = [&](FunctionId function) {
    return generators::instructionsOf(slices.module.body(function)).size();
  };
  std::vector<FunctionId> kept = generators::calledFunctions(slices);
  std::erase_if(kept, [&](FunctionId function) { return sizeOf(function) >= limit; });
  random.shuffle(kept);
  std::ranges::sort(kept, std::greater(), sizeOf);
  kept.resize(std::min(kept.size(), count));
  std::erase_if(slices.calls, [&](const oracle::Call &call) {
    return std::ranges::count(kept, call.function) == 0;
  });
  generators::compact(slices, generators::usedSymbols(slices));
}

} // namespace

oracle::Case expressionsOf(const oracle::Case &parent, uint32_t count, generators::Random &random) {
  const Result<oracle::Case> own = oracle::importCase(parent);
  if (!own) {
    return {};
  }
  const std::set<Site> ends = endsOfExpressions(own->module);
  const auto slice = [&](const SliceRules &rules) {
    oracle::Case slices = sliceOut(own->module, own->calls, generators::kMutantLimits, rules);
    keepLargest(slices, count, oracle::instructionCount(*own), random);
    return slices;
  };
  oracle::Case whole =
      slice({.depth = kWholeDepth, .isRoot = [&](Site site) { return ends.contains(site); }});
  return whole.calls.empty() ? slice({.depth = random.pick({2U, 2U, 3U})}) : whole;
}

} // namespace lockstep::fuzz
