#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"
#include "generators/edit/compact.h"

#include <vector>

namespace lockstep::fuzz {

void sweepUnused(Search &search) { search.widenSweep(); }

void removeUnusedSymbols(Search &search) {
  const auto list = [&] {
    const generators::SymbolSet used = generators::usedSymbols(search.best());
    std::vector<Address> unused;
    for (const FunctionId function : ir::functionsOf(search.module())) {
      if (!used.functions[function.index]) {
        unused.push_back({.function = function});
      }
    }
    for (const GlobalId global : ir::globalsOf(search.module())) {
      if (!used.globals[global.index]) {
        unused.push_back({.global = global});
      }
    }
    return unused;
  };
  inChunks(search, list, [](oracle::Case &candidate, std::span<const Address> chunk) {
    generators::SymbolSet kept = generators::allSymbols(candidate.module);
    for (const Address &symbol : chunk) {
      (symbol.global ? kept.globals[symbol.global.index] : kept.functions[symbol.function.index]) =
          false;
    }
    generators::compact(candidate, kept);
  });
}

} // namespace lockstep::fuzz
