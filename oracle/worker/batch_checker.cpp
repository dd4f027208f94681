#include "oracle/worker/batch_checker.h"

#include "backend/ir/try.h"
#include "oracle/case/case_file.h"
#include "oracle/judge/state_answers.h"
#include "oracle/system/process_tree.h"
#include "oracle/worker/harvest.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace lockstep::oracle {
namespace {

// A bundle ends at the first of these. Beyond them, starting the compiler is a small part of its
// cost.
constexpr size_t kBundleCases = 64;
constexpr size_t kBundleInstructions = 4000;
constexpr size_t kBundleCalls = 40000;

/// Two releases hardly ever give the same code, so to compare it would triple the work in vain.
bool areOfOneRelease(llvm::StringRef engine, llvm::StringRef base) {
  return engine.split(':').first == base.split(':').first;
}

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

} // namespace

Result<Verdict> BatchChecker::checkRange(const Case &subject, const Answers &answers, size_t begin,
                                         size_t end, std::span<const uint32_t> skipped) {
  std::vector<uint32_t> numbers;
  std::vector<Engine *> engines;
  for (auto number = static_cast<uint32_t>(begin); number < end; ++number) {
    const auto ahead = lookAheads_.find(number);
    const bool isAlike = ahead != lookAheads_.end() && ahead->second.isAlike(subject);
    if (!isAlike && std::ranges::find(skipped, number) == skipped.end()) {
      numbers.push_back(number);
      engines.push_back(LOCKSTEP_TRY(engines_.engineFor(setup_.specAt(number))));
    }
  }
  Verdict verdict = engines_.check(subject, answers, engines, numbers);
  std::vector<EngineVerdict> spread(end - begin);
  for (size_t index = 0; index < numbers.size(); ++index) {
    spread[numbers[index] - begin] = std::move(verdict.engines[index]);
  }
  verdict.engines = std::move(spread);
  return verdict;
}

Result<Verdict> BatchChecker::askEngines(const Case &subject, const Answers &answers,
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

bool BatchChecker::isSampled(uint64_t position) const {
  return position % scouting_.casesForEachCompiled == 0;
}

bool BatchChecker::goesToScouts(const SourcedCase &made, uint64_t position) const {
  return scouting_.coversAll() || made.isForScouts ||
         (llvm::is_contained(scouting_.makers, made.maker) && !isSampled(position));
}

Result<void> BatchChecker::checkByScouts(const SourcedCase &made, CheckedCase &checked) {
  const Verdict scouted =
      LOCKSTEP_TRY(engines_.checkWith(scouting_.scouts, made.subject, made.answers));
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

Result<CheckedCase> BatchChecker::checkCase(uint64_t position, SourcedCase &made,
                                            const CheckRequest &request) {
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

Engine *BatchChecker::bundlingEngineAt(uint32_t number) {
  Engine *engine = engines_.engineFor(setup_.engines[number]).value_or(nullptr);
  const bool bundles = engine != nullptr && engine->bundler() != nullptr;
  return bundles && !scouting_.coversAll() ? engine : nullptr;
}

Result<SourcedCase> BatchChecker::makeCase(uint64_t position, std::string_view steering) {
  const double start = cpuSecondsSoFar();
  Result<SourcedCase> made = setup_.source->make(position, steering);
  if (made) {
    made->tally.cpuSeconds = cpuSecondsSoFar() - start;
  }
  return made;
}

std::vector<Result<SourcedCase>> BatchChecker::makeBundle(uint64_t position,
                                                          const CheckRequest &request) {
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

bool BatchChecker::isWatched(uint32_t engine) const {
  return watch_ && llvm::is_contained(setup_.guidance->engines, setup_.engines[engine]);
}

void BatchChecker::watchToolsWith(ToolWatcher *watcher) {
  const auto watch = [&](std::span<const std::string> specs) {
    for (const auto [number, spec] : llvm::enumerate(specs)) {
      if (const Result<Engine *> engine = engines_.engineFor(spec); engine && isWatched(number)) {
        (*engine)->watchable()->watchTools(watcher);
      }
    }
  };
  watch(scouting_.scouts);
  if (!scouting_.coversAll()) {
    watch(setup_.engines);
  }
}

void BatchChecker::beginWatch(std::span<const Result<SourcedCase>> bundle) {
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

void BatchChecker::endWatch() {
  if (watch_) {
    watchToolsWith(nullptr);
    watch_->reset();
  }
}

void BatchChecker::lookAhead(std::span<const Result<SourcedCase>> bundle,
                             const CheckRequest &request) {
  std::vector<const Case *> cases;
  for (const Result<SourcedCase> &made : bundle) {
    if (made && !made->subject.calls.empty() &&
        !goesToScouts(*made, positions_.at(&made->subject))) {
      cases.push_back(&made->subject);
    }
  }
  for (uint32_t number = 0; number < setup_.engines.size() && request.skipped.empty(); ++number) {
    if (Engine *engine = bundlingEngineAt(number)) {
      const bool compares = setup_.base && areOfOneRelease(setup_.engines[number], *setup_.base);
      Engine *base = compares ? engines_.engineFor(*setup_.base).value_or(nullptr) : nullptr;
      lookAheads_.try_emplace(number, *engine, base, cases, setup_.limits.hangSeconds,
                              isWatched(number) ? &*watch_ : nullptr);
    }
  }
}

bool BatchChecker::isUnharmedBy(const Verdict &verdict) const {
  for (uint32_t number = 0; number < verdict.engines.size(); ++number) {
    if (!verdict.engines[number].disagreements.empty() && !lookAheads_.contains(number)) {
      return false;
    }
  }
  return !lookAheads_.empty();
}

std::optional<std::string> BatchChecker::checkBundle(std::span<Result<SourcedCase>> bundle,
                                                     uint64_t position,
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

std::string BatchChecker::check(const CheckRequest &request) {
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

} // namespace lockstep::oracle
