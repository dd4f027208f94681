#pragma once

#include "backend/ir/body.h"

#include <functional>
#include <vector>

namespace lockstep::generators {

/// What changes on the way. Each may be left out.
struct CopyRules {
  /// The target's value for a leaf, or no value to copy it.
  std::function<Value(Value leaf)> leaf;
  std::function<Type(Type type)> type;
  std::function<SignatureId(SignatureId signature)> signature;
};

/// Copies instructions from one body to another, without their names.
class BodyCopy {
public:
  BodyCopy(const ir::Body &source, ir::Body &target, CopyRules rules = {});

  /// Appends all the source's blocks to the target.
  void copyBlocks();
  /// Appends one instruction, whose operands are leaves, bound or already copied.
  Value copyInstruction(Value instruction, Block block);
  /// Makes `replacement` stand for `original`.
  void bind(Value original, Value replacement) { values_[original.index] = replacement; }

  /// A value that was not copied becomes zero, as does the address of such a block.
  Value valueFor(Value original);
  Block blockFor(Block original) const { return blocks_[original.index]; }

private:
  Type typeFor(Type type) const { return rules_.type ? rules_.type(type) : type; }
  Value copyLeaf(Value leaf);
  Value createUnconnected(Value instruction, Block block);
  void connect(Value instruction);

  const ir::Body &source_;
  ir::Body &target_;
  CopyRules rules_;
  std::vector<Value> values_;
  std::vector<Block> blocks_;
};

} // namespace lockstep::generators
