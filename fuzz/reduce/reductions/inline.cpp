#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"
#include "generators/edit/control_flow.h"

#include <vector>

namespace lockstep::fuzz {

void inlineCalls(Search &search) {
  // Inlining a function that stays makes nothing smaller.
  const auto list = [&] {
    std::vector<unsigned> callers(search.module().functionCount());
    const auto calleeAt = [&](Site site) {
      return generators::directCallee(search.module().body(site.function), site.value);
    };
    std::vector<Site> calls = sitesWhere(search.module(), [&](const ir::Body &, Site site) {
      const FunctionId callee = calleeAt(site);
      return callee && ++callers[callee.index] != 0 && callee != site.function &&
             search.module().isDefined(callee);
    });
    std::erase_if(calls, [&](Site site) {
      const FunctionId callee = calleeAt(site);
      const uint32_t signature = search.module().body(site.function).immediate(site.value);
      return callers[callee.index] > 1 ||
             search.module().function(callee).signature.index != signature;
    });
    return calls;
  };
  oneByOne(search, list, [](oracle::Case &candidate, Site call) {
    generators::inlineCall(candidate.module, call);
    ir::Body &body = candidate.module.body(call.function);
    const std::vector<Block> blocks(body.layout().begin(), body.layout().end());
    generators::mergeIntoPredecessors(body, blocks);
  });
}

} // namespace lockstep::fuzz
