#include "backend/ir/bits.h"
#include "backend/x64/encode/encoder.h"

#include <algorithm>
#include <cstring>
#include <utility>

// The order of blocks, and the jumps between them.
namespace lockstep::x64 {
namespace {

using namespace codegen;

constexpr size_t kLoopAlignment = 16;

// The encodings of jumps; a conditional one adds its condition to the last byte.
constexpr uint8_t kShortJump = 0xeb;
constexpr uint8_t kShortJumpIf = 0x70;
constexpr uint8_t kNearJumpIf = 0x80;
constexpr size_t kShortJumpSize = 2;
constexpr size_t kShortReach = 128;

} // namespace

Encoder::Encoder(const MachineFunction &function, const Allocation &allocation,
                 std::span<uint8_t> buffer, size_t start,
                 std::vector<CodeBuffer::Reference> &references)
    : CodeGenerator(buffer.size(), buffer.data()), function_(function), allocation_(allocation),
      references_(references), poolOffset_(start), blocks_(function.blockCount()) {
  setSize(start);
}

Extent Encoder::run() {
  db(function_.pool.data(), function_.pool.size());
  nop(ir::alignUp(getSize(), kVectorSize) - getSize());
  const auto start = static_cast<uint32_t>(getSize());
  layOutFrame();
  threadJumps();
  encodePrologue();

  uint32_t previous = 0;
  for (const bool outOfLine : {false, true}) {
    for (uint32_t block = 1; block < function_.blockCount(); ++block) {
      if (function_.blocks[block].outOfLine == outOfLine && blocks_[block].destination == block) {
        followingBlock_ = block;
        encodeBlock(std::exchange(previous, block));
      }
    }
  }
  followingBlock_ = kNowhere;
  encodeBlock(previous);

  for (const Jump &jump : jumps_) {
    patchDistance(jump.end - sizeof(uint32_t), jump.end, blocks_[jump.block].offset);
  }
  for (const TableEntry &entry : function_.tableEntries) {
    patchDistance(poolOffset_ + entry.position, poolOffset_ + entry.anchor,
                  blocks_[blocks_[function_.blockOf(entry.label)].destination].offset);
  }
  return {start, static_cast<uint32_t>(getSize()) - start};
}

/// Most edges need no moves, and their blocks vanish here.
void Encoder::threadJumps() {
  uint32_t nextHeader = kNowhere;
  for (uint32_t block = function_.blockCount(); block-- > 1;) {
    BlockState &state = blocks_[block];
    state.destination = block;
    if (const uint32_t latch = function_.predecessors(block).back(); latch >= block) {
      state.startsInnermostLoop = latch < std::exchange(nextHeader, block);
    } else if (isEmpty(block)) {
      const uint32_t successor = function_.successors(block).front();
      state.destination = successor > block ? blocks_[successor].destination : successor;
    }
  }
}

bool Encoder::isEmpty(uint32_t block) const {
  const uint32_t last = function_.blocks[block].last;
  return last == function_.blocks[block].first + 1 &&
         function_.instructions[last].opcode == std::to_underlying(Opcode::Jump) &&
         !std::ranges::binary_search(allocation_.edits, last, {}, &Edit::position);
}

void Encoder::encodeBlock(uint32_t block) {
  if (blocks_[block].startsInnermostLoop) {
    nop(ir::alignUp(getSize(), kLoopAlignment) - getSize());
  }
  blocks_[block].offset = static_cast<uint32_t>(getSize());
  encodeContents(block);
}

void Encoder::encodeContents(uint32_t block) {
  const MachineBlock &range = function_.blocks[block];
  auto edit = firstEditFrom(range.first);
  for (position_ = range.first + 1; position_ <= range.last; ++position_) {
    for (; edit != allocation_.edits.end() && edit->position == position_; ++edit) {
      encodeMove(edit->move);
    }
    instruction_ = &function_.instructions[position_];
    operands_ = function_.operandsAt(position_);
    encodeInstruction();
  }
}

std::vector<Edit>::const_iterator Encoder::firstEditFrom(uint32_t position) const {
  return std::ranges::lower_bound(allocation_.edits, position, {}, &Edit::position);
}

/// A short block that returns or branches is copied in place of a jump to it. That moves the test
/// of a `while` loop to its foot, among other things.
void Encoder::encodeJump() {
  const uint32_t target = destinationOf(0);
  const MachineBlock &range = function_.blocks[target];
  const auto terminator = static_cast<Opcode>(function_.instructions[range.last].opcode);
  const bool isLoopTest = terminator == Opcode::Branch && blocks_[target].offset != kNowhere;
  if (target != followingBlock_ && (isLoopTest || terminator == Opcode::Return) &&
      range.last - range.first + (firstEditFrom(range.last + 1) - firstEditFrom(range.first)) <=
          kLongestCopiedBlock) {
    const uint32_t jump = position_;
    encodeContents(target);
    position_ = jump;
  } else {
    jumpTo(target);
  }
}

uint32_t Encoder::destinationOf(size_t operand) const {
  return blocks_[function_.blockOf(codegen::Label{operands_[operand].index})].destination;
}

void Encoder::jumpTo(uint32_t block, std::optional<Condition> condition) {
  if (!condition && block == followingBlock_) {
    return;
  }
  if (condition == Condition::UnorderedOrNotEqual) {
    jumpTo(block, Condition::NotEqual);
    jumpTo(block, Condition::Parity);
    return;
  }
  const uint32_t target = blocks_[block].offset;
  if (target != kNowhere && getSize() + kShortJumpSize - target <= kShortReach) {
    db(condition ? kShortJumpIf + std::to_underlying(*condition) : kShortJump);
    db(static_cast<uint8_t>(target - getSize() - 1));
    return;
  }
  if (condition) {
    db(kEscape);
  }
  db(condition ? kNearJumpIf + std::to_underlying(*condition) : kNearJump);
  dd(0);
  jumps_.push_back({static_cast<uint32_t>(getSize()), block});
}

void Encoder::encodeBranch() {
  uint32_t taken = destinationOf(0);
  uint32_t otherwise = destinationOf(1);
  Condition test = condition();
  const bool mayInvert = test != Condition::UnorderedOrNotEqual;
  const bool loopsOtherwise =
      blocks_[otherwise].offset != kNowhere && blocks_[taken].offset == kNowhere;
  if (test == Condition::OrderedAndEqual ||
      (mayInvert && (taken == followingBlock_ || loopsOtherwise))) {
    std::swap(taken, otherwise);
    test = opposite(test);
  }
  jumpTo(taken, test);
  jumpTo(otherwise);
}

/// A short jump to where `land` is called.
size_t Encoder::skipIf(Condition condition) {
  db(kShortJumpIf + std::to_underlying(condition));
  db(0);
  return getSize();
}

void Encoder::land(size_t skip) { top_[skip - 1] = static_cast<uint8_t>(getSize() - skip); }

void Encoder::repeatIf(Condition condition, size_t start) {
  db(kShortJumpIf + std::to_underlying(condition));
  db(static_cast<uint8_t>(start - getSize() - 1));
}

void Encoder::patchDistance(size_t position, size_t from, size_t to) {
  const auto distance = static_cast<uint32_t>(to - from);
  std::memcpy(top_ + position, &distance, sizeof distance);
}

/// The last four bytes become the distance to a function.
void Encoder::referTo(int64_t function) {
  references_.push_back(
      {static_cast<uint32_t>(getSize()), FunctionId{static_cast<uint32_t>(function)}});
}

} // namespace lockstep::x64
