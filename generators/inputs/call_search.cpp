#include "generators/inputs/call_search.h"

#include "oracle/case/llvm_case.h"

#include <unordered_set>

namespace lockstep::generators {
namespace {

using oracle::Rejection;

constexpr uint32_t kAttemptsForCall = 4;
/// Floats have this many boundary values, and integers fewer.
constexpr uint32_t kBoundaryRanks = 32;
/// An access further out than this comes from a wild index, which no buffer would hold.
constexpr int64_t kFarthestGrowth = 1 << 18;

uint8_t kindOf(std::span<const oracle::Lane> lanes) {
  if (lanes.empty() || lanes.front().poison) {
    return 1;
  }
  return lanes.front().bits == 0 ? 2 : 4;
}

/// What cannot be run at all says most, and what one unlucky input did says least.
int rankOf(const Rejection &rejection) {
  if (rejection.kind == Rejection::Kind::Undefined) {
    return 0;
  }
  return rejection.kind == Rejection::Kind::LimitExceeded ? 1 : 2;
}

} // namespace

CallSearch::CallSearch(const oracle::Case &subject, FunctionId function,
                       oracle::Reference &reference, RowDrawer &drawer, Random &random)
    : subject_(subject), id_(function),
      function_(oracle::functionAt(subject.llvm->module(), function)), reference_(reference),
      drawer_(drawer), random_(random), solver_(drawer.slots()) {}

FoundCalls CallSearch::tryAll(uint64_t count, uint64_t mostSteps) && {
  while (runs_ < count && stepsSpent_ < mostSteps) {
    run(drawer_.numbered(runs_), false);
  }
  found_.isExhaustive = runs_ == count && !leftSomeOpen_;
  return finish();
}

FoundCalls CallSearch::trySome(uint32_t wanted, uint64_t mostSteps) && {
  std::unordered_set<uint64_t> tried;
  for (uint32_t attempt = 0; attempt < wanted * kAttemptsForCall && found_.calls.size() < wanted &&
                             stepsSpent_ < mostSteps;
       ++attempt) {
    Row row = nextRow(attempt, wanted);
    drawer_.fit(row);
    if (tried.insert(digestOf(row)).second) {
      run(row, true);
    }
  }
  return finish();
}

Row CallSearch::nextRow(uint32_t attempt, uint32_t wanted) {
  // Large numbers make long loops and far indices, which cost much and give nothing.
  if (attempt == 0 || std::exchange(wentTooFar_, false)) {
    return drawer_.draw(Style::Counts);
  }
  if (attempt <= std::min(wanted / 4, kBoundaryRanks)) {
    return drawer_.atBoundary(attempt - 1);
  }
  if (starts_.empty() || random_.oneIn(2)) {
    return drawer_.draw(drawStyle(random_));
  }
  // The later of two, as it has passed more tests.
  const uint32_t one = random_.below(starts_.size());
  const Start &start = starts_[std::max(one, random_.below(starts_.size()))];
  Row row = start.row;
  if (random_.oneIn(4) || !solver_.aim(random_, start.trace, start.wasCutShort, row)) {
    drawer_.vary(row);
  }
  return row;
}

void CallSearch::see(const llvm::Value &value, std::span<const oracle::Lane> lanes,
                     LlvmTrace *trace) {
  Sightings &seen = sightings_[&value];
  wasNew_ = wasNew_ || (seen.results & kindOf(lanes)) == 0;
  seen.results |= kindOf(lanes);
  // A value's first run is the one that lies nearest to the arguments.
  if (std::exchange(seen.run, runs_) == runs_) {
    return;
  }
  reached_.push_back(&value);
  const auto *instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  if (trace != nullptr && (instruction == nullptr || instruction->getFunction() == &function_)) {
    llvm::append_range((*trace)[&value], llvm::map_range(lanes, std::mem_fn(&oracle::Lane::bits)));
  }
}

void CallSearch::run(const Row &row, bool isTraced) {
  ++runs_;
  reached_.clear();
  wasNew_ = false;
  LlvmTrace trace;
  oracle::Call call = callOf(row, subject_.module, id_);
  auto outcome = reference_.run(call, [&](const oracle::Observed &seen) {
    see(seen.value, seen.lanes, isTraced ? &trace : nullptr);
  });
  stepsSpent_ += reference_.steps();
  const bool isDefined = outcome.has_value();
  if (isDefined) {
    for (const llvm::Value *value : reached_) {
      wasNew_ |= !std::exchange(sightings_[value].inDefinedCall, true);
    }
    found_.steps += reference_.steps();
    found_.calls.push_back(std::move(call));
    found_.expectations.push_back(*std::move(outcome));
  } else {
    noteRejection(std::move(outcome).error());
  }
  if (wasNew_ && isTraced) {
    starts_.push_back({row, std::move(trace), !isDefined});
  }
}

void CallSearch::noteRejection(Rejection rejection) {
  const bool isCramped = rejection.outside && std::abs(rejection.outside->offset) < kFarthestGrowth;
  const bool isSlow = rejection.kind == Rejection::Kind::LimitExceeded && !rejection.endless;
  for (const llvm::Value *value : reached_) {
    sightings_[value].inCrampedCall |= isCramped;
    sightings_[value].inSlowCall |= isSlow;
  }
  wentTooFar_ = rejection.outside || rejection.kind == Rejection::Kind::LimitExceeded;
  leftSomeOpen_ |= rejection.kind != Rejection::Kind::Undefined;
  if (!found_.rejection || rankOf(rejection) > rankOf(*found_.rejection)) {
    found_.rejection = std::move(rejection);
  }
}

FoundCalls CallSearch::finish() {
  for (const Sightings &seen : llvm::make_second_range(sightings_)) {
    found_.reached += seen.inDefinedCall ? 1 : 0;
    found_.needsMemory |= seen.inCrampedCall && !seen.inDefinedCall;
    found_.needsSteps |= seen.inSlowCall && !seen.inDefinedCall;
  }
  return std::move(found_);
}

} // namespace lockstep::generators
