#include "oracle/worker/census.h"

#include "backend/ir/body.h"
#include "oracle/case/case.h"

#include <algorithm>
#include <bitset>

namespace lockstep::oracle {
namespace {

/// In the order of `kTypeGroups`. An invalid type holds the place of the odd widths.
constexpr Type kOddWidths = Type::integer(0);
constexpr std::array kGroupTypes = {kI1,
                                    kI8,
                                    kI16,
                                    kI32,
                                    kI64,
                                    kI128,
                                    kOddWidths,
                                    kF16,
                                    kF32,
                                    kF64,
                                    kPtr,
                                    Type::vector(kI32, 2),
                                    Type::vector(kF32, 2),
                                    kVoid};
static_assert(kGroupTypes.size() == kTypeGroups.size());

uint8_t groupOf(Type type) {
  if (type.isVector()) {
    type = Type::vector(type.isFloat() ? kF32 : kI32, 2);
  }
  const bool isCommon = std::ranges::count(kGroupTypes, type) != 0;
  const auto *place = std::ranges::find(kGroupTypes, isCommon ? type : kOddWidths);
  return static_cast<uint8_t>(place - kGroupTypes.begin());
}

/// A pointer counts only when there is nothing else, so that a load stands under what it loads.
Type widestTypeOf(const ir::Body &body, Value instruction) {
  const auto rank = [](Type type) { return type.isPointer() ? 1 : 2 * type.totalBits(); };
  Type widest = body.type(instruction);
  for (const Value operand : body.operands(instruction)) {
    widest = std::ranges::max(widest, body.type(operand), {}, rank);
  }
  return widest;
}

} // namespace

Census takeCensus(const Case &subject) {
  Census census;
  // It counts our own ops, of which an outline has none.
  if (subject.llvm) {
    return census;
  }
  std::array<std::bitset<kTypeGroups.size()>, ir::kOpTable.size()> seen;
  for (const FunctionId function : ir::functionsOf(subject.module)) {
    if (!subject.module.isDefined(function)) {
      continue;
    }
    const ir::Body &body = subject.module.body(function);
    for (const Block block : body.layout()) {
      for (const Value instruction : body.instructions(block)) {
        const OpUse use{body.op(instruction), groupOf(widestTypeOf(body, instruction))};
        if (auto &groups = seen[static_cast<size_t>(use.op)]; !groups[use.typeGroup]) {
          groups.set(use.typeGroup);
          census.uses.push_back(use);
        }
      }
    }
  }
  return census;
}

} // namespace lockstep::oracle
