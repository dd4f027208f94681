#include "backend/x64/select/topics.h"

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

void selectAtomicStore(Selection &out) {
  if (out.body.details(out.current).ordering != Ordering::SeqCst) {
    store(out, out.operand(0), address(out, out.operand(1)));
  } else if (isInVectorRegister(out.body.type(out.operand(0)))) {
    out.refuseInstruction();
  } else {
    out.compute(Opcode::Exchange, out.sizeOf(out.operand(0)),
                {out.reg(out.operand(0)), address(out, out.operand(1))});
  }
}

void selectFence(Selection &out) {
  if (out.body.details(out.current).ordering == Ordering::SeqCst) {
    out.emit(Opcode::Fence, 0, {});
  }
}

VReg selectAtomicRmw(Selection &out) {
  const RmwOp rmw = out.body.details(out.current).rmw;
  const std::optional<RmwOpcodes> opcodes = opcodesFor(rmw);
  if (isInVectorRegister(out.body.type(out.current)) || (!opcodes && rmw != RmwOp::Xchg)) {
    return {};
  }
  const unsigned size = out.sizeOf(out.current);
  const MachineAddress cell = address(out, out.operand(0));
  if (rmw == RmwOp::Xchg) {
    return out.compute(Opcode::Exchange, size, {out.reg(out.operand(1)), cell});
  }
  if (!out.isDemanded(out.current)) {
    out.emit(opcodes->update, size, {cell, out.regOrImmediate(out.operand(1))}).variant = kLocked;
    return out.temporary();
  }
  if (opcodes->fetch != Opcode::FetchAdd) {
    return out.compute(opcodes->fetch, size, {cell, out.reg(out.operand(1))});
  }
  const VReg addend = rmw == RmwOp::Sub ? out.compute(Opcode::Neg, out.wordSizeOf(out.current),
                                                      {out.reg(out.operand(1))})
                                        : out.reg(out.operand(1));
  return out.compute(Opcode::FetchAdd, size, {addend, cell});
}

VReg selectCmpXchg(Selection &out) {
  const VReg old =
      out.compute(Opcode::CompareExchange, out.sizeOf(out.current),
                  {address(out, out.operand(0)), out.reg(out.operand(1)), out.reg(out.operand(2))});
  defineFlagResult(out);
  return old;
}

VReg selectCmpXchgPair(Selection &out) {
  const VReg high = out.temporary();
  out.define(out.body.second(out.current), high);
  return out.compute(Opcode::CompareExchangePair, kVectorSize,
                     {high, address(out, out.operand(0)), out.reg(out.operand(1)),
                      out.reg(out.operand(2)), out.reg(out.operand(3)), out.reg(out.operand(4))});
}

} // namespace lockstep::x64
