#pragma once

#include "backend/ir/body.h"

#include <lockstep/module.h>

#include <functional>

// A format with only a machine's types is written from what the backend's legaliser leaves, which
// backend/codegen/legalize/legalize.h lists.
namespace lockstep::oracle {

using InstructionTest = std::function<bool(const ir::Body &body, Value instruction)>;

struct Repertoire {
  /// Asked about an instruction of legal types that is not in that list.
  InstructionTest has;
  /// Asked about a scalar instruction that `expandOps` knows.
  InstructionTest lacks;
};

/// The parts of wide arguments follow one another, and a `va_list` that is lowered is one pointer
/// to words. Helpers that the result calls are declared under the legaliser's names.
void lowerTo(Module &module, const Repertoire &repertoire);

/// The block that an `indirectbr` goes to is named by this number.
constexpr uint64_t numberOfBlock(Block block) { return uint64_t{block.index} + 1; }

/// One way out of a `switch` or an `indirectbr`.
struct Choice {
  uint64_t value = 0;
  Block target;
};

/// All but the default, which is the first target of either.
std::vector<Choice> choicesOf(const ir::Body &body, Value terminator);

} // namespace lockstep::oracle
