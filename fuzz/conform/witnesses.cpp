#include "fuzz/conform/witnesses.h"

#include "fuzz/reduce/crash_message.h"
#include "fuzz/reduce/traits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>
#include <string>

namespace lockstep::fuzz {
namespace {

/// The types on which so many ops fail that the type itself must be at fault.
std::set<std::string> brokenTypes(const Scorecard &scorecard, const EngineScores &engine) {
  constexpr size_t kFewestOps = 16;
  std::map<std::string, std::set<Op>> tried;
  std::map<std::string, std::set<Op>> failing;
  for (size_t index = 0; index < scorecard.cells.size(); ++index) {
    const generators::Cell &cell = scorecard.cells[index];
    tried[toString(cell.type)].insert(cell.op);
    if (engine.scores[index].mark == Mark::Fail) {
      failing[toString(cell.type)].insert(cell.op);
    }
  }
  std::set<std::string> broken;
  for (const auto &[type, ops] : failing) {
    if (ops.size() >= kFewestOps && 2 * ops.size() > tried[type].size()) {
      broken.insert(type);
    }
  }
  return broken;
}

/// Like a finding's key, less what reduction is likely to erase.
std::string likelyCause(const generators::Cell &cell, const Score &score, bool typeIsBroken) {
  const std::string_view kind = oracle::nameOf(score.disagreement.kind);
  if (const std::string message = crashMessage(score.disagreement); !message.empty()) {
    return message + crashPlace(score.disagreement);
  }
  if (typeIsBroken) {
    return fmt::format("{} {}", kind, toString(cell.type));
  }
  std::set<std::string> traits;
  for (Trait trait : traitsOf(cell.make().module)) {
    if (trait.minBits != trait.maxBits) {
      trait.minBits = trait.maxBits = static_cast<uint8_t>(commonWidthFor(cell.type.bits()));
    }
    trait.hasFlags = false;
    traits.insert(toString(trait));
  }
  return fmt::format("{} {}", kind, fmt::join(traits, ", "));
}

} // namespace

std::vector<std::vector<FailingCell>> groupByLikelyCause(const Scorecard &scorecard) {
  std::vector<std::vector<FailingCell>> groups;
  for (size_t engine = 0; engine < scorecard.engines.size(); ++engine) {
    const std::set<std::string> broken = brokenTypes(scorecard, scorecard.engines[engine]);
    std::map<std::string, uint64_t> causes;
    for (size_t index = 0; index < scorecard.cells.size(); ++index) {
      const generators::Cell &cell = scorecard.cells[index];
      const Score &score = scorecard.engines[engine].scores[index];
      if (score.mark != Mark::Fail || score.needsBatch) {
        continue;
      }
      const auto [cause, isNew] = causes.emplace(
          likelyCause(cell, score, broken.contains(toString(cell.type))), groups.size());
      (isNew ? groups.emplace_back() : groups[cause->second]).push_back({engine, index});
    }
  }
  return groups;
}

std::string WitnessSource::nameOf(uint64_t position) const {
  return fmt::format("the cell '{}'", sweep_->cells()[witnesses_[position].cell].name());
}

Result<oracle::SourcedCase> WitnessSource::make(uint64_t position, std::string_view) const {
  const auto [engine, cell] = witnesses_[position];
  const oracle::Disagreement &disagreement = scorecard_->engines[engine].scores[cell].disagreement;
  oracle::SourcedCase made{sweep_->build({cell, 1}).subject};
  made.subject.calls = {made.subject.calls.at(disagreement.call.value_or(0))};
  made.answers = oracle::answerDefinedCalls(made.subject);
  return made;
}

} // namespace lockstep::fuzz
