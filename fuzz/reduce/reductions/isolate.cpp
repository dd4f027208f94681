#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"
#include "fuzz/reduce/slices.h"
#include "generators/edit/compact.h"

#include <algorithm>
#include <utility>

namespace lockstep::fuzz {
namespace {

constexpr uint32_t kFunctionsPerProbe = 48;
/// Deep expressions rarely repeat, so in a large program they would cost more than they save.
constexpr uint32_t kMostDeepFunctions = 8 * kFunctionsPerProbe;

oracle::Case partOf(oracle::Case slices, uint32_t first, uint32_t count) {
  std::erase_if(slices.calls, [&](const oracle::Call &call) {
    return call.function.index < first || call.function.index >= first + count;
  });
  generators::compact(slices, generators::usedSymbols(slices));
  return slices;
}

/// Adopts one of these functions, if it fails on its own.
bool adoptFailing(Search &search, const oracle::Case &slices, uint32_t first, uint32_t count) {
  oracle::Case part = partOf(slices, first, count);
  if (count == 1) {
    return search.attempt(std::move(part));
  }
  const std::optional<oracle::Disagreement> failure = search.test(part);
  if (!failure) {
    return false;
  }
  if (failure->call) {
    part.calls = {part.calls[*failure->call]};
    generators::compact(part, generators::usedSymbols(part));
    return search.attempt(std::move(part));
  }
  const uint32_t half = count / 2;
  return adoptFailing(search, slices, first, half) ||
         adoptFailing(search, slices, first + half, count - half);
}

bool isolateAtDepth(Search &search, unsigned depth) {
  oracle::Case slices = sliceOut(search.module(), search.tellingCalls(), search.limits(), {depth});
  slices.origin = search.best().origin;
  slices.drawn = search.best().drawn;
  const uint32_t total = slices.module.functionCount();
  if (depth > 1 && total > kMostDeepFunctions) {
    return false;
  }
  for (uint32_t first = 0; first < total && !search.exhausted(); first += kFunctionsPerProbe) {
    if (adoptFailing(search, slices, first, std::min(kFunctionsPerProbe, total - first))) {
      return true;
    }
  }
  return false;
}

} // namespace

void isolateComputations(Search &search) {
  if (!isolateAtDepth(search, 1)) {
    isolateAtDepth(search, 3);
  }
}

} // namespace lockstep::fuzz
