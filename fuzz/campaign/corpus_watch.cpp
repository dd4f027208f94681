#include "fuzz/campaign/corpus_watch.h"

#include <algorithm>

namespace lockstep::fuzz {

CorpusWatch::CorpusWatch(const FileCases &corpus) : corpus_(corpus) {
  for (const std::string &path : corpus.paths) {
    ++hopes_[path];
  }
}

std::optional<std::string> CorpusWatch::review(const oracle::CheckedCase &checked) {
  const std::vector<oracle::EngineVerdict> &verdicts = checked.verdict.engines;
  const auto ran = [](const oracle::EngineVerdict &verdict) { return !verdict.unsupported; };
  const uint64_t index = checked.position - corpus_.first;
  if (index >= corpus_.paths.size() || checked.error || std::ranges::any_of(verdicts, ran)) {
    return std::nullopt;
  }
  ++missed_;
  if (--hopes_.at(corpus_.paths[index]) != 0) {
    return std::nullopt;
  }
  const std::string start = corpus_.paths[index] + ": not run: ";
  if (!verdicts.empty()) {
    return start + "unsupported: " + *verdicts.front().unsupported;
  }
  const std::vector<oracle::SkippedFunction> &skipped = checked.tally.skipped;
  return start + (skipped.empty() ? "it has no function to call" : skipped.front().reason);
}

} // namespace lockstep::fuzz
