#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::oracle {

/// A case whose last line is a comment that lists the blocks that it was kept for. So a run can go
/// on from a corpus, and a corpus can be minimised, without compiling it.
struct CorpusEntry {
  /// Any text is an entry. One that lists nothing, or does so in another format, has no blocks.
  static CorpusEntry parse(std::string_view text);
  std::string format() const;

  std::string caseText;
  /// By the id of a `BlockIndex`, and numbered as in that.
  std::map<std::string, std::vector<uint32_t>> blocks;
};

/// The positions, ascending, of a small set of the texts that has all their blocks. A text that
/// lists none, such as a user's own case, is always kept.
std::vector<size_t> minimiseCorpus(std::span<const std::string> texts);

} // namespace lockstep::oracle
