#include "backend/ir/bits.h"
#include "backend/x64/encode/encoder.h"

#include <algorithm>
#include <bit>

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
  if (blocks_[block_].isFrameless) {
    return;
  }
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
