#include "backend/ir/bits.h"
#include "backend/x64/encode/encoder.h"

#include <algorithm>
#include <bit>
#include <utility>

// The stack frame, and the calls that leave it.
namespace lockstep::x64 {
namespace {

using namespace codegen;

/// The stack is touched at least this often as it grows, so that it cannot skip a guard page.
constexpr uint32_t kProbeInterval = 4096;
constexpr uint8_t kNearCall = 0xe8;

bool isOnStack(Base base) {
  return base == Base::Frame || base == Base::Incoming || base == Base::Outgoing;
}

/// In a function that does not move it.
bool usesStackPointer(Opcode opcode) {
  return opcode == Opcode::Call || opcode == Opcode::TailCall || opcode == Opcode::ReadStackTop;
}

} // namespace

void Encoder::layOutFrame() {
  frame_.saved = (allocation_.usedRegisters & kPreservedRegisters) |
                 (function_.movesStackPointer ? only(Rbp) : 0);
  frame_.savedBytes = std::popcount(frame_.saved) * kQword;
  frame_.outgoing = ir::alignUp(function_.outgoingBytes, kStackAlignment);
  frame_.slots = frame_.outgoing + ir::alignUp(allocation_.spillBytes, kStackAlignment);
  frame_.size = frame_.slots + function_.slotBytes;
  if (frame_.size != 0 || function_.makesCalls || function_.movesStackPointer) {
    const uint32_t pushed = frame_.savedBytes + kQword;
    frame_.size = ir::alignUp(frame_.size + pushed, kStackAlignment) - pushed;
  }
}

bool Encoder::needsFrame(Location location) const {
  if (location.isRegister()) {
    return contains(frame_.saved, location.reg());
  }
  const VRegInfo &info = function_.info(location.value());
  return info.home == Home::Slot || isOnStack(info.base);
}

bool Encoder::needsFrame(uint32_t block) const {
  const MachineBlock &range = function_.blocks[block];
  for (uint32_t position = range.first; position <= range.last; ++position) {
    const Instruction &instruction = function_.instructions[position];
    if (isOnStack(instruction.memory.base) || usesStackPointer(Opcode(instruction.opcode))) {
      return true;
    }
    for (const Operand &operand : function_.operandsAt(position)) {
      const bool isInRegister = operand.assigned != kNoRegister;
      if (isInRegister
              ? needsFrame(Location::in(operand.assigned))
              : operand.role == Role::UseOrMemory && needsFrame(Location::homeOf(operand.vreg()))) {
        return true;
      }
    }
  }
  const auto edits = allocation_.edits.begin();
  return std::any_of(
      edits + blocks_[block].firstEdit, edits + blocks_[block + 1].firstEdit,
      [&](const Edit &edit) { return needsFrame(edit.move.to) || needsFrame(edit.move.from); });
}

/// Where the first few branches lead to a return that needs no frame, as the base case of a
/// recursion does, the frame is set up only on their other sides.
void Encoder::postponeFrame() {
  if (frame_.savedBytes + frame_.size == 0 || function_.movesStackPointer) {
    blocks_[0].setsUpFrame = true;
    return;
  }
  bool returnsEarly = false;
  ScratchVector<uint32_t> reached{0};
  for (size_t index = 0; index < reached.size(); ++index) {
    const uint32_t block = reached[index];
    const auto successors = function_.successors(block);
    // A jump may go to a block with other ways in. One that returns can be copied.
    const bool jumps = terminatorOf(block) == Opcode::Jump;
    if (index >= kMostFramelessBlocks ||
        (jumps &&
         (!isShort(successors.front(), Opcode::Return) || needsFrame(successors.front()))) ||
        terminatorOf(block) == Opcode::JumpIndirect || needsFrame(block)) {
      blocks_[block].setsUpFrame = true;
      continue;
    }
    blocks_[block].isFrameless = true;
    returnsEarly |= jumps || terminatorOf(block) == Opcode::Return;
    if (!jumps) {
      reached.insert(reached.end(), successors.begin(), successors.end());
    }
  }
  if (!returnsEarly) {
    for (const uint32_t block : reached) {
      blocks_[block].isFrameless = false;
      blocks_[block].setsUpFrame = block == 0;
    }
  }
}

/// Adds a rule for unwinding, which holds from the next instruction on.
void Encoder::describe(FrameRule::Kind kind, Register reg, uint32_t distance) {
  constexpr size_t kUsualRules = 40;
  if (code_.frameRules.empty()) {
    code_.frameRules.reserve(kUsualRules);
  }
  code_.frameRules.push_back(
      {static_cast<uint32_t>(getSize()), kind, dwarfNumberOf(reg), distance});
}

/// For a block that control does not reach in the state in which the one before it ends.
void Encoder::describeFrame(Described wanted) {
  const Described before = std::exchange(described_, wanted);
  if (frame_.savedBytes + frame_.size == 0) {
    return;
  }
  const bool hasFrame = wanted == Described::Frame;
  uint32_t pushed = kQword;
  for (const Register reg : RegistersIn{frame_.saved}) {
    pushed += kQword;
    if (!hasFrame || before == Described::NoFrame) {
      describe(hasFrame ? FrameRule::Kind::Saved : FrameRule::Kind::Unsaved, reg, pushed);
    }
  }
  describe(FrameRule::Kind::FrameAddress, function_.movesStackPointer ? Rbp : Rsp,
           hasFrame ? pushed + frame_.size : kQword);
}

/// Where the stack pointer moves, rbp keeps the value that it had after the prologue.
void Encoder::encodePrologue() {
  uint32_t pushed = kQword;
  for (const Register reg : RegistersIn{frame_.saved}) {
    push(general(reg, kQword));
    pushed += kQword;
    describe(FrameRule::Kind::FrameAddress, Rsp, pushed);
    describe(FrameRule::Kind::Saved, reg, pushed);
  }
  if (frame_.size >= kProbeInterval) {
    probeFrame(pushed);
  } else if (frame_.size != 0) {
    sub(rsp, frame_.size);
    describe(FrameRule::Kind::FrameAddress, Rsp, pushed + frame_.size);
  }
  if (function_.movesStackPointer) {
    mov(rbp, rsp);
    describe(FrameRule::Kind::FrameAddress, Rbp, pushed + frame_.size);
  }
  described_ = Described::Frame;
}

/// Makes room page by page. Meanwhile r11 stays put, so that the frame can be found from it.
void Encoder::probeFrame(uint32_t pushed) {
  const uint32_t pages = frame_.size - frame_.size % kProbeInterval;
  lea(r11, ptr[rsp - pages]);
  describe(FrameRule::Kind::FrameAddress, R11, pushed + pages);
  const size_t start = getSize();
  sub(rsp, kProbeInterval);
  test(qword[rsp], r11);
  cmp(rsp, r11);
  repeatIf(Condition::NotEqual, start);
  sub(rsp, frame_.size - pages);
  describe(FrameRule::Kind::FrameAddress, Rsp, pushed + frame_.size);
  test(qword[rsp], r11);
}

/// A popped register still lies in the red zone, so its rule stays true.
void Encoder::encodeEpilogue() {
  if (blocks_[block_].isFrameless) {
    return;
  }
  uint32_t pushed = frame_.savedBytes + kQword;
  if (function_.movesStackPointer) {
    lea(rsp, ptr[rbp + frame_.size]);
    describe(FrameRule::Kind::FrameAddress, Rsp, pushed);
  } else if (frame_.size != 0) {
    add(rsp, frame_.size);
    describe(FrameRule::Kind::FrameAddress, Rsp, pushed);
  }
  for (RegisterSet rest = frame_.saved; rest != 0; rest -= std::bit_floor(rest)) {
    pop(general(lowest(std::bit_floor(rest)), kQword));
    pushed -= kQword;
    describe(FrameRule::Kind::FrameAddress, Rsp, pushed);
  }
  described_ = Described::LeftFrame;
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

/// The callee is a function whose index is the immediate, or else in a register.
void Encoder::transferTo(bool isTail) {
  if (isImmediate(0)) {
    if (isTail) {
      encodeEpilogue();
    }
    db(isTail ? kNearJump : kNearCall);
    dd(0);
    referTo(Reference::Kind::Function, instruction_->immediate);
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
