#include "oracle/machine/coverage/corpus_entry.h"

#include "oracle/case/case_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <set>

namespace lockstep::oracle {
namespace {

/// The number changes with the way that points are hashed. An older list then counts as none.
constexpr std::string_view kPointsMark = "\n; features 1: ";
constexpr uint32_t kCallsPerFunction = 3;
constexpr unsigned kHexadecimal = 16;

std::vector<CoveragePoint> pointsOf(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text.rsplit(kPointsMark).second, words);
  std::vector<CoveragePoint> points(words.size());
  for (size_t index = 0; index < words.size(); ++index) {
    if (!llvm::to_integer(words[index], points[index], kHexadecimal)) {
      return {};
    }
  }
  return points;
}

} // namespace

std::string formatCorpusEntry(Case subject, std::vector<CoveragePoint> points) {
  std::vector<uint32_t> counts(subject.module.functionCount());
  std::erase_if(subject.calls, [&](const Call &call) {
    return call.race == 0 && ++counts[call.function.index] > kCallsPerFunction;
  });
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
  return fmt::format("{}{}{:x}\n", formatCase(subject), kPointsMark, fmt::join(points, " "));
}

std::vector<size_t> minimiseCorpus(std::span<const std::string> texts) {
  // By size and then by text, so that the order of the inputs does not matter.
  std::map<std::pair<size_t, std::string_view>, size_t> smallestFirst;
  for (size_t position = 0; position < texts.size(); ++position) {
    smallestFirst.emplace(
        std::pair<size_t, std::string_view>(texts[position].size(), texts[position]), position);
  }
  std::set<CoveragePoint> covered;
  std::vector<size_t> kept;
  for (const auto &[key, position] : smallestFirst) {
    const std::vector<CoveragePoint> points = pointsOf(texts[position]);
    const size_t before = covered.size();
    covered.insert(points.begin(), points.end());
    if (points.empty() || covered.size() > before) {
      kept.push_back(position);
    }
  }
  std::ranges::sort(kept);
  return kept;
}

} // namespace lockstep::oracle
