#include "oracle/worker/serve.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/case/case_file.h"
#include "oracle/judge/state_answers.h"
#include "oracle/machine/assembly.h"
#include "oracle/system/folders.h"
#include "oracle/system/process_tree.h"
#include "oracle/system/tool_server.h"
#include "oracle/worker/harvest.h"
#include "oracle/worker/look_ahead.h"
#include "oracle/worker/messages.h"

#include <llvm/Support/Program.h>

#include <algorithm>
#include <map>
#include <memory>

namespace lockstep::oracle {
namespace {

// A bundle ends at the first of these. Beyond them, starting the compiler is a small part of its
// cost.
constexpr size_t kBundleCases = 64;
constexpr size_t kBundleInstructions = 4000;
constexpr size_t kBundleCalls = 40000;

bool enginesDisagree(const Verdict &verdict) {
  return std::ranges::any_of(
      verdict.engines, [](const EngineVerdict &engine) { return !engine.disagreements.empty(); });
}

bool isAllRight(const Verdict &verdict) {
  return verdict.reference.empty() && !enginesDisagree(verdict) &&
         std::ranges::none_of(verdict.engines, [](const EngineVerdict &engine) {
           return engine.unsupported.has_value();
         });
}

Probe probeFromEngine(EngineVerdict verdict) {
  Probe probe{.cpuSeconds = verdict.cpuSeconds, .fellBack = verdict.fellBack};
  if (!verdict.disagreements.empty()) {
    probe.status = Probe::Status::Failed;
    probe.disagreement = std::move(verdict.disagreements.front());
  } else if (verdict.unsupported) {
    probe.status = verdict.machineFailed ? Probe::Status::Rejected : Probe::Status::Unsupported;
    probe.machineFailed = verdict.machineFailed;
    probe.reason = std::move(*verdict.unsupported);
  }
  return probe;
}

Probe probeFromReference(Verdict verdict) {
  EngineVerdict reference{.disagreements = std::move(verdict.reference)};
  for (const EngineVerdict &engine : verdict.engines) {
    reference.cpuSeconds += engine.cpuSeconds;
  }
  return probeFromEngine(std::move(reference));
}

class Server {
public:
  Server(const WorkerSetup &setup, Logbook &logbook, const SharedFile &hitLog)
      : setup_(setup), logbook_(logbook), hitLog_(hitLog) {}

  std::string reply(std::string_view request) {
    wire::Reader reader(request);
    switch (reader.next<RequestKind>()) {
    case RequestKind::Check:
      return checkCases(reader.next<CheckRequest>());
    case RequestKind::Probe:
      return wire::encode(probe(reader.next<ProbeRequest>()));
    case RequestKind::Script:
      return wire::encode(runScript(reader.next<ScriptRequest>()));
    case RequestKind::Assembly:
      return wire::encode(assembly(reader.next<AssemblyRequest>()).value_or(""));
    case RequestKind::Tool:
      return wire::encode(runTool(reader.next<ToolRequest>()).value_or(ToolRun()));
    }
    return {};
  }

  bool isAsNew() const { return isAsNew_; }

private:
  Result<Engine *> engineFor(const std::string &spec) {
    std::unique_ptr<Engine> &engine = engines_[spec];
    if (!engine) {
      engine = LOCKSTEP_TRY(setup_.registry->create(spec));
      isAsNew_ = isAsNew_ && engine->bundler() != nullptr;
    }
    return engine.get();
  }

  /// `numbers` are what the logbook calls the engines.
  Verdict checkWith(const Case &subject, const Answers &answers, std::span<Engine *const> engines,
                    std::span<const uint32_t> numbers, const CompileRequest &request) {
    Progress progress{.instructions = instructionCount(subject), .steps = answers.steps};
    const auto listener = [&](size_t engine, Phase phase, uint32_t call) {
      if (phase == Phase::Compiling) {
        logbook_.truncateOutput(0);
      }
      progress.activity = phase == Phase::Compiling ? Activity::Compiling : Activity::Running;
      progress.engine = numbers[engine];
      progress.call = call;
      logbook_.publish(progress);
    };
    Verdict verdict = setup_.checker(subject, answers, engines, request, listener);
    logbook_.publish({.activity = Activity::Preparing});
    return verdict;
  }

  /// Tries the engines numbered from `begin` to `end`, and gives an empty verdict for those
  /// skipped.
  Result<Verdict> checkRange(const Case &subject, const Answers &answers, size_t begin, size_t end,
                             std::span<const uint32_t> skipped) {
    std::vector<uint32_t> numbers;
    std::vector<Engine *> engines;
    for (auto number = static_cast<uint32_t>(begin); number < end; ++number) {
      const auto ahead = lookAheads_.find(number);
      const bool isAlike = ahead != lookAheads_.end() && ahead->second.isAlike(subject);
      if (!isAlike && std::ranges::find(skipped, number) == skipped.end()) {
        numbers.push_back(number);
        engines.push_back(LOCKSTEP_TRY(engineFor(setup_.specAt(number))));
      }
    }
    Verdict verdict = checkWith(subject, answers, engines, numbers, {});
    std::vector<EngineVerdict> spread(end - begin);
    for (size_t index = 0; index < numbers.size(); ++index) {
      spread[numbers[index] - begin] = std::move(verdict.engines[index]);
    }
    verdict.engines = std::move(spread);
    return verdict;
  }

  Result<Verdict> askScouts(const Case &subject, const Answers &answers) {
    std::vector<uint32_t> numbers;
    std::vector<Engine *> scouts;
    for (const std::string &spec : scouting_.scouts) {
      numbers.push_back(scouts.size());
      scouts.push_back(LOCKSTEP_TRY(engineFor(spec)));
    }
    return checkWith(subject, answers, scouts, numbers, {});
  }

  /// Each by itself, and then in pairs.
  Result<Verdict> askEngines(const Case &subject, const Answers &answers,
                             std::span<const uint32_t> skipped) {
    const size_t singles = setup_.engines.size();
    Verdict verdict = LOCKSTEP_TRY(checkRange(subject, answers, 0, singles, skipped));
    for (auto &[number, ahead] : lookAheads_) {
      for (const Case *neighbour : ahead.amend(subject, verdict.engines[number])) {
        verdict.engines[number].bundle.push_back(positions_.at(neighbour));
      }
    }
    const bool singleDied = !skipped.empty() && skipped.front() < singles;
    if (!subject.callees.empty() && !singleDied && !enginesDisagree(verdict)) {
      const Verdict paired =
          LOCKSTEP_TRY(checkRange(subject, answers, singles, setup_.specCount(), skipped));
      verdict.engines.insert(verdict.engines.end(), paired.engines.begin(), paired.engines.end());
    }
    return verdict;
  }

  bool isSampled(uint64_t position) const { return position % scouting_.casesForEachCompiled == 0; }

  bool goesToScouts(const SourcedCase &made, uint64_t position) const {
    return scouting_.coversAll() || made.isForScouts ||
           (llvm::is_contained(scouting_.makers, made.maker) && !isSampled(position));
  }

  /// Only an engine's own verdict can be a finding.
  Result<void> checkByScouts(const SourcedCase &made, CheckedCase &checked) {
    const Verdict scouted = LOCKSTEP_TRY(askScouts(made.subject, made.answers));
    if (watch_) {
      watch_->creditHitsTo(made.subject);
    }
    const bool isUsersOwn = checked.census.generator.empty();
    const bool isSample = scouting_.coversAll() && isSampled(checked.position);
    checked.isOnlyScouted = isAllRight(scouted) && !isUsersOwn && !isSample;
    checked.verdict =
        checked.isOnlyScouted ? scouted : LOCKSTEP_TRY(askEngines(made.subject, made.answers, {}));
    if (watch_) {
      watch_->creditHitsToNone();
    }
    return {};
  }

  Result<CheckedCase> checkCase(uint64_t position, SourcedCase &made, const CheckRequest &request) {
    auto &[subject, answers, note, maker, tally, pinned, isForScouts] = made;
    CheckedCase checked{.position = position,
                        .note = std::move(note),
                        .census = takeCensus(subject),
                        .tally = std::move(tally)};
    checked.census.generator = maker;
    if (subject.calls.empty()) {
      checked.discarded = true;
      return checked;
    }
    checked.instructions = instructionCount(subject);
    Verdict &verdict = checked.verdict;
    if (goesToScouts(made, position) && request.skipped.empty()) {
      LOCKSTEP_TRY(checkByScouts(made, checked));
    } else {
      verdict = LOCKSTEP_TRY(askEngines(subject, answers, request.skipped));
    }
    if (!request.skipped.empty() || enginesDisagree(verdict) || !verdict.reference.empty()) {
      stateChosenResults(subject, answers);
      checked.text = formatCase(subject);
    }
    if (watch_) {
      checked.reaches = harvest(made, checked, *watch_, *setup_.guidance);
    }
    return checked;
  }

  /// Null for an engine that has no bundler, or that will get few of the cases.
  Engine *bundlingEngineAt(uint32_t number) {
    Engine *engine = engineFor(setup_.engines[number]).value_or(nullptr);
    const bool bundles = engine != nullptr && engine->bundler() != nullptr;
    return bundles && !scouting_.coversAll() ? engine : nullptr;
  }

  Result<SourcedCase> makeCase(uint64_t position, std::string_view steering) {
    const double start = cpuSecondsSoFar();
    Result<SourcedCase> made = setup_.source->make(position, steering);
    if (made) {
      made->tally.cpuSeconds = cpuSecondsSoFar() - start;
    }
    return made;
  }

  /// The cases from `position` on that are compiled together: one, if no engine gains by more.
  std::vector<Result<SourcedCase>> makeBundle(uint64_t position, const CheckRequest &request) {
    size_t count = 1;
    for (uint32_t number = 0; number < setup_.engines.size(); ++number) {
      if (bundlingEngineAt(number) != nullptr) {
        count = std::min<size_t>(kBundleCases, request.first + request.count - position);
      }
    }
    std::vector<Result<SourcedCase>> bundle;
    size_t instructions = 0;
    size_t calls = 0;
    while (bundle.size() < count && instructions < kBundleInstructions && calls < kBundleCalls) {
      const auto &made = bundle.emplace_back(makeCase(position + bundle.size(), request.steering));
      if (!made) {
        break;
      }
      if (!goesToScouts(*made, position + bundle.size() - 1)) {
        instructions += instructionCount(made->subject);
        calls += made->subject.calls.size();
      }
    }
    return bundle;
  }

  bool isWatched(uint32_t engine) const {
    return watch_ && llvm::is_contained(setup_.guidance->engines, setup_.engines[engine]);
  }

  void watchToolsWith(ToolWatcher *watcher) {
    const auto watch = [&](std::span<const std::string> specs) {
      for (const auto [number, spec] : llvm::enumerate(specs)) {
        if (const Result<Engine *> engine = engineFor(spec); engine && isWatched(number)) {
          (*engine)->watchable()->watchTools(watcher);
        }
      }
    };
    watch(scouting_.scouts);
    if (!scouting_.coversAll()) {
      watch(setup_.engines);
    }
  }

  void beginWatch(std::span<const Result<SourcedCase>> bundle) {
    if (!watch_) {
      return;
    }
    watchToolsWith(&*watch_);
    watch_->ignoreHits();
    std::vector<BlockNumber> pinned;
    for (const Result<SourcedCase> &made : bundle) {
      if (made) {
        llvm::append_range(pinned, made->pinned);
      }
    }
    watch_->pin(std::move(pinned));
  }

  void endWatch() {
    if (watch_) {
      watchToolsWith(nullptr);
      watch_->reset();
    }
  }

  void lookAhead(std::span<const Result<SourcedCase>> bundle, const CheckRequest &request) {
    std::vector<const Case *> cases;
    for (const Result<SourcedCase> &made : bundle) {
      if (made && !made->subject.calls.empty() &&
          !goesToScouts(*made, positions_.at(&made->subject))) {
        cases.push_back(&made->subject);
      }
    }
    for (uint32_t number = 0; number < setup_.engines.size() && request.skipped.empty(); ++number) {
      if (Engine *engine = bundlingEngineAt(number)) {
        Engine *base = setup_.base ? engineFor(*setup_.base).value_or(nullptr) : nullptr;
        lookAheads_.try_emplace(number, *engine, base, cases, setup_.limits.hangSeconds,
                                isWatched(number) ? &*watch_ : nullptr);
      }
    }
  }

  /// Whether all that went wrong did so in other processes, which leaves this one sound.
  bool isUnharmedBy(const Verdict &verdict) const {
    for (uint32_t number = 0; number < verdict.engines.size(); ++number) {
      if (!verdict.engines[number].disagreements.empty() && !lookAheads_.contains(number)) {
        return false;
      }
    }
    return !lookAheads_.empty();
  }

  /// Gives the reply, if the request ends with a case of this bundle.
  std::optional<std::string> checkBundle(std::span<Result<SourcedCase>> bundle, uint64_t position,
                                         const CheckRequest &request) {
    for (Result<SourcedCase> &made : bundle) {
      const Result<CheckedCase> checked =
          made ? checkCase(position, *made, request) : std::unexpected(made.error());
      if (!checked) {
        return wire::encode(CheckedCase{.position = position, .error = checked.error()});
      }
      std::string record = wire::encode(*checked);
      const bool goesOn = checked->text.empty() || isUnharmedBy(checked->verdict);
      if (!goesOn || !logbook_.append(record)) {
        return record;
      }
      ++position;
    }
    return std::nullopt;
  }

  std::string checkCases(const CheckRequest &request) {
    if (setup_.guidance && !watch_) {
      watch_.emplace(*setup_.guidance->blocks, hitLog_);
    }
    // What probes reached, and a process that died.
    endWatch();
    std::optional<std::string> reply;
    for (uint64_t position = request.first; position < request.first + request.count && !reply;) {
      logbook_.publish({.activity = Activity::Preparing});
      std::vector<Result<SourcedCase>> bundle = makeBundle(position, request);
      beginWatch(bundle);
      positions_.clear();
      for (size_t index = 0; index < bundle.size() && bundle[index]; ++index) {
        positions_[&bundle[index]->subject] = position + index;
      }
      lookAhead(bundle, request);
      reply = checkBundle(bundle, position, request);
      lookAheads_.clear();
      endWatch();
      position += bundle.size();
    }
    return reply.value_or("");
  }

  Result<Probe> probeEngine(const Case &subject, const Answers &answers,
                            const ProbeRequest &request) {
    if (request.engine == kReferenceName) {
      return probeFromReference(
          LOCKSTEP_TRY(checkRange(subject, answers, 0, setup_.engines.size(), {})));
    }
    Engine *engine = LOCKSTEP_TRY(engineFor(request.engine));
    CompileRequest compile{.stepLimit = request.options.stepLimit,
                           .half = request.options.half,
                           .flag = request.options.flag};
    if (request.options.listSteps) {
      compile.onStep = [this](std::string_view step) {
        logbook_.append(wire::encode(std::string(step)));
      };
    }
    const uint32_t number = 0;
    Verdict verdict = checkWith(subject, answers, {&engine, 1}, {&number, 1}, compile);
    return probeFromEngine(std::move(verdict.engines.front()));
  }

  Probe probe(const ProbeRequest &request) {
    logbook_.publish({.activity = Activity::Preparing});
    Result<Case> subject = parseCase(request.text);
    if (!subject) {
      return {.status = Probe::Status::Rejected, .reason = subject.error().message};
    }
    for (Call &call : subject->calls) {
      call.stated.reset();
      call.line = 0;
    }
    const auto answers = answer(*subject, request.options.limits);
    if (!answers) {
      return {.status = Probe::Status::Rejected, .reason = answers.error().rejection.message};
    }
    Result<Probe> probe = probeEngine(*subject, *answers, request);
    if (!probe) {
      return {.status = Probe::Status::Unsupported, .reason = probe.error().message};
    }
    return std::move(*probe);
  }

  int runScript(const ScriptRequest &request) {
    logbook_.publish({.activity = Activity::Script});
    return llvm::sys::ExecuteAndWait(request.path, {request.path});
  }

  Result<ToolRun> runTool(ToolRequest request) {
    // Breakpoints slow a tool down.
    constexpr double kPatience = 4;
    logbook_.publish({.activity = Activity::Script});
    const WorkFolder work = LOCKSTEP_TRY(WorkFolder::create());
    LOCKSTEP_TRY(writeFile(work.path() / kToolInput, request.input));
    request.command.insert(request.command.end(), {std::string(kToolInput), "-o", "output"});
    ToolServer &server = ToolServer::of(request.command.front(), request.serverLibrary);
    server.logBlocksTo(request.hitLog);
    Completion done = runToEnd(request.command, work.path(),
                               {.cpuSeconds = kPatience * setup_.limits.hangSeconds}, {}, &server);
    return ToolRun{done.ending, readFile(work.path() / "output").value_or(""),
                   std::move(done.output)};
  }

  Result<std::string> assembly(const AssemblyRequest &request) {
    Case subject = LOCKSTEP_TRY(parseCase(request.text));
    Engine *engine = LOCKSTEP_TRY(engineFor(request.engine));
    logbook_.publish({.activity = Activity::Compiling, .instructions = instructionCount(subject)});
    return assemblyOf(std::move(subject), *engine);
  }

  const WorkerSetup &setup_;
  const Scouting &scouting_ = setup_.scouting;
  Logbook &logbook_;
  const SharedFile &hitLog_;
  /// From the first cases on, so that a process that only probes has no breakpoints.
  std::optional<BlockWatch> watch_;
  std::map<std::string, std::unique_ptr<Engine>> engines_;
  /// Whether every compiler and all compiled code have run in other processes.
  bool isAsNew_ = true;
  /// For the bundle in hand, by the number of the engine.
  std::map<uint32_t, LookAhead> lookAheads_;
  std::map<const Case *, uint64_t> positions_;
};

} // namespace

void serveRequests(const WorkerSetup &setup, Logbook &logbook, const SharedFile &hitLog,
                   const Channel &channel) {
  Server server(setup, logbook, hitLog);
  while (const std::optional<std::string> request = channel.receive()) {
    const std::string reply = server.reply(*request);
    logbook.publish({.activity = server.isAsNew() ? Activity::Idle : Activity::Preparing});
    channel.send(reply);
  }
}

} // namespace lockstep::oracle
