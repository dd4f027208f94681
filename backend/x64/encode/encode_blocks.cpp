#include "backend/ir/bits.h"
#include "backend/x64/encode/encoder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

// The order of blocks, jumps between them, the frame and calls.
namespace lockstep::x64 {
namespace {

using namespace codegen;

constexpr uint32_t kNowhere = std::numeric_limits<uint32_t>::max();
/// The stack is touched at least this often as it grows, so that it cannot skip a guard page.
constexpr uint32_t kProbeInterval = 4096;
constexpr size_t kLoopAlignment = 16;

// The encodings of jumps; a conditional one adds its condition to the last byte.
constexpr uint8_t kShortJump = 0xeb;
constexpr uint8_t kNearJump = 0xe9;
constexpr uint8_t kNearCall = 0xe8;
constexpr uint8_t kShortJumpIf = 0x70;
constexpr uint8_t kNearJumpIf = 0x80;
constexpr size_t kShortJumpSize = 2;
constexpr size_t kShortReach = 128;

} // namespace

Encoder::Encoder(const MachineFunction &function, const Allocation &allocation,
                 std::span<uint8_t> buffer, size_t start,
                 std::vector<CodeBuffer::Reference> &references)
    : CodeGenerator(buffer.size(), buffer.data()), function_(function), allocation_(allocation),
      references_(references), poolOffset_(start), offsets_(function.blockCount(), kNowhere),
      destinations_(function.blockCount()) {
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
      if (function_.blocks[block].outOfLine == outOfLine && destinations_[block] == block) {
        followingBlock_ = block;
        encodeBlock(std::exchange(previous, block));
      }
    }
  }
  followingBlock_ = kNowhere;
  encodeBlock(previous);

  for (const Jump &jump : jumps_) {
    patchDistance(jump.end - sizeof(uint32_t), jump.end, offsets_[jump.block]);
  }
  for (const TableEntry &entry : function_.tableEntries) {
    patchDistance(poolOffset_ + entry.position, poolOffset_ + entry.anchor,
                  offsets_[destinations_[function_.blockOf(entry.label)]]);
  }
  return {start, static_cast<uint32_t>(getSize()) - start};
}

/// Most edges need no moves, and their blocks vanish here.
void Encoder::threadJumps() {
  for (uint32_t block = function_.blockCount(); block-- > 1;) {
    destinations_[block] = block;
    const bool isLoopHeader = function_.predecessors(block).back() >= block;
    if (!isLoopHeader && isEmpty(block)) {
      const uint32_t successor = function_.successors(block).front();
      destinations_[block] = successor > block ? destinations_[successor] : successor;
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
  if (block != 0 && function_.predecessors(block).back() >= block) {
    nop(ir::alignUp(getSize(), kLoopAlignment) - getSize());
  }
  offsets_[block] = static_cast<uint32_t>(getSize());
  const MachineBlock &range = function_.blocks[block];
  auto edit = std::ranges::lower_bound(allocation_.edits, range.first, {}, &Edit::position);
  for (position_ = range.first + 1; position_ <= range.last; ++position_) {
    for (; edit != allocation_.edits.end() && edit->position == position_; ++edit) {
      encodeMove(edit->move);
    }
    instruction_ = &function_.instructions[position_];
    operands_ = function_.operandsAt(position_);
    encodeInstruction();
  }
}

uint32_t Encoder::destinationOf(size_t operand) const {
  return destinations_[function_.blockOf(codegen::Label{operands_[operand].index})];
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
  const uint32_t target = offsets_[block];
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
  const bool loopsOtherwise = offsets_[otherwise] != kNowhere && offsets_[taken] == kNowhere;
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

void Encoder::layOutFrame() {
  frame_.saved = allocation_.usedRegisters & kPreservedRegisters;
  frame_.savedBytes =
      (std::popcount(frame_.saved) + (function_.movesStackPointer ? 1 : 0)) * kQword;
  frame_.outgoing = ir::alignUp(function_.outgoingBytes, kStackAlignment);
  frame_.slots = frame_.outgoing + ir::alignUp(allocation_.spillBytes, kStackAlignment);
  frame_.size = frame_.slots + function_.slotBytes;
  if (frame_.size != 0 || function_.makesCalls || function_.movesStackPointer) {
    const uint32_t pushed = frame_.savedBytes + kQword;
    frame_.size = ir::alignUp(frame_.size + pushed, kStackAlignment) - pushed;
  }
}

/// Where the stack pointer moves, rbp keeps the value that it had after the prologue.
void Encoder::encodePrologue() {
  if (function_.movesStackPointer) {
    push(rbp);
  }
  for (const Register reg : RegistersIn{frame_.saved}) {
    push(general(reg, kQword));
  }
  if (frame_.size >= kProbeInterval) {
    mov(r11d, frame_.size);
    growStack();
  } else if (frame_.size != 0) {
    sub(rsp, frame_.size);
  }
  if (function_.movesStackPointer) {
    mov(rbp, rsp);
  }
}

void Encoder::encodeEpilogue() {
  if (function_.movesStackPointer) {
    lea(rsp, ptr[rbp + frame_.size]);
  } else if (frame_.size != 0) {
    add(rsp, frame_.size);
  }
  for (Register reg = Xmm0; reg-- > 0;) {
    if (contains(frame_.saved, reg)) {
      pop(general(reg, kQword));
    }
  }
  if (function_.movesStackPointer) {
    pop(rbp);
  }
}

/// By r11 bytes.
void Encoder::growStack() {
  const size_t start = getSize();
  test(qword[rsp], r11);
  sub(rsp, kProbeInterval);
  sub(r11, kProbeInterval);
  repeatIf(Condition::AboveOrEqual, start);
  // The last step went too far by what r11 is now short of zero.
  sub(rsp, r11);
  test(qword[rsp], r11);
}

/// The callee is a function of the module, given as an immediate, or else in a register.
void Encoder::transferTo(bool isTail) {
  if (isImmediate(0)) {
    if (isTail) {
      encodeEpilogue();
    }
    db(isTail ? kNearJump : kNearCall);
    dd(0);
    referTo(instruction_->immediate);
  } else if (isTail) {
    // The epilogue may restore the callee's register.
    mov(r11, general(0));
    encodeEpilogue();
    jmp(r11);
  } else {
    call(general(0));
  }
}

} // namespace lockstep::x64
