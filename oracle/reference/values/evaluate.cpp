#include "oracle/reference/values/evaluate.h"

#include "oracle/reference/values/computation.h"
#include "oracle/reference/values/fast_path.h"

namespace lockstep::oracle {

std::expected<KnownResults, std::string_view> evaluate(Op op, const Details &details,
                                                       ir::ResultTypes types,
                                                       std::span<const Known *const> operands) {
  Computation computation{.op = operationOf(op),
                          .predicate = details.predicate,
                          .flags = details.flags,
                          .immediate = details.immediate,
                          .result = types.first};
  OperandLanes lanes{};
  for (size_t index = 0; index < operands.size(); ++index) {
    computation.operands[index] = operands[index]->type;
    lanes[index] = operands[index]->lanes.data();
  }
  std::expected<KnownResults, std::string_view> results;
  results->first.type = types.first;
  const Lane &a = operands.front()->lanes.front();
  const Lane &b = operands.back()->lanes.front();
  if (computation.result.isScalar() && operands.size() <= 2 && fitsWord<uint64_t>(computation) &&
      a.isExact() && b.isExact()) {
    if (const auto bits = computeWord(computation, static_cast<uint64_t>(a.bits),
                                      static_cast<uint64_t>(b.bits))) {
      results->first.lanes.push_back({.bits = *bits});
      return results;
    }
  }
  results->first.lanes.resize(types.first.lanes());
  Lane *second = nullptr;
  if (!types.second.isVoid()) {
    results->second.type = types.second;
    results->second.lanes.resize(types.second.lanes());
    second = results->second.lanes.data();
  }
  if (const auto done = compute(computation, lanes, results->first.lanes.data(), second); !done) {
    results = std::unexpected(done.error());
  }
  return results;
}

} // namespace lockstep::oracle
