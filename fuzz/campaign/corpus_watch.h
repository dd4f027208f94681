#pragma once

#include "fuzz/campaign/options.h"
#include "oracle/worker/case_source.h"

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace lockstep::fuzz {

/// Sees to it that no file of the user's corpus is passed over in silence. Safe to share between
/// threads.
class CorpusWatch {
public:
  explicit CorpusWatch(const FileCases &corpus);

  /// A line with the file's name and the reason, if this was the last case of a file of the corpus
  /// that could be read, and no engine ran any of them.
  std::optional<std::string> review(const oracle::CheckedCase &checked);
  /// Whether every file has had its turn, and none has run.
  bool ranNone() const { return !corpus_.paths.empty() && missed_ == corpus_.paths.size(); }

private:
  const FileCases &corpus_;
  /// By file: its cases that have not been missed.
  std::map<std::string, std::atomic<uint64_t>> hopes_;
  std::atomic<uint64_t> missed_ = 0;
};

} // namespace lockstep::fuzz
