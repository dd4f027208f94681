#include "generators/edit/parameters.h"

#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"

#include <map>
#include <vector>

namespace lockstep::fuzz {
namespace {

struct Position {
  FunctionId function;
  uint32_t index = 0;
};

std::vector<Position> unusedParameters(const Module &module) {
  const std::vector<bool> changeable = generators::findChangeableFunctions(module);
  std::vector<Position> unused;
  for (const FunctionId function : ir::functionsOf(module)) {
    if (changeable[function.index]) {
      for (const uint32_t index : generators::unusedParameters(module, function)) {
        unused.push_back({function, index});
      }
    }
  }
  return unused;
}

std::vector<Position> allResults(const Module &module) {
  const std::vector<bool> changeable = generators::findChangeableFunctions(module);
  std::vector<Position> results;
  for (const FunctionId function : ir::functionsOf(module)) {
    const size_t count = changeable[function.index] ? module.signature(function).results.size() : 0;
    for (uint32_t index = 0; index < count; ++index) {
      results.push_back({function, index});
    }
  }
  return results;
}

void removeAll(oracle::Case &candidate, std::span<const Position> chunk) {
  std::map<FunctionId, std::vector<uint32_t>> positions;
  for (const auto [function, index] : chunk) {
    positions[function].push_back(index);
  }
  for (const auto &[function, list] : positions) {
    generators::removeParameters(candidate, function, list);
  }
}

} // namespace

void removeParameters(Search &search) {
  inChunks(search, [&] { return unusedParameters(search.module()); }, removeAll);
  oneByOne(
      search, [&] { return allResults(search.module()); },
      [](oracle::Case &candidate, Position result) {
        generators::removeResult(candidate, result.function, result.index);
      });
}

} // namespace lockstep::fuzz
