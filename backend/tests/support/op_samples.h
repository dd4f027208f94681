#pragma once

#include <lockstep/module.h>

#include <span>
#include <vector>

// Functions of one computation each, for sweeps over the op table.
namespace lockstep::samples {

struct OpSample {
  Op op{};
  Details details;
  std::vector<Type> operands;
  /// Only where the op states it.
  Type result;
};

/// Widths on both sides of each boundary, and a vector of each kind that is legalised differently.
std::span<const Type> awkwardTypes();

/// Every computation on `type`: with each predicate, and cast to each awkward type that it can be.
std::vector<OpSample> opSamples(Type type);

/// Adds a function that returns the results. An operand for which `constants` has lanes is that
/// constant; the others are parameters. A shuffle's mask must be given.
FunctionId addOpFunction(Module &module, const OpSample &sample,
                         std::span<const std::vector<Bits>> constants);

} // namespace lockstep::samples
