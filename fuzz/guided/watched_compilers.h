#pragma once

#include "fuzz/blame/code_names.h"
#include "fuzz/store/block_tally.h"
#include "oracle/engines/registry.h"
#include "oracle/machine/coverage/block_map.h"

#include <lockstep/result.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep::fuzz {

/// The compilers of a run that give coverage, and why those that should do not.
class WatchedCompilers {
public:
  /// Only a bad spec or a bad `aim` is an error.
  static Result<WatchedCompilers> create(const oracle::EngineRegistry &registry,
                                         std::span<const std::string> specs,
                                         const std::optional<std::string> &aim);

  /// Null if nothing is watched.
  const oracle::BlockMap *map() const { return map_ ? &*map_ : nullptr; }
  /// Whose tools are to be watched.
  std::vector<std::string> engines() const;
  /// A sentence for each engine in whose compiler no breakpoints could be set.
  const std::vector<std::string> &problems() const { return problems_; }
  bool isAimedAt(oracle::BlockNumber block) const { return !aimedAt_.empty() && aimedAt_[block]; }

  /// Passes and functions take some milliseconds to count, and are left out unless `inDetail`.
  std::vector<BlockTally> tallies(bool inDetail) const;

private:
  /// Engines that run the same files.
  struct Compiler {
    std::vector<std::string> engines;
    std::vector<size_t> files;
  };

  Result<void> addEngine(const std::string &spec, const oracle::Watchable &engine,
                         std::vector<oracle::IndexedFile> &files);
  void noteProblem(const std::string &spec, const Error &error);
  Result<void> aimAt(const std::string &pattern);
  void addDetail(const Compiler &compiler, BlockTally &tally) const;

  std::optional<oracle::BlockMap> map_;
  std::vector<Compiler> compilers_;
  std::vector<std::string> problems_;
  /// By file and function.
  std::vector<std::vector<std::string>> passes_;
  /// By block, or empty.
  std::vector<bool> aimedAt_;
  std::vector<std::vector<const oracle::IndexedFunction *>> aimedFunctions_;
};

} // namespace lockstep::fuzz
