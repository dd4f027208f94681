#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"

#include <vector>

namespace lockstep::fuzz {
namespace {

/// With no flag, it stands for the tail kind of a call, or the weights of a branch.
struct Mark {
  Site instruction;
  Flags flag = kNoFlags;
};

std::vector<Mark> marksOf(const Module &module) {
  std::vector<Mark> marks;
  for (const Site site : generators::instructionsOf(module)) {
    const Details &details = module.body(site.function).details(site.value);
    for (const Flags flag : ir::singleFlags()) {
      if (details.has(flag)) {
        marks.push_back({site, flag});
      }
    }
    const bool isBranch = module.body(site.function).op(site.value) == Op::CondBr;
    if (details.tail != TailKind::None || (isBranch && details.immediate != 0)) {
      marks.push_back({site});
    }
  }
  return marks;
}

} // namespace

void removeFlags(Search &search) {
  inChunks(
      search, [&] { return marksOf(search.module()); },
      [](oracle::Case &candidate, std::span<const Mark> chunk) {
        for (const auto [site, flag] : chunk) {
          ir::Body &body = candidate.module.body(site.function);
          Details details = body.details(site.value);
          details.flags &= static_cast<Flags>(~flag);
          details.tail = flag == kNoFlags ? TailKind::None : details.tail;
          body.setDetails(site.value, body.op(site.value) == Op::CondBr ? Details{} : details);
        }
      });
}

} // namespace lockstep::fuzz
