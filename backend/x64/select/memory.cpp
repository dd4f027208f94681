#include "backend/ir/bits.h"
#include "backend/x64/select/selector.h"

#include <algorithm>
#include <bit>
#include <utility>

// Address modes, plain loads and stores, and the stack.
namespace lockstep::x64 {
namespace {

using namespace codegen;

constexpr unsigned kLongestAddressChain = 4;
constexpr int64_t kMaxScale = 8;
constexpr int64_t kMaxScaleShift = 3;
/// From this size, `rep movsb` is shorter than moves and not much slower.
constexpr uint32_t kLongCopy = 256;

bool addDisplacement(Memory &memory, int64_t offset, int64_t scale) {
  const ir::SignedBits sum = ir::SignedBits{offset} * scale + memory.displacement;
  if (sum < -kMaxDisplacement || sum > kMaxDisplacement) {
    return false;
  }
  memory.displacement = static_cast<int32_t>(sum);
  return true;
}

bool isScale(int64_t scale) {
  return scale <= kMaxScale && std::has_single_bit(static_cast<uint64_t>(scale));
}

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

} // namespace

MachineAddress Selector::address(Value pointer) {
  MachineAddress result;
  for (unsigned step = 0; step < kLongestAddressChain && body_.op(pointer) == Op::PtrAdd; ++step) {
    // An index from another block would keep two registers busy in place of one.
    const bool mayIndex = !result.index && body_.blockOf(pointer) == block_;
    if (!absorbOffset(body_.operand(pointer, 1), body_.immediate(pointer), mayIndex, result)) {
      break;
    }
    pointer = body_.operand(pointer, 0);
  }
  return withBase(pointer, result);
}

MachineAddress Selector::withBase(Value pointer, MachineAddress result) {
  const std::optional<Memory> fixed = fixedMemory(pointer);
  // An address relative to the instruction has no index.
  if (fixed && (fixed->base != Base::Data || !result.index)) {
    result.memory.base = fixed->base;
    result.memory.displacement += fixed->displacement;
  } else {
    result.memory.base = Base::Register;
    result.base = reg(pointer);
  }
  return result;
}

/// Adds `offset * scale` to an address, if that can be done. 64-bit arithmetic wraps as addresses
/// do; narrower arithmetic is absorbed only where it cannot wrap.
bool Selector::absorbOffset(Value offset, int64_t scale, bool mayIndex, MachineAddress &result) {
  if (const std::optional<int64_t> constant = constantOf(offset)) {
    return addDisplacement(result.memory, *constant, scale);
  }
  if (!mayIndex || !isScale(scale)) {
    return false;
  }
  const bool isWide = sizeOf(offset) == kQword;
  if (isWide && isOnlyUse(offset, Op::Shl)) {
    const int64_t count = constantOf(body_.operand(offset, 1)).value_or(-1);
    if (count >= 0 && count <= kMaxScaleShift && isScale(scale << count)) {
      scale <<= count;
      offset = body_.operand(offset, 0);
    }
  }
  if (isOnlyUse(offset, Op::Add) && (isWide || body_.details(offset).has(kNsw))) {
    const std::optional<int64_t> constant = constantOf(body_.operand(offset, 1));
    if (constant && addDisplacement(result.memory, *constant, scale)) {
      offset = body_.operand(offset, 0);
    }
  }
  result.memory.scale = static_cast<uint8_t>(scale);
  result.index = wideIndex(offset);
  return true;
}

VReg Selector::wideIndex(Value index) {
  return sizeOf(index) == kQword ? reg(index)
                                 : compute(Opcode::SignExtend, sizeOf(index), {reg(index)});
}

/// The place of a global or a stack slot.
std::optional<Memory> Selector::fixedMemory(Value pointer) {
  if (body_.op(pointer) == Op::GlobalAddress) {
    return at(Base::Data, symbols_.globalOffsets[body_.immediate(pointer)]).memory;
  }
  if (body_.op(pointer) == Op::Slot && infoOf(pointer).reg) {
    return code_.info(infoOf(pointer).reg).memory();
  }
  return std::nullopt;
}

VReg Selector::load(Type type, const MachineAddress &from) {
  return compute(isInVectorRegister(type) ? Opcode::LoadVector : Opcode::ZeroExtend,
                 type.storeSize(), {from});
}

void Selector::store(Value value, const MachineAddress &to) {
  const Type type = body_.type(value);
  if (isInVectorRegister(type)) {
    emit(Opcode::StoreVector, sizeOf(value), {to, reg(value)});
  } else if (type == kI1) {
    // LLVM's code counts on the rest of the byte being zero.
    emit(Opcode::Store, kByte, {to, extended(value, false)});
  } else {
    emit(Opcode::Store, sizeOf(value), {to, regOrImmediate(value)});
  }
}

void Selector::selectStore() {
  if (!updateInPlace()) {
    store(operand(0), address(operand(1)));
  }
}

/// `store (op (load p), x), p` as one instruction.
bool Selector::updateInPlace() {
  const Value value = operand(0);
  const Type type = body_.type(value);
  const std::optional<Opcode> opcode = updateFor(body_.op(value));
  if (!opcode || !isOnlyUse(value, body_.op(value)) || type.isVector() || type == kI1 ||
      body_.details(current_).has(kVolatile)) {
    return false;
  }
  for (size_t side = 0; side < (opcode == Opcode::SubFrom ? 1 : 2); ++side) {
    const Value old = body_.operand(value, side);
    if (canFoldLoad(old, sizeOf(value)) && body_.operand(old, 0) == operand(1)) {
      emit(*opcode, sizeOf(value),
           {address(operand(1)), regOrImmediate(body_.operand(value, 1 - side))});
      return true;
    }
  }
  return false;
}

void Selector::copyBytes(MachineAddress to, MachineAddress from, uint32_t size) {
  if (size >= kLongCopy) {
    emit(Opcode::CopyBytes, kQword,
         {temporary(), temporary(), temporary(), compute(Opcode::Lea, kQword, {to}),
          compute(Opcode::Lea, kQword, {from}), integerConstant(size)});
    return;
  }
  while (size != 0) {
    const uint32_t piece = std::min(std::bit_floor(size), kVectorSize);
    const bool isVector = piece == kVectorSize;
    const VReg bytes = compute(isVector ? Opcode::LoadVector : Opcode::ZeroExtend, piece, {from});
    emit(isVector ? Opcode::StoreVector : Opcode::Store, piece, {to, bytes});
    to.memory.displacement += static_cast<int32_t>(piece);
    from.memory.displacement += static_cast<int32_t>(piece);
    size -= piece;
  }
}

int32_t Selector::reserveFrame(uint64_t size, uint64_t alignment) {
  const uint64_t offset = ir::alignUp(code_.slotBytes, alignment);
  // Distinct objects have distinct addresses, empty ones too.
  const uint64_t end = offset + std::max<uint64_t>(size, 1);
  if (end > kMaxDisplacement) {
    refuse("its stack frame is too large");
    return 0;
  }
  code_.slotBytes = static_cast<uint32_t>(end);
  return static_cast<int32_t>(offset);
}

VReg Selector::selectPtrAdd() {
  const uint32_t scale = body_.immediate(current_);
  MachineAddress sum;
  if (!absorbOffset(operand(1), scale, true, sum)) {
    VReg offset = wideIndex(operand(1));
    if (std::has_single_bit(scale)) {
      offset = compute(Opcode::Shl, kQword, {offset, std::countr_zero(scale)});
    } else if (std::in_range<int32_t>(scale)) {
      offset = compute(Opcode::MultiplyBy, kQword, {offset, scale});
    } else {
      offset = compute(Opcode::Multiply, kQword, {offset, integerConstant(scale)});
    }
    return compute(Opcode::Sum, kQword, {reg(operand(0)), offset});
  }
  sum = withBase(operand(0), sum);
  if (sum.index) {
    return compute(Opcode::Lea, kQword, {sum});
  }
  return sum.base ? compute(Opcode::Sum, kQword, {sum.base, sum.memory.displacement})
                  : addressConstant(sum.memory);
}

/// A slot that needs more alignment than the stack has gets room to spare, and is aligned within
/// that. The frame itself then never has to be.
VReg Selector::selectSlot() {
  if (infoOf(current_).reg) {
    return infoOf(current_).reg;
  }
  const int64_t alignment = body_.details(current_).alignment;
  const int64_t spare = alignment - kStackAlignment;
  const int32_t offset =
      reserveFrame(std::max(body_.immediate(current_), 1U) + spare, kStackAlignment);
  const VReg highest = compute(Opcode::Lea, kQword, {at(Base::Frame, offset + spare)});
  return compute(Opcode::And, kQword, {highest, -alignment});
}

VReg Selector::selectAlloca() {
  code_.movesStackPointer = true;
  const VReg padded = compute(Opcode::Sum, kQword, {reg(operand(0)), kStackAlignment - 1});
  emit(Opcode::GrowStack, kQword,
       {compute(Opcode::And, kQword, {padded, -int64_t{kStackAlignment}})});
  return compute(Opcode::ReadStackTop, kQword, {});
}

void Selector::selectPointerEffect() {
  if (body_.op(current_) == Op::StackRestore) {
    code_.movesStackPointer = true;
    emit(Opcode::SetStackTop, kQword, {reg(operand(0))});
  } else if (body_.op(current_) == Op::VaStart) {
    selectVaStart();
  } else {
    refuseInstruction();
  }
}

/// Memory is taken as a home only if reaching it needs no register: a global plus a constant.
VReg Selector::selectBind() {
  Value pointer = operand(1);
  MachineAddress home;
  for (unsigned step = 0;
       step < kLongestAddressChain && body_.op(pointer) == Op::PtrAdd &&
       absorbOffset(body_.operand(pointer, 1), body_.immediate(pointer), false, home);
       ++step) {
    pointer = body_.operand(pointer, 0);
  }
  if (body_.op(pointer) != Op::GlobalAddress ||
      module_.global(GlobalId{body_.immediate(pointer)}).constant) {
    return reg(operand(0));
  }
  const bool isVector = isInVectorRegister(body_.type(current_));
  const VReg bound =
      compute(isVector ? Opcode::CopyVector : Opcode::Copy, kQword, {reg(operand(0))});
  code_.vregs[bound.index] = {code_.info(bound).registerClass, kQword, Home::Lent, Base::Data,
                              withBase(pointer, home).memory.displacement};
  return bound;
}

} // namespace lockstep::x64
