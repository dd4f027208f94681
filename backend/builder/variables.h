#pragma once

#include "backend/ir/body.h"
#include "backend/ir/cfg.h"

#include <lockstep/builder.h>

#include <cstdint>
#include <vector>

namespace lockstep::builder {

/// Mutable variables as SSA values, after Braun et al., "Simple and Efficient Construction of
/// Static Single Assignment Form".
///
/// Nothing is looked up across blocks until `resolve`: a read with no earlier write in its block
/// gets an empty phi. So the caller never has to say when a block's predecessors are complete, and
/// may go back and write to a variable in any block.
class Variables {
public:
  explicit Variables(ir::Body &body) : body_(body) {}

  Variable create(Type type);
  /// Void for an unknown variable.
  Type typeOf(Variable variable) const {
    return variable.index < types_.size() ? types_[variable.index] : kVoid;
  }
  /// Both act at what is, so far, the end of the block.
  Value get(Variable variable, Block block);
  /// For a caller that has finished all the blocks that dominate this one: it then needs a phi only
  /// where ways meet.
  Value get(Variable variable, Block block, const ir::Cfg &cfg);
  void set(Variable variable, Block block, Value value) { latest(variable, block) = value; }

  /// Fills the phis and removes those that merge one value. Every block must have ended.
  void resolve();
  void resolve(const ir::Cfg &cfg);

private:
  struct OpenPhi {
    Value phi;
    Variable variable;
  };

  struct Binding {
    Variable variable;
    Block block;
    Value value;
  };

  /// No value until the block reads or writes the variable. The next call may move it.
  Value &latest(Variable variable, Block block);
  Binding &placeOf(Variable variable, Block block);
  void removeTrivialPhis(const ir::Cfg &cfg);

  ir::Body &body_;
  std::vector<Type> types_;
  /// An open-addressed table, at most half full.
  std::vector<Binding> bindings_;
  size_t bindingCount_ = 0;
  std::vector<OpenPhi> phis_;
};

} // namespace lockstep::builder
