#pragma once

#include "backend/ir/op_table.h"
#include "backend/ir/value_table.h"

#include <lockstep/module.h>
#include <lockstep/op.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace lockstep::ir {

/// Void where there is no such result.
struct ResultTypes {
  Type first;
  Type second;

  bool operator==(const ResultTypes &) const = default;
};

/// The values and blocks of one function, in flat arrays.
///
/// A value's index is stable and dense, so side tables are plain vectors. An instruction is its own
/// first result; a second result is a `second` leaf with the next index. Leaves stand in no block,
/// and equal leaves are the same value. A leaf's immediate is the index of its argument, global,
/// function or block. There are no use lists: passes rewrite uses in bulk.
///
/// Nothing is checked here; the builder and the verifier do that. Creating a value invalidates
/// every span and reference that the body has handed out.
class Body {
public:
  /// Walks a block. The loop may remove the current instruction or insert before it.
  class Iterator {
  public:
    Iterator(const Body &body, Value value) : body_(&body), value_(value) { lookAhead(); }
    Value operator*() const { return value_; }
    Iterator &operator++() {
      value_ = next_;
      lookAhead();
      return *this;
    }
    bool operator==(const Iterator &other) const { return value_ == other.value_; }

  private:
    void lookAhead() { next_ = value_ ? body_->next(value_) : Value{}; }

    const Body *body_;
    Value value_;
    Value next_;
  };

  struct Range {
    const Body *body;
    Value first;

    Iterator begin() const { return {*body, first}; }
    Iterator end() const { return {*body, Value{}}; }
  };

  // Reading values.
  uint32_t valueCount() const { return static_cast<uint32_t>(values_.size()); }
  Op op(Value value) const { return values_[value.index].op; }
  Type type(Value value) const { return values_[value.index].type; }
  const Details &details(Value value) const { return values_[value.index].details; }
  uint32_t immediate(Value value) const { return details(value).immediate; }
  bool isLeaf(Value value) const { return shapeOf(op(value)) == Shape::Leaf; }
  bool isConstant(Value value) const { return op(value) == Op::Constant; }
  std::span<const Value> operands(Value value) const {
    const Node &node = values_[value.index];
    return {operands_.data() + node.firstOperand, node.operandCount};
  }
  Value operand(Value value, size_t index) const { return operands(value)[index]; }
  /// Where a terminator goes, or where each operand of a phi comes from.
  std::span<const Block> targets(Value value) const {
    const Node &node = values_[value.index];
    return {targets_.data() + node.firstTarget, node.targetCount};
  }
  /// The second result, or no value.
  Value second(Value value) const {
    const Value following{value.index + 1};
    return following.index < valueCount() && op(following) == Op::Second ? following : Value{};
  }
  /// The instruction that a second result belongs to; any other value itself.
  Value definition(Value value) const {
    return op(value) == Op::Second ? Value{value.index - 1} : value;
  }
  ResultTypes resultTypes(Value value) const;
  /// Of a constant: one pattern a lane.
  std::span<const Bits> lanes(Value constant) const {
    return {lanes_.data() + immediate(constant), type(constant).lanes()};
  }
  Bits bits(Value constant) const { return lanes_[immediate(constant)]; }
  /// A phi's operand for one predecessor, or no value.
  Value incoming(Value phi, Block from) const;
  /// Whether the instruction must stay even when nothing uses it.
  bool hasEffect(Value value) const {
    return info(op(value)).has(kEffect | kTerminator) || details(value).has(kVolatile);
  }

  // Creating values.
  Value argument(uint32_t index, Type type) { return leaf(Op::Argument, type, index); }
  /// Any leaf but a constant or a second result.
  Value leaf(Op op, Type type, uint32_t immediate = 0);
  /// Patterns are truncated to the lane width.
  Value constant(Type type, std::span<const Bits> lanes);
  Value constant(Type type, Bits everyLane);
  /// The instruction is in no block until it is placed. The spans may point into this body.
  Value create(Op op, ResultTypes types, std::span<const Value> operands,
               const Details &details = {}, std::span<const Block> targets = {});

  // Changing values.
  void setOp(Value value, Op op) { values_[value.index].op = op; }
  void setDetails(Value value, const Details &details) { values_[value.index].details = details; }
  void setOperand(Value value, size_t index, Value operand) {
    operands_[values_[value.index].firstOperand + index] = operand;
  }
  void setTarget(Value value, size_t index, Block target) {
    targets_[values_[value.index].firstTarget + index] = target;
  }
  void setOperands(Value value, std::span<const Value> operands);
  void setTargets(Value value, std::span<const Block> targets);
  void addIncoming(Value phi, Value operand, Block from);
  /// Drops what the phis of `block` take from `from`.
  void removeIncoming(Block block, Block from);
  /// Makes the phis of `block` take from `to` what they took from `from`.
  void redirectIncoming(Block block, Block from, Block to);
  /// In one pass, replaces each operand that has an entry in `replacements`, which is indexed by
  /// value, may be short, and may hold chains.
  void replaceUses(std::span<const Value> replacements);

  // Blocks. The first in the layout is the entry, which nothing branches to.
  /// Counts removed blocks too: it is the size for a side table.
  uint32_t blockCount() const { return static_cast<uint32_t>(blocks_.size()); }
  std::span<const Block> layout() const { return layout_; }
  Block entry() const { return layout_.front(); }
  /// Joins the end of the layout.
  Block createBlock();
  /// Reorders the blocks, and removes those left out with their instructions.
  void setLayout(std::vector<Block> layout);
  /// Moves `first` and all after it to a new block, and tells the successors' phis. The old block
  /// is left without a terminator.
  Block splitBefore(Value first);

  // The order of instructions.
  Range instructions(Block block) const { return {this, first(block)}; }
  Value first(Block block) const { return blocks_[block.index].first; }
  Value last(Block block) const { return blocks_[block.index].last; }
  Value next(Value value) const { return places_[value.index].next; }
  Value previous(Value value) const { return places_[value.index].previous; }
  /// No block for a leaf or a removed instruction.
  Block blockOf(Value value) const { return places_[value.index].block; }
  /// No value while the block is open.
  Value terminator(Block block) const;
  Value firstNonPhi(Block block) const;
  /// With repeats, if the terminator names a block twice.
  std::span<const Block> successors(Block block) const;
  /// The instructions that stand in a block.
  uint32_t instructionCount() const { return instructionCount_; }
  void append(Block block, Value value) { insert(block, Value{}, value); }
  void insertBefore(Value position, Value value) { insert(blockOf(position), position, value); }
  /// At the end of `block` if `position` is no value.
  void insert(Block block, Value position, Value value);
  /// Takes it out of its block; it may be placed again.
  void remove(Value value);

  // Names and source lines serve only text and messages. They are empty or 0 when unknown.
  std::string_view name(Value value) const;
  std::string_view name(Block block) const;
  void setName(Value value, std::string_view name) { valueNames_[value.index] = name; }
  void setName(Block block, std::string_view name) { blockNames_[block.index] = name; }
  uint32_t line(Value value) const { return value.index < lines_.size() ? lines_[value.index] : 0; }
  void setLine(Value value, uint32_t line);

private:
  struct Node {
    Op op{};
    Type type;
    Details details;
    uint32_t firstOperand = 0;
    uint32_t operandCount = 0;
    uint32_t firstTarget = 0;
    uint32_t targetCount = 0;
    /// Room in both pools for a phi that grows, or 0.
    uint32_t capacity = 0;
  };
  struct Place {
    Block block;
    Value previous;
    Value next;
  };
  struct Ends {
    Value first;
    Value last;
  };

  Value addNode(Op op, Type type, const Details &details);

  std::vector<Node> values_;
  std::vector<Place> places_;
  std::vector<Value> operands_;
  std::vector<Block> targets_;
  std::vector<Bits> lanes_;
  ValueTable leaves_;
  std::vector<Ends> blocks_;
  std::vector<Block> layout_;
  uint32_t instructionCount_ = 0;
  std::unordered_map<uint32_t, std::string> valueNames_;
  std::unordered_map<uint32_t, std::string> blockNames_;
  std::vector<uint32_t> lines_;
};

/// Over all the functions of a module.
uint32_t instructionCount(const Module &module);

/// For `for (FunctionId id : functionsOf(module))`: the ids below a count.
template <typename IdType> struct IdRange {
  struct Iterator {
    uint32_t index;

    IdType operator*() const { return IdType{index}; }
    Iterator &operator++() {
      ++index;
      return *this;
    }
    bool operator==(const Iterator &) const = default;
  };

  uint32_t count;

  Iterator begin() const { return {0}; }
  Iterator end() const { return {count}; }
};

inline IdRange<FunctionId> functionsOf(const Module &module) { return {module.functionCount()}; }
inline IdRange<GlobalId> globalsOf(const Module &module) { return {module.globalCount()}; }

} // namespace lockstep::ir
