#include "fuzz/campaign/refusal_watch.h"

#include "backend/ir/try.h"

#include <fmt/format.h>

namespace lockstep::fuzz {

bool isRebuildOf(const std::string &engine, const std::string &base) {
  return isSameEngine(stockEngineOf(engine).value_or(engine), stockEngineOf(base).value_or(base));
}

std::unexpected<Error> refusesNow(std::string_view engine, std::string_view reason) {
  return fail(
      fmt::format("engine '{}' now refuses a case that it took before: {}", engine, reason));
}

oracle::Probe RefusalWatch::retry(const Recipe &recipe, const std::string &engine,
                                  oracle::Prober &prober) const {
  const Result<oracle::SourcedCase> made = source_->make(recipe.position, recipe.steering);
  if (!made) {
    return {.status = oracle::Probe::Status::Rejected};
  }
  return prober.probe(made->subject, engine, {});
}

Result<void> RefusalWatch::reviewEngine(size_t index, std::span<const oracle::CheckedCase> cases,
                                        const std::string &steering, oracle::Prober &prober) {
  const std::string &engine = options_->engines[index];
  const std::optional<std::string> &base = options_->base;
  bool hasRefused = false;
  std::optional<uint64_t> lastTaken;
  for (const oracle::CheckedCase &checked : cases) {
    // A scout takes much that its engine does not.
    if (index >= checked.verdict.engines.size() || checked.isOnlyScouted) {
      continue;
    }
    const oracle::EngineVerdict &verdict = checked.verdict.engines[index];
    hasRefused |= verdict.unsupported.has_value();
    if (!verdict.unsupported && verdict.disagreements.empty()) {
      lastTaken = checked.position;
    } else if (verdict.unsupported && base && isRebuildOf(engine, *base) &&
               retry({checked.position, steering}, *base, prober).status ==
                   oracle::Probe::Status::Passed) {
      return fail(fmt::format("engine '{}' refuses {}, which its base takes: {}", engine,
                              source_->nameOf(checked.position), *verdict.unsupported));
    }
  }
  std::unique_lock lock(mutex_);
  if (lastTaken) {
    taken_[index] = {*lastTaken, steering};
  }
  if (!hasRefused || !taken_.contains(index)) {
    return {};
  }
  const Recipe recipe = taken_.at(index);
  lock.unlock();
  if (const oracle::Probe again = retry(recipe, engine, prober);
      again.status == oracle::Probe::Status::Unsupported) {
    return refusesNow(engine, again.reason);
  }
  return {};
}

Result<void> RefusalWatch::review(std::span<const oracle::CheckedCase> cases,
                                  const std::string &steering, oracle::Prober &prober) {
  for (size_t index = 0; index < options_->engines.size(); ++index) {
    LOCKSTEP_TRY(reviewEngine(index, cases, steering, prober));
  }
  return {};
}

} // namespace lockstep::fuzz
