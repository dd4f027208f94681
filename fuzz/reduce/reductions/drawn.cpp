#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"

#include <numeric>
#include <vector>

namespace lockstep::fuzz {

void removeDrawnFlags(Search &search) {
  const auto positions = [&] {
    std::vector<std::ptrdiff_t> all(search.best().drawn ? search.best().drawn->size() : 0);
    std::iota(all.begin(), all.end(), 0);
    return all;
  };
  inChunks(search, positions, [](oracle::Case &candidate, std::span<const std::ptrdiff_t> chunk) {
    const auto first = candidate.drawn->begin();
    candidate.drawn->erase(first + chunk.front(), first + chunk.back() + 1);
  });
}

} // namespace lockstep::fuzz
