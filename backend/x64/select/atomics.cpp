#include "backend/x64/select/selector.h"

// On x86 every load acquires, every store releases, and a locked instruction is a full fence. Only
// a seq_cst store or fence needs more than the plain instruction.
namespace lockstep::x64 {
namespace {

struct RmwOpcodes {
  /// For when the old value is used, and for when it is not.
  Opcode fetch;
  Opcode update;
};

std::optional<RmwOpcodes> opcodesFor(RmwOp rmw) {
  switch (rmw) {
  case RmwOp::Add:
    return RmwOpcodes{Opcode::FetchAdd, Opcode::AddTo};
  case RmwOp::Sub:
    return RmwOpcodes{Opcode::FetchAdd, Opcode::SubFrom};
  case RmwOp::And:
    return RmwOpcodes{Opcode::FetchAnd, Opcode::AndTo};
  case RmwOp::Or:
    return RmwOpcodes{Opcode::FetchOr, Opcode::OrTo};
  case RmwOp::Xor:
    return RmwOpcodes{Opcode::FetchXor, Opcode::XorTo};
  default:
    return std::nullopt;
  }
}

} // namespace

void Selector::selectAtomicStore() {
  if (body_.details(current_).ordering != Ordering::SeqCst) {
    store(operand(0), address(operand(1)));
  } else if (isInVectorRegister(body_.type(operand(0)))) {
    refuseInstruction();
  } else {
    compute(Opcode::Exchange, sizeOf(operand(0)), {reg(operand(0)), address(operand(1))});
  }
}

void Selector::selectFence() {
  if (body_.details(current_).ordering == Ordering::SeqCst) {
    emit(Opcode::Fence, 0, {});
  }
}

VReg Selector::selectAtomicRmw() {
  const RmwOp rmw = body_.details(current_).rmw;
  const std::optional<RmwOpcodes> opcodes = opcodesFor(rmw);
  if (isInVectorRegister(body_.type(current_)) || (!opcodes && rmw != RmwOp::Xchg)) {
    return {};
  }
  const unsigned size = sizeOf(current_);
  const MachineAddress cell = address(operand(0));
  if (rmw == RmwOp::Xchg) {
    return compute(Opcode::Exchange, size, {reg(operand(1)), cell});
  }
  if (!isDemanded(current_)) {
    emit(opcodes->update, size, {cell, regOrImmediate(operand(1))}).variant = kLocked;
    return temporary();
  }
  if (opcodes->fetch != Opcode::FetchAdd) {
    return compute(opcodes->fetch, size, {cell, reg(operand(1))});
  }
  const VReg addend = rmw == RmwOp::Sub
                          ? compute(Opcode::Neg, wordSizeOf(current_), {reg(operand(1))})
                          : reg(operand(1));
  return compute(Opcode::FetchAdd, size, {addend, cell});
}

VReg Selector::selectCmpXchg() {
  const VReg old = compute(Opcode::CompareExchange, sizeOf(current_),
                           {address(operand(0)), reg(operand(1)), reg(operand(2))});
  defineFlagResult();
  return old;
}

VReg Selector::selectCmpXchgPair() {
  const VReg high = temporary();
  define(body_.second(current_), high);
  return compute(Opcode::CompareExchangePair, kVectorSize,
                 {high, address(operand(0)), reg(operand(1)), reg(operand(2)), reg(operand(3)),
                  reg(operand(4))});
}

} // namespace lockstep::x64
