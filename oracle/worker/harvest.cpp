#include "oracle/worker/harvest.h"

#include "oracle/case/case_file.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

namespace lockstep::oracle {
namespace {

bool hasPassed(const CheckedCase &checked) {
  return checked.text.empty() &&
         std::ranges::any_of(checked.verdict.engines,
                             [](const EngineVerdict &verdict) { return !verdict.unsupported; });
}

/// Only a function that is called, and not by a thread, can stand as a case of its own.
std::map<FunctionId, std::set<BlockNumber>> byPart(const Case &subject,
                                                   const BlocksByFunction &reached) {
  std::set<FunctionId> called;
  for (const Call &call : subject.calls) {
    called.insert(call.race == 0 ? call.function : FunctionId{});
  }
  const FunctionId whole = called.size() == 1 ? *called.begin() : FunctionId{};
  std::map<FunctionId, std::set<BlockNumber>> parts;
  for (const auto &[function, blocks] : reached) {
    parts[called.contains(function) ? function : whole].insert(blocks.begin(), blocks.end());
  }
  return parts;
}

} // namespace

std::vector<Reach> harvest(const SourcedCase &made, const CheckedCase &checked, BlockWatch &watch,
                           const Guidance &guidance) {
  BlocksByFunction reached = watch.takeBlocksOf(made.subject);
  if (!hasPassed(checked)) {
    for (auto &[function, blocks] : reached) {
      watch.giveBack(std::move(blocks));
    }
    return {};
  }
  std::vector<Reach> reaches;
  // Most of a case is its calls, which would otherwise be copied for each part.
  std::optional<Case> whole;
  for (const auto &[function, blocks] : byPart(made.subject, reached)) {
    Reach &reach = reaches.emplace_back();
    reach.fellBack = llvm::all_of(checked.verdict.engines, [&](const EngineVerdict &verdict) {
      return llvm::is_contained(verdict.fellBack, function);
    });
    for (const BlockNumber block : blocks) {
      (guidance.blocks->claim(block) ? reach.fresh : reach.seen).push_back(block);
    }
    const auto isReached = [&](BlockNumber block) { return blocks.contains(block); };
    if (!reach.fresh.empty() || std::ranges::any_of(made.pinned, isReached)) {
      if (!whole) {
        whole = guidance.cutDown(made.subject, {});
      }
      reach.text = formatCase(guidance.cutDown(*whole, function));
      reach.isLlvm = made.subject.llvm != nullptr;
    }
  }
  return reaches;
}

} // namespace lockstep::oracle
