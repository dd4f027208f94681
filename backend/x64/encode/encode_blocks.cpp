#include "backend/ir/bits.h"
#include "backend/x64/encode/encoder.h"

#include <algorithm>
#include <cstring>
#include <utility>

// The order of blocks, and the jumps between them.
namespace lockstep::x64 {
namespace {

using namespace codegen;

constexpr uint8_t kLoopAlignment = 16;
/// A loop of so few instructions takes a cycle more if it crosses from one fetched line to the
/// next.
constexpr uint8_t kTightLoopAlignment = 32;
constexpr uint32_t kLongestTightLoop = 16;
/// In bytes. An instruction takes about four.
constexpr uint32_t kGenerousLength = 6;

// The encodings of jumps; a conditional one adds its condition to the last byte.
constexpr uint8_t kShortJump = 0xeb;
constexpr uint8_t kShortJumpIf = 0x70;
constexpr uint8_t kNearJumpIf = 0x80;
constexpr size_t kShortJumpSize = 2;
constexpr size_t kShortReach = 128;

} // namespace

Encoder::Encoder(const MachineFunction &function, const Allocation &allocation,
                 std::span<uint8_t> buffer, size_t start, ModuleCode &code)
    : CodeGenerator(buffer.size(), buffer.data()), function_(function), allocation_(allocation),
      code_(code), poolOffset_(start), blocks_(function.blockCount() + 1) {
  setSize(start);
}

std::optional<Extent> Encoder::run(ShortJumps shortJumps) {
  db(function_.pool.data(), function_.pool.size());
  nop(ir::alignUp(getSize(), kVectorSize) - getSize());
  const auto start = static_cast<uint32_t>(getSize());
  const auto firstRule = static_cast<uint32_t>(code_.frameRules.size());
  const size_t firstReference = code_.references.size();
  findEdits();
  layOutFrame();
  postponeFrame();
  threadJumps();
  const ScratchVector<uint32_t> order = orderBlocks();
  if (shortJumps == ShortJumps::Guessed) {
    guessOffsets(order);
  }
  jumps_.reserve(order.size());
  for (size_t index = 0; index < order.size(); ++index) {
    followingBlock_ = index + 1 < order.size() ? order[index + 1] : kNowhere;
    encodeBlock(order[index]);
  }
  if (!patchJumps()) {
    return std::nullopt;
  }
  findDisplacements(firstReference);
  return Extent{start, static_cast<uint32_t>(getSize()) - start, firstRule,
                static_cast<uint32_t>(code_.frameRules.size()) - firstRule};
}

void Encoder::findEdits() {
  const std::span<const Edit> edits = allocation_.edits;
  uint32_t edit = 0;
  for (uint32_t block = 0; block < function_.blockCount(); ++block) {
    while (edit < edits.size() && edits[edit].position <= function_.blocks[block].last) {
      ++edit;
    }
    blocks_[block + 1].firstEdit = edit;
  }
}

/// In instructions and moves.
uint32_t Encoder::lengthOf(uint32_t block) const {
  return function_.blocks[block].last - function_.blocks[block].first +
         blocks_[block + 1].firstEdit - blocks_[block].firstEdit;
}

/// Most edges need no moves, and their blocks vanish here.
void Encoder::threadJumps() {
  uint32_t nextHeader = kNowhere;
  for (uint32_t block = function_.blockCount(); block-- > 1;) {
    BlockState &state = blocks_[block];
    state.destination = block;
    if (const uint32_t latch = function_.predecessors(block).back(); latch >= block) {
      if (latch < std::exchange(nextHeader, block)) {
        alignLoop(block);
      }
    } else if (isEmpty(block)) {
      const uint32_t successor = function_.successors(block).front();
      state.destination = successor > block ? blocks_[successor].destination : successor;
    }
  }
}

bool Encoder::isEmpty(uint32_t block) const {
  return lengthOf(block) == 1 && terminatorOf(block) == Opcode::Jump &&
         !blocks_[block].isFrameless && !blocks_[block].setsUpFrame;
}

/// An innermost loop. If its test is copied to its foot, each round starts after the header.
void Encoder::alignLoop(uint32_t header) {
  uint32_t start = header;
  const uint32_t latch = function_.predecessors(header).back();
  const bool jumpsBack = blocks_[latch].destination == latch;
  if (jumpsBack && isShort(header, Opcode::Branch)) {
    do {
      ++start;
    } while (start < latch &&
             (blocks_[start].destination != start || function_.blocks[start].outOfLine));
  }
  const uint32_t length = function_.blocks[latch].last - function_.blocks[header].first;
  blocks_[start].alignment = length <= kLongestTightLoop ? kTightLoopAlignment : kLoopAlignment;
}

ScratchVector<uint32_t> Encoder::orderBlocks() const {
  ScratchVector<uint32_t> order;
  order.reserve(function_.blockCount());
  order.push_back(0);
  for (const bool outOfLine : {false, true}) {
    for (uint32_t block = 1; block < function_.blockCount(); ++block) {
      if (function_.blocks[block].outOfLine == outOfLine && blocks_[block].destination == block) {
        order.push_back(block);
      }
    }
  }
  return order;
}

/// Shortening jumps afterwards would move every address that is relative to an instruction.
void Encoder::guessOffsets(std::span<const uint32_t> order) {
  const uint32_t frameBytes = frame_.savedBytes / kQword * 2 + kGenerousLength;
  uint32_t offset = 0;
  for (const uint32_t block : order) {
    BlockState &state = blocks_[block];
    offset += state.alignment;
    state.guessedStart = offset;
    uint32_t last = block;
    if (terminatorOf(block) == Opcode::Jump) {
      last = blocks_[function_.successors(block).front()].destination;
      last = isShort(last, Opcode::Return) || (last <= block && isShort(last, Opcode::Branch))
                 ? last
                 : block;
    }
    offset += (lengthOf(block) + (last != block ? lengthOf(last) : 0)) * kGenerousLength;
    offset += state.setsUpFrame ? frameBytes : 0;
    offset += function_.successors(last).empty() ? frameBytes : 0;
    state.guessedEnd = offset;
  }
}

bool Encoder::patchJumps() {
  for (const Jump &jump : jumps_) {
    const uint32_t target = blocks_[jump.block].offset;
    if (!jump.isShort) {
      patchDistance(jump.end - sizeof(uint32_t), jump.end, target);
    } else if (target - jump.end < kShortReach) {
      top_[jump.end - 1] = static_cast<uint8_t>(target - jump.end);
    } else {
      return false;
    }
  }
  for (const TableEntry &entry : function_.tableEntries) {
    patchDistance(poolOffset_ + entry.position, poolOffset_ + entry.anchor,
                  blocks_[blocks_[function_.blockOf(entry.label)].destination].offset);
  }
  return true;
}

void Encoder::encodeBlock(uint32_t block) {
  block_ = block;
  BlockState &state = blocks_[block];
  if (state.alignment != 0) {
    code_.alignment = std::max<uint32_t>(code_.alignment, state.alignment);
    nop(ir::alignUp(getSize(), state.alignment) - getSize());
  }
  state.offset = static_cast<uint32_t>(getSize());
  const Described wanted =
      state.isFrameless || state.setsUpFrame ? Described::NoFrame : Described::Frame;
  if (described_ != wanted) {
    describeFrame(wanted);
  }
  if (state.setsUpFrame) {
    encodePrologue();
  }
  encodeContents(block);
}

void Encoder::encodeContents(uint32_t block) {
  const MachineBlock &range = function_.blocks[block];
  auto edit = allocation_.edits.begin() + blocks_[block].firstEdit;
  for (position_ = range.first + 1; position_ <= range.last; ++position_) {
    for (; edit != allocation_.edits.end() && edit->position == position_; ++edit) {
      encodeMove(edit->move);
    }
    instruction_ = &function_.instructions[position_];
    operands_ = function_.operandsAt(position_);
    if (!encodeOnRegisters()) {
      encodeInstruction();
    }
  }
}

/// A short block that returns or branches is copied in place of a jump to it. That moves the test
/// of a `while` loop to its foot, among other things.
void Encoder::encodeJump() {
  const uint32_t target = destinationOf(0);
  const bool isLoopTest = isShort(target, Opcode::Branch) && blocks_[target].offset != kNowhere;
  if (blocks_[block_].isFrameless ||
      (target != followingBlock_ && (isLoopTest || isShort(target, Opcode::Return)))) {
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
  const int shortOpcode = condition ? kShortJumpIf + std::to_underlying(*condition) : kShortJump;
  if (target != kNowhere && getSize() + kShortJumpSize - target <= kShortReach) {
    db(shortOpcode);
    db(static_cast<uint8_t>(target - getSize() - 1));
    return;
  }
  const uint32_t guess = blocks_[block].guessedStart;
  const bool seemsNear = target == kNowhere && guess != 0 &&
                         guess - blocks_[block_].guessedEnd < kShortReach - 2 * kGenerousLength;
  if (seemsNear) {
    db(shortOpcode);
    db(0);
  } else {
    if (condition) {
      db(kEscape);
    }
    db(condition ? kNearJumpIf + std::to_underlying(*condition) : kNearJump);
    dd(0);
  }
  jumps_.push_back({static_cast<uint32_t>(getSize()), block, seemsNear});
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

} // namespace lockstep::x64
