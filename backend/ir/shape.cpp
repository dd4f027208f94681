#include "backend/ir/bits.h"
#include "backend/ir/typing.h"

#include <bit>

// What follows from a shape alone, whatever the operands are.
namespace lockstep::ir {

bool statesType(Shape shape) {
  using enum Shape;
  const bool cast = shape >= IntNarrow && shape <= IntToPtr;
  return cast || shape == Splat || shape == Load || shape == AtomicLoad || shape == VaArg ||
         shape == PinnedLoad || shape == Phi;
}

bool takesAlignment(Shape shape) {
  using enum Shape;
  return shape == Slot || (shape >= Load && shape <= CmpXchgPair);
}

bool takesImmediate(Shape shape) {
  using enum Shape;
  return shape == Slot || shape == PtrAdd || shape == Call || shape == Guard || shape == ExitCall ||
         shape == PinnedLoad || shape == PinnedStore || shape == CondBr;
}

uint16_t defaultAlignment(Shape shape, Type stated, Type first, Type second) {
  switch (shape) {
  case Shape::Slot:
    return kAllocaAlignment;
  case Shape::Load:
  case Shape::AtomicLoad:
  case Shape::StoreTrunc:
    return naturalAlignment(stated);
  case Shape::Store:
  case Shape::AtomicStore:
    return naturalAlignment(first);
  case Shape::AtomicRmw:
  case Shape::CmpXchg:
    return naturalAlignment(second);
  default:
    return 1;
  }
}

std::optional<unsigned> operandCount(Shape shape) {
  using enum Shape;
  constexpr unsigned kPointerAndTwoPairs = 5;
  switch (shape) {
    // clang-format off
  case Leaf: case Slot: case StackSave: case Fence: case PinnedLoad: case Br: case Unreachable:
    return 0;
  case IntUnary: case ByteSwap: case Identity: case FloatUnary: case Frexp: case IntNarrow:
  case IntWiden: case FloatNarrow: case FloatWiden: case FloatToInt: case IntToFloat: case Bitcast:
  case PtrToInt: case IntToPtr: case Splat: case IntReduce: case FloatReduce: case Alloca:
  case PointerEffect: case Load: case AtomicLoad: case VaArg: case PinnedStore: case CondBr:
  case IndirectBr:
    return 1;
  case IntBinary: case Overflow: case IntCompare: case FloatBinary: case Ldexp: case FloatCompare:
  case ExtractElement: case OrderedReduce: case PtrAdd: case Store: case StoreTrunc:
  case AtomicStore: case AtomicRmw: case VaCopy: case Bind:
    return 2;
  case IntTernary: case Select: case FloatTernary: case InsertElement: case Shuffle: case MemCopy:
  case MemSet: case CmpXchg:
    return 3;
  case CmpXchgPair:
    return kPointerAndTwoPairs;
  case Call: case Guard: case ExitCall: case Phi: case Switch: case Ret:
    break;
    // clang-format on
  }
  return std::nullopt;
}

bool isValidCast(Op op, Type from, Type to) {
  if (!from.isValue() || !to.isValue()) {
    return false;
  }
  const bool sameLanes = from.isVector() == to.isVector() && from.lanes() == to.lanes();
  const bool integers = sameLanes && from.isInteger() && to.isInteger();
  const bool floats = sameLanes && from.isFloat() && to.isFloat();
  switch (shapeOf(op)) {
  case Shape::IntNarrow:
    return integers && to.bits() < from.bits();
  case Shape::IntWiden:
    return integers && to.bits() > from.bits();
  case Shape::FloatNarrow:
    return floats && to.bits() < from.bits();
  case Shape::FloatWiden:
    return floats && to.bits() > from.bits();
  case Shape::FloatToInt:
    return sameLanes && from.isFloat() && to.isInteger();
  case Shape::IntToFloat:
    return sameLanes && from.isInteger() && to.isFloat();
  case Shape::Bitcast:
    return !from.isPointer() && !to.isPointer() && from.totalBits() == to.totalBits();
  case Shape::PtrToInt:
    return sameLanes && from.isPointer() && to.isInteger();
  case Shape::IntToPtr:
    return sameLanes && from.isInteger() && to.isPointer();
  default:
    return false;
  }
}

bool isAtomicType(Type type) {
  return type.isScalar() && type.bits() >= kBitsPerByte && std::has_single_bit(type.bits());
}

Signature exitHandlerSignature() { return {.results = {kI64}, .params = {kI32, kPtr, kI64}}; }

} // namespace lockstep::ir
