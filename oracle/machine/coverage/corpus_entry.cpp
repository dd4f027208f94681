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

/// The number changes with the way that features are hashed. An older list then counts as none.
constexpr std::string_view kFeaturesMark = "\n; features 1: ";
constexpr uint32_t kCallsPerFunction = 3;
constexpr unsigned kHexadecimal = 16;

std::vector<FeatureHash> featuresOf(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text.rsplit(kFeaturesMark).second, words);
  std::vector<FeatureHash> features(words.size());
  for (size_t index = 0; index < words.size(); ++index) {
    if (!llvm::to_integer(words[index], features[index], kHexadecimal)) {
      return {};
    }
  }
  return features;
}

} // namespace

std::string formatCorpusEntry(Case subject, std::vector<FeatureHash> features) {
  std::vector<uint32_t> counts(subject.module.functionCount());
  std::erase_if(subject.calls, [&](const Call &call) {
    return call.race == 0 && ++counts[call.function.index] > kCallsPerFunction;
  });
  std::ranges::sort(features);
  features.erase(std::ranges::unique(features).begin(), features.end());
  return fmt::format("{}{}{:x}\n", formatCase(subject), kFeaturesMark, fmt::join(features, " "));
}

std::vector<size_t> minimiseCorpus(std::span<const std::string> texts) {
  // By size and then by text, so that the order of the inputs does not matter.
  std::map<std::pair<size_t, std::string_view>, size_t> smallestFirst;
  for (size_t position = 0; position < texts.size(); ++position) {
    smallestFirst.emplace(
        std::pair<size_t, std::string_view>(texts[position].size(), texts[position]), position);
  }
  std::set<FeatureHash> covered;
  std::vector<size_t> kept;
  for (const auto &[key, position] : smallestFirst) {
    const std::vector<FeatureHash> features = featuresOf(texts[position]);
    const size_t before = covered.size();
    covered.insert(features.begin(), features.end());
    if (features.empty() || covered.size() > before) {
      kept.push_back(position);
    }
  }
  std::ranges::sort(kept);
  return kept;
}

} // namespace lockstep::oracle
