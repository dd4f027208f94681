#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"
#include "fuzz/reduce/simpler_numbers.h"
#include "generators/edit/parameters.h"

#include <algorithm>
#include <array>
#include <vector>

namespace lockstep::fuzz {
namespace {

struct Use {
  Site instruction;
  size_t position = 0;
};

std::vector<Use> constantUses(const Module &module) {
  std::vector<Use> uses;
  for (const Site site : generators::instructionsOf(module)) {
    const ir::Body &body = module.body(site.function);
    const auto operands = body.operands(site.value);
    for (size_t position = 0; position < operands.size(); ++position) {
      const Op op = body.op(operands[position]);
      if ((op == Op::Constant || isUnspecified(op)) && !body.type(operands[position]).isPointer() &&
          !generators::mustBeConstant(body, site.value, position)) {
        uses.push_back({site, position});
      }
    }
  }
  return uses;
}

oracle::Datum constantAt(const Module &module, const Use &use) {
  const ir::Body &body = module.body(use.instruction.function);
  const Value constant = body.operand(use.instruction.value, use.position);
  if (!body.isConstant(constant)) {
    return {body.type(constant), std::vector<Bits>(body.type(constant).lanes())};
  }
  return {body.type(constant), {body.lanes(constant).begin(), body.lanes(constant).end()}};
}

/// Returns whether the constant changed.
bool shrinkConstant(Search &search, const Use &use) {
  for (const oracle::Datum &simpler : fewSimplerThan(constantAt(search.module(), use))) {
    const bool shrunk = search.attemptEdit([&](oracle::Case &candidate) {
      ir::Body &body = candidate.module.body(use.instruction.function);
      body.setOperand(use.instruction.value, use.position,
                      body.constant(simpler.type, simpler.lanes));
    });
    if (shrunk) {
      return true;
    }
  }
  return false;
}

} // namespace

void makeConstantsArguments(Search &search) {
  // An offset or a returned number reads better as it is, and tells no two bugs apart.
  const auto list = [&] {
    const std::vector<bool> changeable = generators::findChangeableFunctions(search.module());
    std::vector<Use> uses = constantUses(search.module());
    std::erase_if(uses, [&](const Use &use) {
      const auto [function, instruction] = use.instruction;
      const Op op = search.module().body(function).op(instruction);
      return !changeable[function.index] || op == Op::PtrAdd || op == Op::Ret;
    });
    return uses;
  };
  inChunks(search, list, [&](oracle::Case &candidate, std::span<const Use> chunk) {
    for (const Use &use : chunk) {
      const auto [function, instruction] = use.instruction;
      const std::vector<Value> argument = generators::addParameters(
          candidate, function, std::array{constantAt(search.module(), use)});
      candidate.module.body(function).setOperand(instruction, use.position, argument.front());
    }
  });
}

void shrinkConstants(Search &search) {
  // Only so many numbers are worth a reader's attention.
  constexpr size_t kMostConstants = 24;
  std::vector<Use> uses = constantUses(search.module());
  for (size_t next = 0; next < std::min(uses.size(), kMostConstants);) {
    if (shrinkConstant(search, uses[next])) {
      uses = constantUses(search.module());
    } else {
      ++next;
    }
  }
}

} // namespace lockstep::fuzz
