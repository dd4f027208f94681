#pragma once

#include "fuzz/reduce/cost.h"
#include "fuzz/reduce/reducer.h"
#include "fuzz/reduce/trace.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

namespace lockstep::fuzz {

/// What is swept out of every candidate. Each is switched on once the failure has survived it,
/// since a compiler can also trip over what never runs.
struct Sweep {
  bool unusedSymbols = false;
  bool unreachableBlocks = false;
  bool deadCode = false;
};

/// The smallest failing case so far, and the only way to a smaller one.
class Search {
public:
  /// `start` is defined and takes the reference `steps`. `patience` scales the limit for hangs.
  Search(Reduced start, uint64_t steps, oracle::Prober &prober, const ReduceOptions &options,
         double patience);

  /// A success changes every id in it.
  const oracle::Case &best() const { return result_.subject; }
  const Module &module() const { return best().module; }
  const oracle::Disagreement &disagreement() const { return result_.disagreement; }
  const Cost &cost() const { return cost_; }
  const Sweep &sweep() const { return sweep_; }
  const oracle::ReferenceLimits &limits() const { return limits_; }
  /// The failing call or, when compiling fails, all of them.
  std::span<const oracle::Call> tellingCalls() const;
  const Trace &trace();

  /// Makes a candidate the best if it is simpler, valid, defined and fails the same way. Only the
  /// last of these costs a probe.
  bool attempt(oracle::Case candidate);
  /// Likewise, even if it is not simpler.
  bool adopt(oracle::Case candidate);
  /// Attempts a copy of the best case, changed by `edit`.
  template <typename Edit> bool attemptEdit(Edit edit) {
    if (exhausted()) {
      return false;
    }
    oracle::Case candidate = best();
    edit(candidate);
    return attempt(std::move(candidate));
  }
  /// How a case of any size fails, if it does so the same way. It is swept, and loses its undefined
  /// calls.
  std::optional<oracle::Disagreement> test(oracle::Case &candidate);
  /// Sweeps more, as far as the failure allows.
  void widenSweep();

  /// Whether a reduction may make this many attempts at one level of detail now. Every reduction
  /// gets its coarse attempts before any gets its fine ones.
  bool affords(size_t attempts);
  /// Allows finer attempts, and returns whether any were refused.
  bool refine();
  bool exhausted();

  Reduced finish() && { return std::move(result_); }

private:
  static constexpr size_t kFirstAllowance = 8;

  void tidy(oracle::Case &candidate) const;
  std::optional<oracle::Disagreement> probe(oracle::Case &candidate, uint64_t &steps);

  Reduced result_;
  oracle::Prober &prober_;
  const ReduceOptions &options_;
  double patience_;
  Cost cost_;
  Sweep sweep_;
  oracle::ReferenceLimits limits_;
  std::optional<Trace> trace_;
  /// Hashes of the candidates that did not fail.
  std::unordered_set<size_t> futile_;
  uint64_t attempts_ = 0;
  /// The most CPU time that a candidate took to fail.
  std::optional<double> slowestSeconds_;
  size_t allowance_ = kFirstAllowance;
  bool refused_ = false;
};

/// Applies `edit(candidate, items)` to ever smaller runs of what `list()` gives for the best case.
/// It works from the back, because removing a use often takes its operands along.
template <typename List, typename Edit> void inChunks(Search &search, List list, Edit edit) {
  auto items = list();
  for (size_t size = items.size(); size > 0; size = size == 1 ? 0 : (size + 1) / 2) {
    if (!search.affords(items.size() / size)) {
      return;
    }
    for (size_t kept = 0; kept < items.size() && !search.exhausted();) {
      const auto chunk = std::span(std::as_const(items))
                             .first(items.size() - kept)
                             .last(std::min(size, items.size() - kept));
      if (search.attemptEdit([&](oracle::Case &candidate) { edit(candidate, chunk); })) {
        items = list();
      } else {
        kept += chunk.size();
      }
    }
  }
}

/// Applies `edit(candidate, item)` to each item that `list()` gives for the best case, in order.
template <typename List, typename Edit> void oneByOne(Search &search, List list, Edit edit) {
  auto items = list();
  for (size_t next = 0; next < items.size() && search.affords(next) && !search.exhausted();) {
    if (search.attemptEdit([&](oracle::Case &candidate) { edit(candidate, items[next]); })) {
      items = list();
    } else {
      ++next;
    }
  }
}

/// The instructions of a module for which `wanted(body, site)` holds.
template <typename Wanted> std::vector<Site> sitesWhere(const Module &module, Wanted wanted) {
  std::vector<Site> sites = generators::instructionsOf(module);
  std::erase_if(sites, [&](Site site) { return !wanted(module.body(site.function), site); });
  return sites;
}

} // namespace lockstep::fuzz
