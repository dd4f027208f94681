#pragma once

#include "generators/values/random.h"
#include "generators/writer/case_writer.h"

#include <lockstep/op.h>
#include <lockstep/type.h>

#include <cstdint>
#include <vector>

namespace lockstep::generators {

/// What a generator's expressions are about: a weight for each family of ops.
struct Theme {
  uint32_t integers = 1;
  uint32_t overflow = 0;
  uint32_t floats = 0;
  uint32_t vectors = 0;
};

/// The habits of one function. Each function has a few ops, types and features and uses them a lot,
/// as an even mix of everything seldom repeats anything often enough to meet a bug.
struct Swarm {
  Theme theme;
  Dialect dialect;
  /// Both with repeats, as weights.
  std::vector<Op> ops;
  std::vector<Type> types;

  /// Chances in percent: that an operand is a constant; that what would be an argument is one too;
  /// that it is truncated from a wider one; that it comes from memory; that an op carries flags.
  uint32_t constantOperands = 0;
  uint32_t constantLeaves = 0;
  uint32_t dirtyLeaves = 0;
  uint32_t loadedLeaves = 0;
  uint32_t flags = 0;
  /// That a narrow parameter or result is `signext` or `zeroext`.
  uint32_t extensions = 0;
  /// That a value is exported though it has a use. An extra use switches many folds off.
  uint32_t extraExports = 0;
  /// That a step computes something that may be poison, and then leaves it aside.
  uint32_t speculation = 0;

  /// That both operands of an op are the same, and that a step repeats an instruction.
  uint32_t reuse = 0;
  unsigned maxArguments = 0;
  /// Fewer than all lets in instructions that are defined for only a few inputs.
  unsigned anchorsKept = 0;
};

Swarm drawSwarm(Random &random, const Dialect &dialect, const Theme &theme);
/// Leaves only the ops that machines have for vectors, as a vectoriser gives up at the others.
void keepToPlainOps(Swarm &swarm);
/// Makes many or all leaves constants, so that chains of instructions fold.
void foldConstants(Random &random, Swarm &swarm);

Type drawInteger(Random &random, const Dialect &dialect);
Type drawFloat(Random &random, const Dialect &dialect);
/// Mostly one that fills a register.
Type drawVector(Random &random, const Dialect &dialect, Type element);

} // namespace lockstep::generators
