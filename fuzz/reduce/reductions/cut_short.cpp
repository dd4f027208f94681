#include "backend/ir/bits.h"
#include "backend/ir/cfg.h"
#include "backend/ir/dominators.h"
#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"
#include "generators/edit/control_flow.h"

#include <array>
#include <string>
#include <utility>
#include <vector>

namespace lockstep::fuzz {
namespace {

/// Where the called function could return instead, in the order in which the run got there.
std::vector<Site> cutPoints(Search &search) {
  const FunctionId function = search.tellingCalls().front().function;
  const ir::Body &body = search.module().body(function);
  std::vector<Site> points;
  for (const Site site : search.trace().order()) {
    if (site.function == function && body.op(site.value) != Op::Phi) {
      points.push_back(site);
    }
  }
  return points;
}

/// Stores values in a new global, where a wrong one shows.
void exportBefore(Module &module, Site position, std::span<const Value> values) {
  constexpr uint16_t kAlignment = 64;
  Global global{.name = "live", .alignment = kAlignment};
  while (module.findGlobal(global.name) || module.findFunction(global.name)) {
    global.name += '_';
  }
  ir::Body &body = module.body(position.function);
  const Value base = body.leaf(Op::GlobalAddress, kPtr, module.globalCount());
  const auto insert = [&](Op op, Type type, std::array<Value, 2> operands, const Details &details) {
    const Value instruction = body.create(op, {type}, operands, details);
    body.insertBefore(position.value, instruction);
    return instruction;
  };
  for (const Value value : values) {
    const uint16_t size = ir::naturalAlignment(body.type(value));
    const uint64_t offset = ir::alignUp(global.bytes.size(), size);
    global.bytes.resize(offset + size);
    const Value pointer =
        insert(Op::PtrAdd, kPtr, {base, body.constant(kI64, offset)}, {.immediate = 1});
    insert(Op::Store, kVoid, {value, pointer}, {.alignment = size});
  }
  module.addGlobal(std::move(global));
}

void cutBefore(Module &module, Site point) {
  ir::Body &body = module.body(point.function);
  const std::vector<uint32_t> usesBefore = generators::countUses(body);
  const Block block = body.blockOf(point.value);
  body.splitBefore(point.value);
  const Value ret = body.create(Op::Ret, {}, generators::zeroResults(module, point.function));
  body.append(block, ret);
  ir::removeUnreachableBlocks(body);

  const std::vector<uint32_t> usesAfter = generators::countUses(body);
  const ir::Dominators dominators(body, ir::Cfg(body));
  std::vector<Value> needed;
  for (const Value instruction : generators::instructionsOf(body)) {
    for (const Value result : generators::resultsOf(body, instruction)) {
      if (usesAfter[result.index] < usesBefore[result.index] && !body.type(result).isPointer() &&
          dominators.dominates(body.blockOf(instruction), block)) {
        needed.push_back(result);
      }
    }
  }
  if (!needed.empty()) {
    exportBefore(module, {point.function, ret}, needed);
  }
}

} // namespace

// A value that has gone wrong stays wrong, so this can bisect where `returnEarly` must guess.
void cutRunShort(Search &search) {
  constexpr size_t kFewestToCut = 4;
  std::vector<Site> points = cutPoints(search);
  for (size_t cut = points.size() / 2; cut >= kFewestToCut && !search.exhausted();) {
    const Site point = points[points.size() - cut];
    if (search.attemptEdit([&](oracle::Case &candidate) { cutBefore(candidate.module, point); })) {
      points = cutPoints(search);
      cut = points.size();
    }
    cut /= 2;
  }
}

} // namespace lockstep::fuzz
