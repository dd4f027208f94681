#pragma once

#include "oracle/machine/coverage/block_watch.h"
#include "oracle/worker/look_ahead.h"
#include "oracle/worker/messages.h"
#include "oracle/worker/worker_engines.h"

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep::oracle {

/// In a worker: makes the cases of a request, and takes them through the scouts and the engines.
class BatchChecker {
public:
  BatchChecker(const WorkerSetup &setup, WorkerEngines &engines, Logbook &logbook,
               const SharedFile &hitLog)
      : setup_(setup), engines_(engines), logbook_(logbook), hitLog_(hitLog) {}

  /// Records go to the logbook. Gives the one after which this process should not go on, if any.
  std::string check(const CheckRequest &request);

private:
  /// Tries the engines numbered from `begin` to `end`, and gives an empty verdict for those
  /// skipped.
  Result<Verdict> checkRange(const Case &subject, const Answers &answers, size_t begin, size_t end,
                             std::span<const uint32_t> skipped);
  /// Each by itself, and then in pairs.
  Result<Verdict> askEngines(const Case &subject, const Answers &answers,
                             std::span<const uint32_t> skipped);
  bool isSampled(uint64_t position) const;
  bool goesToScouts(const SourcedCase &made, uint64_t position) const;
  /// Only an engine's own verdict can be a finding.
  Result<void> checkByScouts(const SourcedCase &made, CheckedCase &checked);
  Result<CheckedCase> checkCase(uint64_t position, SourcedCase &made, const CheckRequest &request);
  /// Null for an engine that has no bundler, or that will get few of the cases.
  Engine *bundlingEngineAt(uint32_t number);
  Result<SourcedCase> makeCase(uint64_t position, std::string_view steering);
  /// The cases from `position` on that are compiled together: one, if no engine gains by more.
  std::vector<Result<SourcedCase>> makeBundle(uint64_t position, const CheckRequest &request);
  bool isWatched(uint32_t engine) const;
  void watchToolsWith(ToolWatcher *watcher);
  void beginWatch(std::span<const Result<SourcedCase>> bundle);
  void endWatch();
  void lookAhead(std::span<const Result<SourcedCase>> bundle, const CheckRequest &request);
  /// Whether all that went wrong did so in other processes, which leaves this one sound.
  bool isUnharmedBy(const Verdict &verdict) const;
  /// Gives the reply, if the request ends with a case of this bundle.
  std::optional<std::string> checkBundle(std::span<Result<SourcedCase>> bundle, uint64_t position,
                                         const CheckRequest &request);

  const WorkerSetup &setup_;
  const Scouting &scouting_ = setup_.scouting;
  WorkerEngines &engines_;
  Logbook &logbook_;
  const SharedFile &hitLog_;
  /// From the first cases on, so that a process that only probes has no breakpoints.
  std::optional<BlockWatch> watch_;
  /// For the bundle in hand, by the number of the engine.
  std::map<uint32_t, LookAhead> lookAheads_;
  std::map<const Case *, uint64_t> positions_;
};

} // namespace lockstep::oracle
