#include "backend/ir/bits.h"
#include "backend/x64/select/topics.h"

#include <algorithm>
#include <bit>
#include <utility>

// Plain loads and stores, and the stack.
namespace lockstep::x64 {
namespace {

using namespace codegen;

/// From this size, `rep movsb` is shorter than moves and not much slower.
constexpr uint32_t kLongCopy = 256;

std::optional<Opcode> updateFor(Op op) {
  switch (op) {
  case Op::Add:
    return Opcode::AddTo;
  case Op::Sub:
    return Opcode::SubFrom;
  case Op::And:
    return Opcode::AndTo;
  case Op::Or:
    return Opcode::OrTo;
  case Op::Xor:
    return Opcode::XorTo;
  default:
    return std::nullopt;
  }
}

/// `store (op (load p), x), p` as one instruction.
bool updateInPlace(Selection &out) {
  const Value value = out.operand(0);
  const Type type = out.body.type(value);
  const std::optional<Opcode> opcode = updateFor(out.body.op(value));
  if (!opcode || !out.isOnlyUse(value, out.body.op(value)) || type.isVector() || type == kI1 ||
      out.body.details(out.current).has(kVolatile)) {
    return false;
  }
  for (size_t side = 0; side < (opcode == Opcode::SubFrom ? 1 : 2); ++side) {
    const Value old = out.body.operand(value, side);
    if (out.canFoldLoad(old, out.sizeOf(value)) && out.body.operand(old, 0) == out.operand(1)) {
      out.emit(
          *opcode, out.sizeOf(value),
          {address(out, out.operand(1)), out.regOrImmediate(out.body.operand(value, 1 - side))});
      return true;
    }
  }
  return false;
}

} // namespace

VReg load(Selection &out, Type type, const MachineAddress &from) {
  return out.compute(isInVectorRegister(type) ? Opcode::LoadVector : Opcode::ZeroExtend,
                     type.storeSize(), {from});
}

void store(Selection &out, Value value, const MachineAddress &to) {
  const Type type = out.body.type(value);
  if (isInVectorRegister(type)) {
    out.emit(Opcode::StoreVector, out.sizeOf(value), {to, out.reg(value)});
  } else if (type == kI1) {
    // LLVM's code counts on the rest of the byte being zero.
    out.emit(Opcode::Store, kByte, {to, out.extended(value, false)});
  } else {
    out.emit(Opcode::Store, out.sizeOf(value), {to, out.regOrImmediate(value)});
  }
}

void selectStore(Selection &out) {
  if (!updateInPlace(out)) {
    store(out, out.operand(0), address(out, out.operand(1)));
  }
}

void copyBytes(Selection &out, MachineAddress to, MachineAddress from, uint32_t size) {
  if (size >= kLongCopy) {
    out.emit(Opcode::CopyBytes, kQword,
             {out.temporary(), out.temporary(), out.temporary(),
              out.compute(Opcode::Lea, kQword, {to}), out.compute(Opcode::Lea, kQword, {from}),
              out.integerConstant(size)});
    return;
  }
  while (size != 0) {
    const uint32_t piece = std::min(std::bit_floor(size), kVectorSize);
    const bool isVector = piece == kVectorSize;
    const VReg bytes =
        out.compute(isVector ? Opcode::LoadVector : Opcode::ZeroExtend, piece, {from});
    out.emit(isVector ? Opcode::StoreVector : Opcode::Store, piece, {to, bytes});
    to.memory.displacement += static_cast<int32_t>(piece);
    from.memory.displacement += static_cast<int32_t>(piece);
    size -= piece;
  }
}

void placeSlot(Selection &out, Value slot) {
  if (const uint16_t alignment = out.body.details(slot).alignment; alignment <= kStackAlignment) {
    const int32_t offset = out.reserveFrame(out.body.immediate(slot), alignment);
    out.infoOf(slot).reg = out.addressConstant(at(Base::Frame, offset).memory);
  }
}

VReg selectSlot(Selection &out) {
  if (out.infoOf(out.current).reg) {
    return out.infoOf(out.current).reg;
  }
  const int64_t alignment = out.body.details(out.current).alignment;
  const int64_t spare = alignment - kStackAlignment;
  const int32_t offset =
      out.reserveFrame(std::max(out.body.immediate(out.current), 1U) + spare, kStackAlignment);
  const VReg highest = out.compute(Opcode::Lea, kQword, {at(Base::Frame, offset + spare)});
  return out.compute(Opcode::And, kQword, {highest, -alignment});
}

VReg selectAlloca(Selection &out) {
  out.code.movesStackPointer = true;
  const VReg padded =
      out.compute(Opcode::Sum, kQword, {out.reg(out.operand(0)), kStackAlignment - 1});
  out.emit(Opcode::GrowStack, kQword,
           {out.compute(Opcode::And, kQword, {padded, -int64_t{kStackAlignment}})});
  return out.compute(Opcode::ReadStackTop, kQword, {});
}

void selectStackRestore(Selection &out) {
  if (out.body.op(out.current) != Op::StackRestore) {
    return out.refuseInstruction();
  }
  out.code.movesStackPointer = true;
  out.emit(Opcode::SetStackTop, kQword, {out.reg(out.operand(0))});
}

} // namespace lockstep::x64
