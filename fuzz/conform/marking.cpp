#include "fuzz/conform/marking.h"

#include "generators/edit/compact.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

namespace lockstep::fuzz {
namespace {

using oracle::Disagreement;
using oracle::Probe;

/// Positions within a batch.
using Cells = std::vector<size_t>;

/// Finds out which cells of one batch are to blame for what one engine made of it.
class Splitter {
public:
  Splitter(const generators::Batch &batch, const std::string &engine, oracle::Prober &prober,
           std::span<Score> scores)
      : batch_(batch), engine_(engine), prober_(prober), scores_(scores) {}

  void mark(const Cells &cells, oracle::EngineVerdict &verdict) {
    const auto isWrongCode = [](const Disagreement &disagreement) {
      return disagreement.kind == oracle::FindingKind::WrongCode;
    };
    if (!verdict.unsupported && verdict.fellBack.empty() &&
        std::ranges::all_of(verdict.disagreements, isWrongCode)) {
      // Every call ran, so the cells that are not named have passed. The others are tried alone.
      set(cells, {Mark::Pass});
      for (const Disagreement &disagreement : verdict.disagreements) {
        probe({locate(cells, disagreement.call.value_or(0)).first});
      }
    } else if (cells.size() > 1) {
      split(cells);
    } else {
      probe(cells);
    }
    std::erase_if(verdict.disagreements,
                  [&](const Disagreement &each) { return !markIfUnexplained(cells, each); });
  }

private:
  void set(const Cells &cells, const Score &score) {
    for (const size_t cell : cells) {
      scores_[cell] = score;
    }
  }

  std::span<const oracle::Call> callsOf(size_t cell) const {
    return std::ranges::equal_range(batch_.subject.calls, batch_.functions[cell], {},
                                    &oracle::Call::function);
  }

  /// Which of these cells makes a call of the case that they form, and which of its own that is.
  std::pair<size_t, uint32_t> locate(const Cells &cells, uint32_t call) const {
    auto cell = cells.begin();
    for (; cell + 1 != cells.end() && call >= callsOf(*cell).size(); ++cell) {
      call -= callsOf(*cell).size();
    }
    return {*cell, call};
  }

  oracle::Case caseOf(const Cells &cells) const {
    oracle::Case part{batch_.subject.module};
    for (const size_t cell : cells) {
      part.calls.insert(part.calls.end(), callsOf(cell).begin(), callsOf(cell).end());
    }
    generators::compact(part, generators::usedSymbols(part));
    return part;
  }

  /// Cells of one op tend to share their fate, so the parts are many and small.
  void split(const Cells &cells) {
    constexpr size_t kParts = 8;
    const size_t size = (cells.size() + kParts - 1) / kParts;
    for (size_t first = 0; first < cells.size(); first += size) {
      const auto part = std::span(cells).subspan(first, std::min(size, cells.size() - first));
      probe({part.begin(), part.end()});
    }
  }

  void probe(const Cells &cells) {
    Probe result = prober_.probe(caseOf(cells), engine_, {});
    if (result.status == Probe::Status::Rejected) {
      set(cells, {Mark::NotRun});
    } else if (result.status == Probe::Status::Passed && result.fellBack.empty()) {
      set(cells, {Mark::Pass});
    } else if (cells.size() > 1) {
      split(cells);
    } else if (result.status == Probe::Status::Failed) {
      set(cells, {.mark = Mark::Fail, .disagreement = std::move(result.disagreement)});
    } else {
      set(cells, {Mark::Unsupported,
                  result.fellBack.empty() ? result.reason : "fell back to another code generator"});
    }
  }

  /// A failure that no cell shows on its own is a failure all the same.
  bool markIfUnexplained(const Cells &cells, Disagreement disagreement) {
    const auto explains = [&](size_t cell) { return scores_[cell].mark == Mark::Fail; };
    const size_t cell = locate(cells, disagreement.call.value_or(0)).first;
    if (disagreement.call ? explains(cell) : std::ranges::any_of(cells, explains)) {
      return false;
    }
    disagreement.call.reset();
    scores_[cell] = {Mark::Fail, {}, std::move(disagreement), true};
    return true;
  }

  const generators::Batch &batch_;
  const std::string &engine_;
  oracle::Prober &prober_;
  std::span<Score> scores_;
};

} // namespace

void markBatch(const SweepSource &source, oracle::CheckedCase &checked, oracle::Prober &prober,
               Scorecard &scorecard) {
  if (checked.error || checked.discarded) {
    return;
  }
  const CellRange range = source.batch(checked.position);
  Cells cells;
  for (size_t cell = 0; cell < range.count; ++cell) {
    if (checked.note.at(cell) != SweepSource::kUndefined) {
      cells.push_back(cell);
    }
  }
  // Each witness is run on every engine, so the reference is suspected again there.
  checked.verdict.reference.clear();
  std::optional<generators::Batch> batch;
  for (size_t index = 0; index < scorecard.engines.size(); ++index) {
    EngineScores &engine = scorecard.engines[index];
    const std::span scores = std::span(engine.scores).subspan(range.first, range.count);
    oracle::EngineVerdict &verdict = checked.verdict.engines[index];
    if (!verdict.unsupported && verdict.fellBack.empty() && verdict.disagreements.empty()) {
      std::ranges::for_each(cells, [&](size_t cell) { scores[cell].mark = Mark::Pass; });
      continue;
    }
    if (!batch) {
      batch = source.build(range);
    }
    Splitter(*batch, engine.spec, prober, scores).mark(cells, verdict);
  }
}

} // namespace lockstep::fuzz
