#include "backend/ir/body.h"

#include "backend/ir/bits.h"
#include "backend/ir/scratch.h"

#include <algorithm>
#include <array>
#include <utility>

namespace lockstep::ir {
namespace {

constexpr uint32_t kFirstPhiCapacity = 2;
/// Room for a small function, whose arrays would otherwise each grow half a dozen times.
constexpr size_t kFirstValues = 96;
constexpr size_t kFirstBlocks = 16;
/// Growing copies into fresh pages, whereas room that is never touched costs next to nothing.
constexpr size_t kValueGrowth = 4;

template <typename T>
[[gnu::noinline]] void growAndAppend(std::vector<T> &pool, std::span<const T> items) {
  std::vector<T> larger;
  larger.reserve((pool.size() + items.size()) * 2);
  larger.assign(pool.begin(), pool.end());
  larger.insert(larger.end(), items.begin(), items.end());
  pool = std::move(larger);
}

/// Adds `items`, which may lie in `pool` itself, and returns where they start.
template <typename T> uint32_t appendTo(std::vector<T> &pool, std::span<const T> items) {
  const auto start = static_cast<uint32_t>(pool.size());
  if (items.size() > pool.capacity() - start) {
    growAndAppend(pool, items);
    return start;
  }
  for (const T item : items) {
    pool.push_back(item);
  }
  return start;
}

uint64_t hashOfLanes(Type type, std::span<const Bits> lanes) {
  uint64_t hash = hashOf(Op::Constant, type);
  for (const Bits lane : lanes) {
    hash = mixHash(hash, static_cast<uint64_t>(lane));
    hash = mixHash(hash, static_cast<uint64_t>(lane >> 64U));
  }
  return hash;
}

std::string_view lookUp(const std::unordered_map<uint32_t, std::string> &names, uint32_t index) {
  const auto found = names.find(index);
  return found == names.end() ? std::string_view{} : found->second;
}

} // namespace

ResultTypes Body::resultTypes(Value value) const {
  const Value other = second(value);
  return {type(value), other ? type(other) : kVoid};
}

Value Body::incoming(Value phi, Block from) const {
  const std::span<const Block> sources = targets(phi);
  const auto found = std::ranges::find(sources, from);
  return found == sources.end() ? Value{} : operand(phi, found - sources.begin());
}

Value Body::addNode(Op op, Type type, const Details &details) {
  const Value value{valueCount()};
  if (values_.size() == values_.capacity()) [[unlikely]] {
    values_.reserve(std::max(kFirstValues, values_.size() * kValueGrowth));
    places_.reserve(values_.capacity());
    operands_.reserve(values_.capacity() * 2);
  }
  // Filled in place: copying a node that was just written field by field stalls the processor.
  Node &node = values_.emplace_back();
  node.op = op;
  node.type = type;
  node.details = details;
  places_.emplace_back();
  return value;
}

Value Body::leaf(Op op, Type type, uint32_t immediate) {
  Value &entry = leaves_.entry(mixHash(hashOf(op, type), immediate), [&](Value other) {
    return this->op(other) == op && this->type(other) == type &&
           this->immediate(other) == immediate;
  });
  if (!entry) {
    entry = addNode(op, type, {.immediate = immediate});
  }
  return entry;
}

Value Body::constant(Type type, std::span<const Bits> lanes) {
  if (!type.isVector()) {
    return constant(type, lanes.front());
  }
  const uint32_t start = appendTo(lanes_, lanes);
  const std::span<Bits> added(lanes_.data() + start, lanes.size());
  for (Bits &lane : added) {
    lane &= lowMask(type.bits());
  }
  Value &entry = leaves_.entry(hashOfLanes(type, added), [&](Value other) {
    return isConstant(other) && this->type(other) == type &&
           std::ranges::equal(this->lanes(other), added);
  });
  if (entry) {
    lanes_.resize(start);
  } else {
    entry = addNode(Op::Constant, type, {.immediate = start});
  }
  return entry;
}

Value Body::constant(Type type, Bits everyLane) {
  if (!type.isVector()) {
    const Bits pattern = everyLane & lowMask(type.bits());
    Value &entry = leaves_.entry(hashOfLanes(type, {&pattern, 1}), [&](Value other) {
      return isConstant(other) && this->type(other) == type && bits(other) == pattern;
    });
    if (!entry) {
      lanes_.push_back(pattern);
      entry = addNode(Op::Constant, type, {.immediate = static_cast<uint32_t>(lanes_.size() - 1)});
    }
    return entry;
  }
  std::array<Bits, kMaxLanes> lanes;
  std::fill_n(lanes.begin(), type.lanes(), everyLane);
  return constant(type, std::span(lanes).first(type.lanes()));
}

Value Body::create(Op op, ResultTypes types, std::span<const Value> operands,
                   const Details &details, std::span<const Block> targets) {
  // Making room may move the operands, so they go first.
  const uint32_t firstOperand = appendTo(operands_, operands);
  const Value value = addNode(op, types.first, details);
  values_.back().firstOperand = firstOperand;
  values_.back().operandCount = static_cast<uint32_t>(operands.size());
  if (!targets.empty()) {
    setTargets(value, targets);
  }
  if (!types.second.isVoid()) {
    setOperands(addNode(Op::Second, types.second, {}), {&value, 1});
  }
  return value;
}

void Body::setOperands(Value value, std::span<const Value> operands) {
  Node &node = values_[value.index];
  node.firstOperand = appendTo(operands_, operands);
  node.operandCount = static_cast<uint32_t>(operands.size());
  node.capacity = 0;
}

void Body::setTargets(Value value, std::span<const Block> targets) {
  Node &node = values_[value.index];
  node.firstTarget = appendTo(targets_, targets);
  node.targetCount = static_cast<uint32_t>(targets.size());
  node.capacity = 0;
}

void Body::addIncoming(Value phi, Value operand, Block from) {
  Node &node = values_[phi.index];
  if (node.operandCount >= node.capacity) {
    setOperands(phi, operands(phi));
    setTargets(phi, targets(phi));
    node.capacity = std::max(kFirstPhiCapacity, node.operandCount * 2);
    operands_.resize(node.firstOperand + node.capacity);
    targets_.resize(node.firstTarget + node.capacity);
  }
  operands_[node.firstOperand + node.operandCount++] = operand;
  targets_[node.firstTarget + node.targetCount++] = from;
}

void Body::removeIncoming(Block block, Block from) {
  for (Value phi = first(block); phi && op(phi) == Op::Phi; phi = next(phi)) {
    Node &node = values_[phi.index];
    uint32_t kept = 0;
    for (uint32_t index = 0; index < node.operandCount; ++index) {
      if (targets(phi)[index] != from) {
        setOperand(phi, kept, operand(phi, index));
        setTarget(phi, kept, targets(phi)[index]);
        ++kept;
      }
    }
    node.operandCount = kept;
    node.targetCount = kept;
  }
}

void Body::redirectIncoming(Block block, Block from, Block to) {
  for (Value phi = first(block); phi && op(phi) == Op::Phi; phi = next(phi)) {
    const Node &node = values_[phi.index];
    std::ranges::replace(std::span(targets_).subspan(node.firstTarget, node.targetCount), from, to);
  }
}

void Body::replaceUses(std::span<const Value> replacements) {
  ScratchVector<Value> shortened(replacements.begin(), replacements.end());
  const auto isReplaced = [table = std::span(shortened)](Value value) {
    return value.index < table.size() && table[value.index] && table[value.index] != value;
  };
  const auto resolve = [&](Value value) {
    Value end = value;
    while (isReplaced(end)) {
      end = shortened[end.index];
    }
    while (isReplaced(value)) {
      value = std::exchange(shortened[value.index], end);
    }
    return end;
  };
  // The whole pool, which is quicker than asking whose operands are still in use.
  for (Value &operand : operands_) {
    if (!isReplaced(operand)) {
      continue;
    }
    const Value flag = second(operand);
    const bool linksSecond = flag && operands(flag).data() == &operand;
    if (!linksSecond) {
      operand = resolve(operand);
    }
  }
}

Block Body::createBlock() {
  if (blocks_.empty()) {
    lanes_.reserve(kFirstBlocks);
    targets_.reserve(kFirstBlocks * 4);
    blocks_.reserve(kFirstBlocks);
    layout_.reserve(kFirstBlocks);
  }
  const Block block{blockCount()};
  blocks_.emplace_back();
  layout_.push_back(block);
  return block;
}

void Body::setLayout(std::vector<Block> layout) {
  std::vector<bool> kept(blockCount());
  for (const Block block : layout) {
    kept[block.index] = true;
  }
  for (const Block block : layout_) {
    while (!kept[block.index] && first(block)) {
      remove(first(block));
    }
  }
  layout_ = std::move(layout);
}

Block Body::splitBefore(Value first) {
  const Block head = blockOf(first);
  const Block tail = createBlock();
  for (const Value value : Range{this, first}) {
    remove(value);
    append(tail, value);
  }
  for (const Block successor : successors(tail)) {
    redirectIncoming(successor, head, tail);
  }
  return tail;
}

Value Body::terminator(Block block) const {
  const Value value = last(block);
  return value && info(op(value)).has(kTerminator) ? value : Value{};
}

Value Body::firstNonPhi(Block block) const {
  Value value = first(block);
  while (value && op(value) == Op::Phi) {
    value = next(value);
  }
  return value;
}

std::span<const Block> Body::successors(Block block) const {
  // Of the instructions that have targets, only a phi is no terminator.
  const Value value = last(block);
  return value && op(value) != Op::Phi ? targets(value) : std::span<const Block>{};
}

void Body::insert(Block block, Value position, Value value) {
  Ends &ends = blocks_[block.index];
  const Value before = position ? previous(position) : ends.last;
  places_[value.index] = {block, before, position};
  (before ? places_[before.index].next : ends.first) = value;
  (position ? places_[position.index].previous : ends.last) = value;
  ++instructionCount_;
}

void Body::remove(Value value) {
  const Place place = std::exchange(places_[value.index], {});
  Ends &ends = blocks_[place.block.index];
  (place.previous ? places_[place.previous.index].next : ends.first) = place.next;
  (place.next ? places_[place.next.index].previous : ends.last) = place.previous;
  --instructionCount_;
}

std::string_view Body::name(Value value) const { return lookUp(valueNames_, value.index); }

std::string_view Body::name(Block block) const { return lookUp(blockNames_, block.index); }

void Body::setLine(Value value, uint32_t line) {
  if (value.index >= lines_.size()) {
    lines_.resize(value.index + 1);
  }
  lines_[value.index] = line;
}

uint32_t instructionCount(const Module &module) {
  uint32_t count = 0;
  for (const FunctionId function : functionsOf(module)) {
    count += module.body(function).instructionCount();
  }
  return count;
}

} // namespace lockstep::ir
