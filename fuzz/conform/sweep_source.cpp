#include "fuzz/conform/sweep_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

namespace lockstep::fuzz {
namespace {

/// Enough to hide a compiler's cost for each module, and few enough to split cheaply.
constexpr size_t kCellsPerBatch = 48;

} // namespace

SweepSource::SweepSource(std::span<const Op> ops, std::span<const Type> types,
                         std::span<const generators::builtins::Builtin *const> builtins) {
  // By type first, since an engine that lacks one then loses whole batches and not part of each.
  for (const Type type : types) {
    for (const Op op : ops) {
      std::ranges::move(generators::cellsFor(op, type), std::back_inserter(cells_));
    }
    for (const generators::builtins::Builtin *builtin : builtins) {
      std::ranges::move(generators::cellsFor(*builtin, type), std::back_inserter(cells_));
    }
  }
  for (size_t index = 0; index < cells_.size(); ++index) {
    if (index == 0 || batches_.back().count == kCellsPerBatch || cells_[index].isLarge ||
        cells_[index - 1].isLarge || cells_[index].type != cells_[index - 1].type) {
      batches_.push_back({index, 0});
    }
    ++batches_.back().count;
  }
}

CellRange SweepSource::batchOf(size_t cell) const {
  return *std::prev(std::ranges::upper_bound(batches_, cell, {}, &CellRange::first));
}

generators::Batch SweepSource::build(CellRange range, oracle::Answers *answers) const {
  generators::Batch batch = generators::combine(cells().subspan(range.first, range.count));
  oracle::Answers found = oracle::answerDefinedCalls(batch.subject);
  if (answers != nullptr) {
    *answers = std::move(found);
  }
  return batch;
}

std::string SweepSource::nameOf(uint64_t position) const {
  const auto [first, count] = batch(position);
  return fmt::format("the {} cells from '{}' on", count, cells_[first].name());
}

Result<oracle::SourcedCase> SweepSource::make(uint64_t position, std::string_view) const {
  oracle::SourcedCase made;
  generators::Batch built = build(batch(position), &made.answers);
  made.subject = std::move(built.subject);
  std::vector<bool> called(made.subject.module.functionCount());
  for (const oracle::Call &call : made.subject.calls) {
    called[call.function.index] = true;
  }
  for (const FunctionId function : built.functions) {
    made.note += called[function.index] ? '+' : kUndefined;
  }
  return made;
}

} // namespace lockstep::fuzz
