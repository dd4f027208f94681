#pragma once

#include "backend/ir/body.h"
#include "backend/ir/cfg.h"

#include <lockstep/builder.h>

#include <cstdint>
#include <memory_resource>
#include <unordered_map>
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
  void set(Variable variable, Block block, Value value) { latest_[key(variable, block)] = value; }

  /// Fills the phis and removes those that merge one value. Every block must have ended.
  void resolve();

private:
  struct OpenPhi {
    Value phi;
    Variable variable;
  };

  static uint64_t key(Variable variable, Block block) {
    return uint64_t{variable.index} << 32U | block.index;
  }
  Value valueAtEnd(Variable variable, Block block, const ir::Cfg &cfg);
  void removeTrivialPhis(const ir::Cfg &cfg);

  ir::Body &body_;
  std::vector<Type> types_;
  std::pmr::monotonic_buffer_resource entries_{std::pmr::new_delete_resource()};
  std::pmr::unordered_map<uint64_t, Value> latest_{&entries_};
  std::vector<OpenPhi> phis_;
};

} // namespace lockstep::builder
