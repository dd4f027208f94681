#pragma once

#include "backend/codegen/block_order.h"
#include "backend/ir/cfg.h"
#include "backend/x64/select/selection.h"

#include <cstdint>
#include <span>
#include <utility>

namespace lockstep::x64 {

/// Labels, phis and branches, and the blocks that give each edge a place for moves.
class BranchSelector {
public:
  explicit BranchSelector(Selection &out);

  std::span<const Block> order() const { return order_.blocks; }
  /// To be called for each block address that is used, before anything takes room in the pool.
  void placeBlockAddress(Value address);
  /// To be called once the uses are counted.
  void collectPhiInputs();

  /// The label of the current block, with its phis as parameters.
  void selectLabel();
  /// Any terminator but `ret`.
  void selectTerminator();

private:
  struct BlockInfo {
    Label label;
    /// Its number among the blocks whose address is taken.
    uint32_t addressNumber = Block::kNone;
    /// Where the edges of the current switch or indirect branch meet, if it has phis.
    Label landing;
    /// The last jump through a table that leads here, named by its first operand, and its edge.
    uint32_t tableJump = Block::kNone;
    Label tableEdge;
  };

  /// A block for the moves of one edge, to be emitted after the current terminator.
  struct Edge {
    Label label;
    Block target;
    /// Where it goes in place of the target, if several edges pass the same arguments.
    Label landing;
    bool isCold = false;
  };

  struct PhiInput {
    std::pair<Block, Block> edge;
    size_t sequence;
    Value value;

    auto operator<=>(const PhiInput &) const = default;
  };

  struct Case {
    uint64_t value;
    Block target;
  };

  codegen::Weight weightOf(Block block) const { return order_.weights[block.index]; }
  bool hasPhis(Block block) const;
  void jumpTo(Block target);
  Label edgeTo(size_t number);
  Label sharedEdgeTo(Block target);
  void emitEdges();
  void branch(Condition condition, Label taken, Label otherwise);

  // switches.cpp
  void selectSwitch();
  void dispatch(VReg key, unsigned size, std::span<const Case> cases);
  Argument keyOperand(uint64_t value, unsigned size);
  void dispatchByTable(VReg key, unsigned size, std::span<const Case> cases);
  void selectIndirectBranch();
  void jumpThrough(VReg anchor, const MachineAddress &entry);
  Label tableEdgeTo(Block target);

  Selection &out_;
  ir::Cfg cfg_;
  codegen::BlockOrder order_;
  ScratchVector<BlockInfo> blocks_;
  /// Of the phis that are used: by edge, and then in the order of the phis.
  ScratchVector<PhiInput> phiInputs_;
  uint32_t blockAddresses_ = 0;
  ScratchVector<Edge> edges_;
  ScratchVector<Block> landings_;
  ScratchVector<Case> cases_;
};

} // namespace lockstep::x64
