#pragma once

#include "fuzz/campaign/options.h"
#include "oracle/worker/case_source.h"

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

namespace lockstep::fuzz {

/// Sees to it that no file of the user's corpus is passed over in silence. Safe to share between
/// threads.
class CorpusWatch {
public:
  explicit CorpusWatch(CaseRange corpus) : corpus_(corpus) {}

  /// Why no engine ran the case, if it is a file of the corpus that could be read.
  std::optional<std::string> review(const oracle::CheckedCase &checked);
  /// Whether every file has had its turn, and none has run.
  bool ranNone() const { return corpus_.count != 0 && missed_ == corpus_.count; }

private:
  CaseRange corpus_;
  std::atomic<uint64_t> missed_ = 0;
};

} // namespace lockstep::fuzz
