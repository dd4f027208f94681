#include "fuzz/campaign/statistics.h"

#include "backend/ir/op_table.h"
#include "fuzz/text/refusals.h"

#include <algorithm>

namespace lockstep::fuzz {
namespace {

constexpr size_t kMostReasons = 64;

bool endsCase(const oracle::Disagreement &disagreement) {
  return disagreement.kind != oracle::FindingKind::WrongCode &&
         disagreement.kind != oracle::FindingKind::NotAtomic;
}

void countReason(std::map<std::string, uint64_t> &reasons, const std::string &reason,
                 uint64_t times = 1) {
  if (reasons.size() < kMostReasons || reasons.contains(reason)) {
    reasons[reason] += times;
  }
}

void addTally(Summary &summary, const oracle::CheckedCase &checked) {
  const oracle::SourceTally &tally = checked.tally;
  const std::vector<oracle::EngineVerdict> &verdicts = checked.verdict.engines;
  const auto ran = [](const oracle::EngineVerdict &verdict) { return !verdict.unsupported; };
  if (std::ranges::any_of(verdicts, ran)) {
    summary.functionsCompared += tally.functions;
  } else if (tally.functions != 0 && !verdicts.empty()) {
    summary.functionsSkipped += tally.functions;
    countReason(summary.skipReasons, "unsupported: " + *verdicts.back().unsupported,
                tally.functions);
  }
  summary.functionsSkipped += tally.skipped.size();
  for (const oracle::SkippedFunction &function : tally.skipped) {
    countReason(summary.skipReasons, function.reason);
  }
  summary.mutants += tally.mutants;
  summary.mutantsSifted += tally.sifted;
  summary.mutantsChanged += tally.changed;
}

void count(EngineTally &tally, const oracle::EngineVerdict &verdict, bool isOnlyScouted) {
  tally.cpuSeconds += verdict.cpuSeconds;
  if (isOnlyScouted) {
    ++tally.scouted;
    return;
  }
  tally.compared += verdict.compared;
  tally.differed += verdict.differed;
  if (!verdict.unsupported) {
    ++tally.ran;
    tally.fellBack += verdict.fellBack.empty() ? 0 : 1;
    tally.died += std::ranges::any_of(verdict.disagreements, endsCase) ? 1 : 0;
    return;
  }
  ++tally.unsupported;
  countRefusal(tally.reasons, *verdict.unsupported);
}

} // namespace

Statistics::Statistics(std::span<const std::string> engines, std::span<const std::string> pairs)
    : uses_(ir::kOpTable.size()) {
  for (const std::string &spec : engines) {
    summary_.engines.push_back({spec});
  }
  for (const std::string &spec : pairs) {
    summary_.pairs.push_back({spec});
  }
}

void Statistics::add(std::span<const oracle::CheckedCase> cases) {
  const std::scoped_lock lock(mutex_);
  const size_t singles = summary_.engines.size();
  for (const oracle::CheckedCase &checked : cases) {
    summary_.programs += checked.error ? 0 : 1;
    summary_.discarded += checked.discarded ? 1 : 0;
    summary_.instructions += checked.instructions;
    addToCoverage(checked);
    addTally(summary_, checked);
    for (size_t index = 0; index < checked.verdict.engines.size(); ++index) {
      count(index < singles ? summary_.engines[index] : summary_.pairs.at(index - singles),
            checked.verdict.engines[index], checked.isOnlyScouted);
    }
  }
}

void Statistics::addToCoverage(const oracle::CheckedCase &checked) {
  if (checked.error) {
    return;
  }
  GeneratorTally &tally = generators_[checked.census.generator];
  ++tally.programs;
  tally.instructions += checked.instructions;
  if (checked.discarded) {
    ++tally.discarded;
    return;
  }
  for (const auto [op, group] : checked.census.uses) {
    // Wrong code may have written over a worker's message.
    if (const auto row = static_cast<size_t>(op); row < uses_.size() && group < uses_[row].size()) {
      ++uses_[row][group];
    }
  }
}

EngineTally *Statistics::tallyOf(const std::string &engine) {
  for (std::vector<EngineTally> *tallies : {&summary_.engines, &summary_.pairs}) {
    if (const auto tally = std::ranges::find(*tallies, engine, &EngineTally::spec);
        tally != tallies->end()) {
      return &*tally;
    }
  }
  return nullptr;
}

void Statistics::addExcused() {
  const std::scoped_lock lock(mutex_);
  ++summary_.excused;
}

void Statistics::beginDisagreement(const std::string &engine) {
  const std::scoped_lock lock(mutex_);
  ++summary_.unfinished;
  if (EngineTally *tally = tallyOf(engine)) {
    ++tally->unfinished;
  }
}

void Statistics::finishDisagreement(const std::string &engine) {
  const std::scoped_lock lock(mutex_);
  --summary_.unfinished;
  if (EngineTally *tally = tallyOf(engine)) {
    --tally->unfinished;
  }
}

void Statistics::addProbe(const std::string &engine, double cpuSeconds) {
  const std::scoped_lock lock(mutex_);
  if (EngineTally *tally = tallyOf(engine)) {
    tally->cpuSeconds += cpuSeconds;
  }
}

void Statistics::addSkippedFile(std::string line) {
  const std::scoped_lock lock(mutex_);
  summary_.skippedFiles.push_back(std::move(line));
}

size_t Statistics::addError(std::string message) {
  const std::scoped_lock lock(mutex_);
  summary_.errors.push_back(std::move(message));
  return summary_.errors.size();
}

Summary Statistics::summary() const {
  const std::scoped_lock lock(mutex_);
  return summary_;
}

Coverage Statistics::coverage() const {
  const std::scoped_lock lock(mutex_);
  Coverage coverage{.generators = generators_};
  for (size_t row = 0; row < uses_.size(); ++row) {
    for (size_t group = 0; group < uses_[row].size(); ++group) {
      if (const uint64_t cases = uses_[row][group]; cases != 0) {
        coverage.ops[std::string(ir::kOpTable[row].name)][std::string(oracle::kTypeGroups[group])] =
            cases;
      }
    }
  }
  return coverage;
}

} // namespace lockstep::fuzz
