#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"

#include <map>
#include <vector>

namespace lockstep::fuzz {
namespace {

/// Few instructions have more operands of their own type, and a phi's first few are enough.
constexpr size_t kChoices = 3;

/// What the nearest earlier store in the block wrote through the same pointer.
Value storedValue(const ir::Body &body, Value load) {
  for (Value earlier = body.previous(load); earlier; earlier = body.previous(earlier)) {
    if (body.op(earlier) == Op::Store && body.operand(earlier, 1) == body.operand(load, 0)) {
      return body.operand(earlier, 0);
    }
  }
  return {};
}

/// The value that could take an instruction's place, or none.
Value substituteFor(const ir::Body &body, Value instruction, size_t choice) {
  if (body.second(instruction) || body.type(instruction).isVoid()) {
    return {};
  }
  if (body.op(instruction) == Op::Load) {
    const Value stored = choice == 0 ? storedValue(body, instruction) : Value{};
    return stored && body.type(stored) == body.type(instruction) ? stored : Value{};
  }
  for (const Value operand : body.operands(instruction)) {
    // `replaceByConstants` has a better guess than a constant operand.
    const bool fits = body.type(operand) == body.type(instruction) && !body.isConstant(operand);
    if (fits && operand != instruction && choice-- == 0) {
      return operand;
    }
  }
  return {};
}

void substitute(oracle::Case &candidate, std::span<const Site> chunk, size_t choice) {
  std::map<FunctionId, std::vector<Value>> replacements;
  for (const auto [function, instruction] : chunk) {
    ir::Body &body = candidate.module.body(function);
    std::vector<Value> &table = replacements[function];
    table.resize(body.valueCount());
    Value value = substituteFor(body, instruction, choice);
    while (value && table[value.index]) {
      value = table[value.index];
    }
    // Phis can lead round in a circle.
    if (value && value != instruction) {
      table[instruction.index] = value;
      body.remove(instruction);
    }
  }
  for (const auto &[function, table] : replacements) {
    candidate.module.body(function).replaceUses(table);
  }
}

} // namespace

void replaceByOperands(Search &search) {
  for (size_t choice = 0; choice < kChoices; ++choice) {
    const auto list = [&] {
      return sitesWhere(search.module(), [&](const ir::Body &body, Site site) {
        return static_cast<bool>(substituteFor(body, site.value, choice));
      });
    };
    inChunks(search, list, [&](oracle::Case &candidate, std::span<const Site> chunk) {
      substitute(candidate, chunk, choice);
    });
  }
}

} // namespace lockstep::fuzz
