#include "backend/ir/bits.h"
#include "backend/x64/encode/encoder.h"

#include <bit>

// The stack frame, and the calls that leave it.
namespace lockstep::x64 {
namespace {

using namespace codegen;

/// The stack is touched at least this often as it grows, so that it cannot skip a guard page.
constexpr uint32_t kProbeInterval = 4096;
constexpr uint8_t kNearCall = 0xe8;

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
