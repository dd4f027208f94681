#include "backend/x64/encode/encoder.h"

#include <utility>

// One machine instruction: by its form where it is a single mnemonic, and else spelled out.
namespace lockstep::x64 {

// How each form hands its operands to a mnemonic.
// clang-format off
#define WITH_SOURCE(mnemonic, to, source) \
  isImmediate(source) ? mnemonic(to, immediate()) : mnemonic(to, place(source))
#define ENCODE_Binary(mnemonic) WITH_SOURCE(mnemonic, general(0), 2)
#define ENCODE_Compare(mnemonic) WITH_SOURCE(mnemonic, place(0), 1)
#define ENCODE_Update(mnemonic) \
  instruction_->variant == kLocked ? lock() : void(), WITH_SOURCE(mnemonic, place(0), 1)
#define ENCODE_Modify(mnemonic) mnemonic(general(0))
#define ENCODE_Map(mnemonic) mnemonic(general(0), place(1))
#define ENCODE_Combine(mnemonic) mnemonic(wide(0), wide(1), wide(2))
#define ENCODE_Product(mnemonic) mnemonic(place(3))
#define ENCODE_Shift(mnemonic) \
  isImmediate(2) ? mnemonic(general(0), immediateByte()) : mnemonic(general(0), cl)
#define ENCODE_DoubleShift(mnemonic) \
  isImmediate(3) ? mnemonic(general(0), general(2), immediateByte()) \
                 : mnemonic(general(0), general(2), cl)
#define ENCODE_Extract(mnemonic) mnemonic(wide(0), vector(1), immediateByte())
#define ENCODE_Insert(mnemonic) mnemonic(vector(0), wide(2), immediateByte())
#define ENCODE_SseCompare(mnemonic) mnemonic(vector(0), vectorPlace(1))
#define ENCODE_Sse(mnemonic) mnemonic(vector(0), vectorPlace(2))
#define ENCODE_SseWith(mnemonic) mnemonic(vector(0), vectorPlace(2), immediateByte())
#define ENCODE_SseMerge(mnemonic) mnemonic(vector(0), vector(2))
#define ENCODE_SseShift(mnemonic) \
  isImmediate(2) ? mnemonic(vector(0), immediateByte()) : mnemonic(vector(0), vector(2))
#define ENCODE_SseMap(mnemonic) mnemonic(vector(0), vectorPlace(1))
#define ENCODE_SseMapWith(mnemonic) mnemonic(vector(0), vectorPlace(1), immediateByte())
#define ENCODE_Avx(mnemonic) mnemonic(vector(0), vector(1), vectorPlace(2))
#define ENCODE_AvxFused(mnemonic) mnemonic(vector(0), vector(2), vectorPlace(3))
// clang-format on

void Encoder::encodeInstruction() {
  switch (static_cast<Opcode>(instruction_->opcode)) {
#define X64_OP(enumerator, mnemonic, form, traits, level)                                          \
  case Opcode::enumerator:                                                                         \
    return ENCODE_##form(mnemonic);
#define X64_SEQUENCE(enumerator, mnemonic, form, traits, level)                                    \
  case Opcode::enumerator:                                                                         \
    return encode##enumerator();
#include "backend/x64/opcodes.def"
#undef X64_SEQUENCE
#undef X64_OP
  }
}

// These only tell the allocator something.
void Encoder::encodeLabel() {}
void Encoder::encodeArguments() {}
void Encoder::encodeCopy() {}
void Encoder::encodeCopyVector() {}

void Encoder::encodeJumpIndirect() { jmp(general(0)); }
void Encoder::encodeCall() { transferTo(false); }
void Encoder::encodeTailCall() { transferTo(true); }
void Encoder::encodeTrap() { ud2(); }

void Encoder::encodeReturn() {
  encodeEpilogue();
  ret();
}

void Encoder::encodeGrowStack() {
  mov(r11, general(0));
  growStack();
}

void Encoder::encodeAlignStack() { and_(rsp, -immediate()); }

// The outgoing arguments always lie below the top of the stack as the program sees it.
void Encoder::encodeReadStackTop() { lea(general(0), ptr[rsp + frame_.outgoing]); }
void Encoder::encodeSetStackTop() { lea(rsp, ptr[general(0) - frame_.outgoing]); }

void Encoder::encodeReadPinned() { mov(general(0), general(pinnedRegister(immediate()), kQword)); }
void Encoder::encodeWritePinned() { mov(general(pinnedRegister(immediate()), kQword), general(0)); }

void Encoder::encodeZeroExtend() {
  if (instruction_->size >= kDword) {
    mov(general(0), place(1));
  } else {
    movzx(wide(0), place(1));
  }
}

void Encoder::encodeSignExtend() {
  const Xbyak::Reg64 result(operands_[0].assigned);
  if (instruction_->size == kDword) {
    movsxd(result, place(1));
  } else {
    movsx(result, place(1));
  }
}

void Encoder::encodeStore() {
  if (isImmediate(1)) {
    mov(place(0), static_cast<uint64_t>(instruction_->immediate));
  } else {
    mov(place(0), general(1));
  }
}

void Encoder::encodeCopyBytes() {
  rep();
  movsb();
}

void Encoder::encodeLea() { lea(general(0), address(0)); }

void Encoder::encodeSetIf() {
  const Xbyak::Reg result = general(operands_[0].assigned, kByte);
  if (condition() == Condition::OrderedAndEqual) {
    sete(result);
    setnp(r11b);
    and_(result, r11b);
  } else if (condition() == Condition::UnorderedOrNotEqual) {
    setne(result);
    setp(r11b);
    or_(result, r11b);
  } else {
    seto(result);
    makeConditional(getSize() - 2, condition());
  }
  movzx(wide(0), result);
}

/// Xbyak has a function for each condition. That for overflow adds nothing to the opcode byte.
void Encoder::makeConditional(size_t opcodeByte, Condition condition) {
  top_[opcodeByte] += std::to_underlying(condition);
}

/// Selection never asks for `OrderedAndEqual`, here or for vectors.
void Encoder::encodeMoveIf() {
  if (condition() == Condition::UnorderedOrNotEqual) {
    cmovne(general(0), place(2));
    cmovp(general(0), place(2));
    return;
  }
  const size_t start = getSize();
  cmovo(general(0), place(2));
  makeConditional(start + (top_[start] == kEscape ? 1 : 2), condition());
}

void Encoder::encodeSum() {
  const Register result = operands_[0].assigned;
  const Xbyak::Reg64 left(operands_[1].assigned);
  if (result == operands_[1].assigned) {
    WITH_SOURCE(add, general(0), 2);
  } else if (isImmediate(2)) {
    lea(general(0), ptr[left + static_cast<size_t>(instruction_->immediate)]);
  } else if (result == operands_[2].assigned) {
    add(general(0), general(1));
  } else {
    lea(general(0), ptr[left + Xbyak::Reg64(operands_[2].assigned)]);
  }
}

void Encoder::encodeMultiply() { imul(general(0), place(2)); }
void Encoder::encodeMultiplyBy() { imul(general(0), place(1), static_cast<int>(immediate())); }

void Encoder::encodeUnsignedDivide() {
  xor_(edx, edx);
  div(place(3));
}

void Encoder::encodeSignedDivide() {
  if (instruction_->size == kQword) {
    cqo();
  } else {
    cdq();
  }
  idiv(place(3));
}

void Encoder::encodeByteSwap() { bswap(wide(0)); }

void Encoder::encodeTest() {
  if (isImmediate(1)) {
    test(place(0), immediate());
  } else {
    test(place(0), general(1));
  }
}

// With memory, `xchg` is locked without a prefix.
void Encoder::encodeExchange() { xchg(place(2), general(0)); }

void Encoder::encodeFetchAdd() {
  lock();
  xadd(place(2), general(0));
}

void Encoder::encodeFetchAnd() { fetchLoop(&Encoder::and_); }
void Encoder::encodeFetchOr() { fetchLoop(&Encoder::or_); }
void Encoder::encodeFetchXor() { fetchLoop(&Encoder::xor_); }

/// A failed exchange leaves the value that it found in rax, for the next try.
void Encoder::fetchLoop(Combiner combine) {
  const Xbyak::Reg updated = general(R11, instruction_->size);
  mov(general(0), place(1));
  const size_t start = getSize();
  mov(r11, rax);
  (this->*combine)(updated, general(2));
  lock();
  cmpxchg(place(1), updated);
  repeatIf(Condition::NotEqual, start);
}

void Encoder::encodeCompareExchange() {
  lock();
  cmpxchg(place(1), general(3));
}

void Encoder::encodeCompareExchangePair() {
  lock();
  cmpxchg16b(address(0));
}

void Encoder::encodeFence() { mfence(); }

void Encoder::encodeLoadVector() { loadVector(vector(0), address(0), instruction_->size); }
void Encoder::encodeStoreVector() { storeVector(address(0), vector(1), instruction_->size); }

void Encoder::encodeMoveVectorIf() {
  size_t skip = 0;
  if (condition() == Condition::UnorderedOrNotEqual) {
    const size_t unordered = skipIf(Condition::Parity);
    skip = skipIf(Condition::Equal);
    land(unordered);
  } else {
    skip = skipIf(opposite(condition()));
  }
  movaps(vector(0), vector(2));
  land(skip);
}

void Encoder::encodeToVector() {
  if (instruction_->size == kQword) {
    movq(vector(0), Xbyak::Reg64(operands_[1].assigned));
  } else {
    movd(vector(0), Xbyak::Reg32(operands_[1].assigned));
  }
}

void Encoder::encodeFromVector() {
  if (instruction_->size == kQword) {
    movq(Xbyak::Reg64(operands_[0].assigned), vector(1));
  } else {
    movd(Xbyak::Reg32(operands_[0].assigned), vector(1));
  }
}

void Encoder::encodeIntToFloat() {
  // The conversion keeps the upper lanes, and would wait for whatever last wrote them.
  xorps(vector(0), vector(0));
  if (instruction_->variant == kQword) {
    cvtsi2sd(vector(0), general(1));
  } else {
    cvtsi2ss(vector(0), general(1));
  }
}

void Encoder::encodeFloatToInt() {
  if (instruction_->variant == kQword) {
    cvttsd2si(general(0), vector(1));
  } else {
    cvttss2si(general(0), vector(1));
  }
}

} // namespace lockstep::x64
