#include "oracle/case/race.h"

namespace lockstep::oracle {

std::span<const Call> groupAt(std::span<const Call> calls, size_t first) {
  const uint32_t race = calls[first].race;
  size_t count = 1;
  while (race != 0 && first + count < calls.size() && calls[first + count].race == race) {
    ++count;
  }
  return calls.subspan(first, count);
}

std::vector<Type> resultTypes(const Module &module, std::span<const Call> threads) {
  std::vector<Type> types;
  for (const Call &thread : threads) {
    for (const Param &result : module.signature(thread.function).results) {
      types.push_back(result.type);
    }
  }
  return types;
}

} // namespace lockstep::oracle
