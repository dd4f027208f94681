#include "oracle/machine/coverage/corpus_entry.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

namespace lockstep::oracle {
namespace {

/// Format 1 listed hashes of the machine code that was made.
constexpr std::string_view kBlocksMark = "\n; features 2:";
constexpr unsigned kHexadecimal = 16;

} // namespace

CorpusEntry CorpusEntry::parse(std::string_view text) {
  const auto [caseText, list] = llvm::StringRef(text).rsplit(kBlocksMark);
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(list, words);
  CorpusEntry entry{caseText.str()};
  std::vector<uint32_t> *blocks = nullptr;
  for (llvm::StringRef word : words) {
    if (word.consume_back(":")) {
      blocks = &entry.blocks[word.str()];
    } else if (blocks == nullptr || !llvm::to_integer(word, blocks->emplace_back(), kHexadecimal)) {
      return {std::string(text)};
    }
  }
  return entry;
}

std::string CorpusEntry::format() const {
  std::string text = caseText + std::string(kBlocksMark);
  for (const auto &[id, numbers] : blocks) {
    text += fmt::format(" {}: {:x}", id, fmt::join(numbers, " "));
  }
  return text + "\n";
}

std::vector<size_t> minimiseCorpus(std::span<const std::string> texts) {
  // By size and then by text, so that the order of the inputs does not matter.
  std::map<std::pair<size_t, std::string_view>, size_t> smallestFirst;
  for (size_t position = 0; position < texts.size(); ++position) {
    smallestFirst.emplace(
        std::pair<size_t, std::string_view>(texts[position].size(), texts[position]), position);
  }
  std::map<std::string, std::set<uint32_t>> covered;
  std::vector<size_t> kept;
  for (const auto &[key, position] : smallestFirst) {
    const CorpusEntry entry = CorpusEntry::parse(texts[position]);
    bool isNeeded = entry.blocks.empty();
    for (const auto &[id, blocks] : entry.blocks) {
      std::set<uint32_t> &ofFile = covered[id];
      const size_t before = ofFile.size();
      ofFile.insert(blocks.begin(), blocks.end());
      isNeeded = isNeeded || ofFile.size() > before;
    }
    if (isNeeded) {
      kept.push_back(position);
    }
  }
  std::ranges::sort(kept);
  return kept;
}

} // namespace lockstep::oracle
