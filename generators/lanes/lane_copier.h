#pragma once

#include "generators/kernel/kernel.h"

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <vector>

namespace lockstep::generators {

/// Writes a formula for the first lane that asks, and nearly the same for each of the others.
class LaneCopier {
public:
  LaneCopier(Kernel &kernel, Type type, unsigned width);

  Value write(unsigned lane, std::span<const Value> inputs);

private:
  void writeModel(std::span<const Value> inputs);
  bool study(Value value);
  void pin(Value value);

  Value copy(Value value);
  Value neutralFor(Op op, Value like);
  Value copyConstant(const Instruction &user, size_t position);
  Value deviate(Instruction instruction);

  Kernel &kernel_;
  FunctionWriter &writer_;
  const ir::Body &body_;
  Random &random_;
  Type type_;
  /// A bit for each lane that differs from the model, and the seed from which all of them do.
  uint32_t oddLanes_;
  uint64_t oddSeed_;
  bool constantsVary_;

  std::vector<Value> modelInputs_;
  Value model_;
  /// For each value behind the model, whether it depends on the inputs.
  std::map<Value, bool> isOwn_;
  /// Those that keep a shift or a division defined, and so must be copied as they are.
  std::set<Value> pinned_;

  // Of the lane being written.
  std::map<Value, Value> copies_;
  Value deviant_;
};

} // namespace lockstep::generators
