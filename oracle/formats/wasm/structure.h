#pragma once

#include "backend/ir/body.h"
#include "backend/ir/cfg.h"

#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::oracle::wasm {

/// How the blocks of a body nest as `block`, `loop` and `if`. A cycle with several ways in gets a
/// *dispatcher*: a node with an id past the body's blocks, through which all its entries are
/// reached. Every node is then written inside its immediate dominator.
class Structure {
public:
  struct Node {
    /// What a branch to this block goes to in its place, if anything.
    Block dispatcher;
    /// Of a dispatcher.
    std::vector<Block> entries;
    bool headsLoop = false;
    /// Whether it follows the end of a `block`. If not, it stands where its one branch does.
    bool isJoin = false;
    /// The joins that it dominates immediately, in the order in which they are written.
    std::vector<Block> joins;
    uint32_t rank = 0;
  };

  explicit Structure(const ir::Body &body);

  const Node &operator[](Block node) const { return nodes_[node.index]; }
  /// Of the dominator tree.
  uint32_t depth() const { return depth_; }

private:
  void addDispatchers(const ir::Body &body, const ir::Cfg &cfg);
  ir::Body graphWithDispatchers(const ir::Body &body, const ir::Cfg &cfg) const;
  void nest(const ir::Body &graph);

  std::vector<Node> nodes_;
  uint32_t depth_ = 0;
};

} // namespace lockstep::oracle::wasm
