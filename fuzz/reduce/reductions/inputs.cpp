#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"
#include "fuzz/reduce/simpler_numbers.h"

#include <utility>

namespace lockstep::fuzz {
namespace {

/// Calls are cheap, so one probe tries every simpler value, the simplest first.
bool shrinkInput(Search &search, size_t position) {
  const oracle::Call call = search.best().calls.front();
  oracle::Case batch = search.best();
  batch.calls.clear();
  for (oracle::Datum &simpler : manySimplerThan(call.arguments[position])) {
    batch.calls.push_back(call);
    batch.calls.back().arguments[position] = std::move(simpler);
  }
  const std::optional<oracle::Disagreement> failure =
      batch.calls.empty() ? std::nullopt : search.test(batch);
  if (!failure) {
    return false;
  }
  batch.calls = {batch.calls[failure->call.value_or(0)]};
  return search.attempt(std::move(batch));
}

} // namespace

void shrinkInputs(Search &search) {
  if (search.best().calls.size() != 1) {
    return;
  }
  for (size_t position = 0; position < search.best().calls.front().arguments.size(); ++position) {
    while (shrinkInput(search, position)) {
    }
  }
}

} // namespace lockstep::fuzz
