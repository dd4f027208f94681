#include "fuzz/campaign/corpus_watch.h"

#include <algorithm>

namespace lockstep::fuzz {

std::optional<std::string> CorpusWatch::review(const oracle::CheckedCase &checked) {
  const std::vector<oracle::EngineVerdict> &verdicts = checked.verdict.engines;
  const auto ran = [](const oracle::EngineVerdict &verdict) { return !verdict.unsupported; };
  if (!corpus_.holds(checked.position) || checked.error || std::ranges::any_of(verdicts, ran)) {
    return std::nullopt;
  }
  ++missed_;
  if (!verdicts.empty()) {
    return "unsupported: " + *verdicts.front().unsupported;
  }
  return checked.note.empty() ? "it has no defined call" : checked.note;
}

} // namespace lockstep::fuzz
