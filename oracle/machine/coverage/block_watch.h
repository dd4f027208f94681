#pragma once

#include "oracle/engine/watchable.h"
#include "oracle/machine/coverage/block_map.h"

#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace lockstep::oracle {

/// The armed blocks that one case reached, by the function that was being compiled. Those of no
/// function, or of one that is not the case's own, stand under no id.
using BlocksByFunction = std::map<FunctionId, std::vector<BlockNumber>>;

/// Tells, in a worker, which case and function reached each block of one job's log.
class BlockWatch final : public ToolWatcher {
public:
  /// The log outlives workers, so that the hits of one that dies are not lost.
  static Result<SharedFile> createLog(const BlockMap &map);

  /// Sets the breakpoints of in-process engines.
  BlockWatch(const BlockMap &map, const SharedFile &log);

  /// For what has been reached while cases were made. What a pass reached, as it sifted mutants, is
  /// given back. The rest was no compiler's doing.
  void ignoreHits();
  /// Until the next call, these are reported for every function that reaches them.
  void pin(std::vector<BlockNumber> blocks);
  /// For what has been reached since the last call of any of these.
  void creditHitsTo(const Case &subject);
  /// Likewise. The blocks count as reached, and no case is kept for them.
  void creditHitsToNone();
  /// Of a case that has just been through the engines.
  BlocksByFunction takeBlocksOf(const Case &subject);
  /// Arms those again that no case has claimed, for the next case that reaches them.
  void giveBack(std::vector<BlockNumber> blocks) const;
  /// Gives back all that has not been taken.
  void reset();

  const std::string &logPath() const override { return logPath_; }
  void compiled(Bundle cases, const DriverTable &driven) override;
  void failed() override;

private:
  struct Owner {
    const Case *subject = nullptr;
    FunctionId function;
  };
  using Owners = std::unordered_map<uint32_t, Owner>;

  static void addOwnNames(const Case &subject, Owners &owners);
  std::vector<Hit> takeHits();
  /// `alone` is the case, if only one was compiled.
  void shareOut(const Owners &owners, const Case *alone);

  const BlockMap *map_;
  HitLog *log_;
  std::string logPath_;
  std::vector<BlockNumber> pinned_;
  std::map<const Case *, BlocksByFunction> reached_;
};

} // namespace lockstep::oracle
