#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"
#include "fuzz/reduce/stand_ins.h"

namespace lockstep::fuzz {
namespace {

template <typename Wanted> void replaceWhere(Search &search, StandIn standIn, Wanted wanted) {
  const auto list = [&] {
    return sitesWhere(search.module(), [&](const ir::Body &body, Site site) {
      return wanted(body, site.value) && hasStandIn(search.module(), search.trace(), site);
    });
  };
  inChunks(search, list, [&](oracle::Case &candidate, std::span<const Site> chunk) {
    replaceByObserved(candidate, search.trace(), chunk, standIn, search.sweep().deadCode);
  });
}

bool hasResult(const ir::Body &body, Value instruction) { return !body.type(instruction).isVoid(); }

} // namespace

void removeEffects(Search &search) {
  replaceWhere(search, StandIn::Argument,
               [](const ir::Body &body, Value instruction) { return body.hasEffect(instruction); });
}

void replaceByArguments(Search &search) { replaceWhere(search, StandIn::Argument, hasResult); }

void replaceByConstants(Search &search) { replaceWhere(search, StandIn::Constant, hasResult); }

} // namespace lockstep::fuzz
