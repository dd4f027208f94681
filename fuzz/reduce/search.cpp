#include "fuzz/reduce/search.h"

#include "backend/ir/cfg.h"
#include "fuzz/reduce/crash_message.h"
#include "fuzz/reduce/llvm_edit.h"
#include "fuzz/reduce/patience.h"
#include "generators/edit/compact.h"
#include "oracle/case/case_file.h"

#include <functional>
#include <string>

namespace lockstep::fuzz {
namespace {

/// Candidates that cost no probe still cost a copy and a run of the reference.
constexpr uint64_t kAttemptsPerProbe = 8;
/// A candidate is simpler than the cases that have failed, so it is hardly slower than they were.
constexpr double kLeastSeconds = 0.2;
constexpr double kTimesSlowest = 5;

} // namespace

Search::Search(Reduced start, uint64_t steps, oracle::Prober &prober, const ReduceOptions &options,
               double patience)
    : result_(std::move(start)), prober_(prober), options_(options), patience_(patience),
      cost_(costOf(best())), limits_(limitsAfter(steps)) {}

std::span<const oracle::Call> Search::tellingCalls() const {
  const std::span<const oracle::Call> calls = best().calls;
  const std::optional<uint32_t> failing = disagreement().call;
  return failing && calls[*failing].race == 0 ? calls.subspan(*failing, 1) : calls;
}

const Trace &Search::trace() {
  if (!trace_) {
    trace_.emplace(module(), tellingCalls(), limits_);
  }
  return *trace_;
}

void Search::tidy(oracle::Case &candidate) const {
  if (candidate.llvm) {
    sweepLlvm(candidate, sweep_);
    return;
  }
  for (const FunctionId function : ir::functionsOf(candidate.module)) {
    ir::Body &body = candidate.module.body(function);
    if (sweep_.unreachableBlocks && candidate.module.isDefined(function)) {
      ir::removeUnreachableBlocks(body);
    }
    if (sweep_.deadCode) {
      generators::removeDeadCode(body);
    }
  }
  generators::compact(candidate, sweep_.unusedSymbols ? generators::usedSymbols(candidate)
                                                      : generators::allSymbols(candidate.module));
}

std::optional<oracle::Disagreement> Search::probe(oracle::Case &candidate, uint64_t &steps) {
  ++attempts_;
  if (!candidate.llvm && !verify(candidate.module)) {
    return std::nullopt;
  }
  const size_t hash = std::hash<std::string>{}(oracle::formatCase(candidate));
  if (!futile_.insert(hash).second) {
    return std::nullopt;
  }
  steps = oracle::answerDefinedCalls(candidate, limits_).steps;
  if (candidate.calls.empty()) {
    return std::nullopt;
  }
  ++result_.probes;
  double seconds = patience_ * patienceFor(disagreement().kind, candidate, steps);
  // A wrong value often turns into an endless loop on the way, which is not worth waiting out.
  if (!isHang(disagreement().kind) && slowestSeconds_) {
    seconds = std::min(seconds, kLeastSeconds + kTimesSlowest * *slowestSeconds_);
  }
  oracle::Probe probe =
      prober_.probe(candidate, disagreement().engine, {.hangSeconds = seconds, .limits = limits_});
  if (probe.status != oracle::Probe::Status::Failed ||
      !failsAlike(probe.disagreement, disagreement())) {
    return std::nullopt;
  }
  futile_.erase(hash);
  slowestSeconds_ = std::max(slowestSeconds_.value_or(0), probe.cpuSeconds);
  return std::move(probe.disagreement);
}

std::optional<oracle::Disagreement> Search::test(oracle::Case &candidate) {
  if (exhausted()) {
    return std::nullopt;
  }
  tidy(candidate);
  uint64_t steps = 0;
  return probe(candidate, steps);
}

bool Search::attempt(oracle::Case candidate) {
  if (exhausted()) {
    return false;
  }
  tidy(candidate);
  return costOf(candidate) < cost_ && adopt(std::move(candidate));
}

bool Search::adopt(oracle::Case candidate) {
  uint64_t steps = 0;
  std::optional<oracle::Disagreement> failure = probe(candidate, steps);
  if (!failure) {
    return false;
  }
  trace_.reset();
  result_.subject = std::move(candidate);
  result_.disagreement = std::move(*failure);
  cost_ = costOf(best());
  limits_.steps = std::min(limits_.steps, limitsAfter(steps).steps);
  return true;
}

void Search::widenSweep() {
  const auto trySweep = [&](Sweep wider) {
    const Sweep narrower = std::exchange(sweep_, wider);
    oracle::Case swept = best();
    tidy(swept);
    if (costOf(swept) != cost_ && !attempt(std::move(swept))) {
      sweep_ = narrower;
    }
  };
  const auto parts = {&Sweep::unusedSymbols, &Sweep::unreachableBlocks, &Sweep::deadCode};
  if (!std::ranges::all_of(parts, [&](auto part) { return sweep_.*part; })) {
    trySweep({true, true, true});
  }
  for (const auto part : parts) {
    if (Sweep wider = sweep_; !std::exchange(wider.*part, true)) {
      trySweep(wider);
    }
  }
}

bool Search::affords(size_t attempts) {
  refused_ = refused_ || attempts > allowance_;
  return attempts <= allowance_;
}

bool Search::refine() {
  if (!std::exchange(refused_, false)) {
    return false;
  }
  allowance_ *= 4;
  return true;
}

bool Search::exhausted() {
  if (result_.finished) {
    result_.finished = result_.probes < options_.maxProbes &&
                       attempts_ < kAttemptsPerProbe * options_.maxProbes &&
                       !(options_.shouldStop && options_.shouldStop());
  }
  return !result_.finished;
}

} // namespace lockstep::fuzz
