#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

namespace lockstep::fuzz {
namespace {

void keepOneCallPerFunction(oracle::Case &candidate) {
  std::set<FunctionId> called;
  std::erase_if(candidate.calls, [&](const oracle::Call &call) {
    return call.race == 0 && !called.insert(call.function).second;
  });
}

} // namespace

void keepFailingCall(Search &search) {
  if (const std::optional<uint32_t> failing = search.disagreement().call) {
    const oracle::Call call = search.best().calls[*failing];
    search.attemptEdit([&](oracle::Case &candidate) {
      if (call.race == 0) {
        candidate.calls = {call};
      } else {
        std::erase_if(candidate.calls, [&](const auto &other) { return other.race != call.race; });
      }
    });
  } else {
    search.attemptEdit(keepOneCallPerFunction);
  }
}

void removeCalls(Search &search) {
  keepFailingCall(search);
  const auto list = [&] {
    std::vector<ptrdiff_t> positions(search.best().calls.size());
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  };
  inChunks(search, list, [](oracle::Case &candidate, std::span<const ptrdiff_t> chunk) {
    const auto first = candidate.calls.begin() + chunk.front();
    candidate.calls.erase(first, first + std::ssize(chunk));
  });
}

} // namespace lockstep::fuzz
