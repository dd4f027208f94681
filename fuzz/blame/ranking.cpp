#include "fuzz/blame/ranking.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace lockstep::fuzz {
namespace {

using SpectrumRow = Spectrum::Row;
using SpectrumRows = std::vector<SpectrumRow>;

/// Past these, the first rewrite is only how a long analysis, or a long expansion, begins.
constexpr size_t kMostBlocksBeforeSharp = 80;
constexpr size_t kMostRewritesIfSharp = 16;
/// A block or two may be reached by chance, as where a table is hashed by address.
constexpr size_t kFewestTellingBlocks = 3;
constexpr size_t kFewestInCore = 12;
/// What counts for a block that is reached only after the rewrite.
constexpr double kWeightAfterRewrite = 0.05;
/// A rewrite is often right in other types, so that a block is reached in those says little.
constexpr double kCostOfOtherType = 0.25;

/// The less, the more peculiar to the failure.
auto commonnessOf(const SpectrumRow &row) { return std::tuple(row.missedByFailing, row.cut); }

auto fineCommonnessOf(const SpectrumRow &row) {
  return std::tuple(row.missedByFailing, row.cut, row.swapped, row.retyped);
}

template <typename Measure> SpectrumRows leastBy(SpectrumRows rows, Measure measure) {
  if (!rows.empty()) {
    const auto least = measure(std::ranges::min(rows, {}, measure));
    std::erase_if(rows, [&](const SpectrumRow &row) { return measure(row) != least; });
  }
  return rows;
}

/// The rewrites that are as peculiar as any telling blocks, in order.
SpectrumRows peculiarRewrites(const SpectrumRows &rows, const CompilerMap &map) {
  SpectrumRows rewrites;
  std::ranges::copy_if(rows, std::back_inserter(rewrites),
                       [&](const SpectrumRow &row) { return map.rewrites(row.block); });
  rewrites = leastBy(std::move(rewrites), fineCommonnessOf);
  const auto isRarer = [&](const SpectrumRow &row) {
    return commonnessOf(row) < commonnessOf(rewrites.front());
  };
  const bool isOutdone = !rewrites.empty() && std::cmp_greater_equal(llvm::count_if(rows, isRarer),
                                                                     kFewestTellingBlocks);
  return isOutdone ? SpectrumRows() : rewrites;
}

/// How common a block may be, so that the core is not a matter of chance.
auto limitForCore(SpectrumRows rows) {
  std::ranges::sort(rows, {}, fineCommonnessOf);
  return fineCommonnessOf(rows[std::min(rows.size(), kFewestInCore) - 1]);
}

/// Whether there are right neighbours, and the likest of them do without the rewrite.
bool isRuledIn(const SpectrumRow &rewrite, const Spectrum &spectrum) {
  return rewrite.cut == 0 && (spectrum.cut != 0 || (spectrum.swapped != 0 && rewrite.swapped == 0));
}

Blocks suspectsOf(const SpectrumRows &rows, std::optional<oracle::BlockNumber> rewrite,
                  const CompilerMap &map) {
  llvm::MapVector<oracle::BlockNumber, double> scores;
  bool isAfter = false;
  for (const SpectrumRow &row : rows) {
    const double doubt = std::pow(1 + row.cut + row.missedByFailing, 3) * (1 + row.swapped) *
                         (1 + kCostOfOtherType * row.retyped);
    scores[map.entryOf(row.block)] += (isAfter ? kWeightAfterRewrite : 1) / doubt;
    isAfter |= row.block == rewrite;
  }
  auto ranked = scores.takeVector();
  std::ranges::sort(ranked, std::greater(), [&](const auto &each) {
    return std::tuple(rewrite && each.first == map.entryOf(*rewrite), each.second, each.first);
  });
  const auto entries = llvm::make_first_range(ranked);
  return {entries.begin(), entries.end()};
}

} // namespace

std::optional<Ranking> rank(const Spectrum &spectrum, const CompilerMap &map) {
  const SpectrumRows &rows = spectrum.rows;
  if (rows.empty()) {
    return std::nullopt;
  }
  Ranking ranking;
  const SpectrumRows rewrites = peculiarRewrites(rows, map);
  const auto limit = rewrites.empty() ? limitForCore(rows) : fineCommonnessOf(rewrites.front());
  for (const SpectrumRow &row : rows) {
    ranking.reached.push_back(row.block);
    if (fineCommonnessOf(row) <= limit) {
      ranking.core.push_back(row.block);
    }
  }
  if (!rewrites.empty()) {
    ranking.rewrite = rewrites.front().block;
    const auto before = llvm::find(ranking.core, *ranking.rewrite) - ranking.core.begin();
    ranking.isSharp = isRuledIn(rewrites.front(), spectrum) &&
                      std::cmp_less(before, kMostBlocksBeforeSharp) &&
                      rewrites.size() <= kMostRewritesIfSharp;
  }
  if (ranking.isSharp) {
    ranking.core.clear();
    for (const SpectrumRow &row : rewrites) {
      if (map.entryOf(row.block) == map.entryOf(*ranking.rewrite)) {
        ranking.core.push_back(row.block);
      }
    }
  }
  ranking.suspects = suspectsOf(rows, ranking.rewrite, map);
  return ranking;
}

} // namespace lockstep::fuzz
