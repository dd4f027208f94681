#pragma once

#include "backend/ir/body.h"

#include <lockstep/module.h>

#include <compare>
#include <cstdint>
#include <vector>

// Lists that stay valid while a module is edited.
namespace lockstep::generators {

/// A value of a module.
struct Site {
  FunctionId function;
  Value value;

  auto operator<=>(const Site &) const = default;
};

/// As laid out.
std::vector<Value> instructionsOf(const ir::Body &body);
std::vector<Site> instructionsOf(const Module &module);

/// None, one or two.
std::vector<Value> resultsOf(const ir::Body &body, Value instruction);

/// How often each value is an operand, by its index.
std::vector<uint32_t> countUses(const ir::Body &body);

/// The function that an instruction calls by name, or no id.
FunctionId directCallee(const ir::Body &body, Value instruction);

/// Whether the op itself demands a constant there: a shuffle's mask, or a switch's case.
bool mustBeConstant(const ir::Body &body, Value instruction, size_t operand);

} // namespace lockstep::generators
