#include "backend/codegen/legalize/lower.h"

namespace lockstep::codegen::legalizer {
namespace {

using ir::Shape;

/// For ops that only move bits. `firstValue` and `valueCount` name the operands of the result's
/// type; the others are shared by all parts.
Value lowerPartByPart(Rewriter &out, const Instruction &instruction, unsigned firstValue,
                      unsigned valueCount) {
  const Parts parts = partsOf(instruction.type());
  ValueList results;
  for (unsigned index = 0; index < parts.count; ++index) {
    Instruction piece = instruction;
    piece.types = {parts.type};
    for (unsigned operand = firstValue; operand < firstValue + valueCount; ++operand) {
      piece.operands[operand] = out.part(instruction.operands[operand], index);
    }
    results.push(out.emit(piece).first);
  }
  return out.compose(instruction.type(), results);
}

Results lowerInteger(Rewriter &out, const Instruction &instruction) {
  const Type type = out.type(instruction.x());
  if (type.isVector()) {
    return lowerLanewise(out, instruction);
  }
  if (isExpandedAtEveryWidth(instruction.op)) {
    return expandInteger(out, instruction);
  }
  if (type == kI128) {
    return expandWide(out, instruction);
  }
  if (instruction.op == Op::BitReverse && hasMachineWidth(type)) {
    return expandBitReverse(out, instruction.x());
  }
  if (instruction.op == Op::CtPop && (type == kI32 || type == kI64)) {
    return expandBitCount(out, instruction.x());
  }
  return promote(out, instruction);
}

/// The rest of the ops that work on each lane alone.
Results lowerNumeric(Rewriter &out, const Instruction &instruction) {
  const Type from = out.type(instruction.x());
  if (from.isVector()) {
    return lowerLanewise(out, instruction);
  }
  if (from == kF16 || instruction.type() == kF16) {
    return lowerHalf(out, instruction);
  }
  const Shape shape = ir::shapeOf(instruction.op);
  if (shape == Shape::FloatToInt) {
    return lowerFloatToInt(out, instruction);
  }
  if (shape == Shape::IntToFloat) {
    return lowerIntToFloat(out, instruction);
  }
  return from.isInteger() ? lowerIntegerCast(out, instruction) : lowerFloat(out, instruction);
}

Value lowerPointerOp(Rewriter &out, Instruction instruction) {
  if (instruction.op == Op::PtrToInt) {
    const Value address = out.cast(Op::PtrToInt, instruction.x(), kI64);
    return out.resize(address, instruction.type(), Extension::Zero);
  }
  if (instruction.op == Op::IntToPtr) {
    return out.cast(Op::IntToPtr, out.resize(instruction.x(), kI64, Extension::Zero), kPtr);
  }
  instruction.operands[1] = out.resize(instruction.y(), kI64, Extension::Sign);
  return out.emit(instruction).first;
}

} // namespace

Results lower(Rewriter &out, const Instruction &instruction) {
  switch (ir::shapeOf(instruction.op)) {
  case Shape::IntUnary:
  case Shape::ByteSwap:
  case Shape::IntBinary:
  case Shape::IntTernary:
  case Shape::Overflow:
  case Shape::IntCompare:
    return lowerInteger(out, instruction);
  case Shape::FloatUnary:
  case Shape::FloatBinary:
  case Shape::FloatTernary:
  case Shape::Ldexp:
  case Shape::Frexp:
  case Shape::FloatCompare:
  case Shape::IntNarrow:
  case Shape::IntWiden:
  case Shape::FloatNarrow:
  case Shape::FloatWiden:
  case Shape::FloatToInt:
  case Shape::IntToFloat:
    return lowerNumeric(out, instruction);
  case Shape::Select:
    if (out.type(instruction.x()).isVector()) {
      return lowerLanewise(out, instruction);
    }
    return lowerPartByPart(out, instruction, 1, 2);
  case Shape::Identity:
    // A comparison fixes the lanes of its mask. Other parts may be poison that selection exploits.
    if (instruction.op == Op::Freeze && !isInRegisters(out, instruction.x())) {
      return lowerPartByPart(out, instruction, 0, 1);
    }
    return instruction.x();
  case Shape::Bind:
    return lowerPartByPart(out, instruction, 0, 1);
  case Shape::Bitcast:
    return lowerBitcast(out, instruction.x(), instruction.type());
  case Shape::PtrToInt:
  case Shape::IntToPtr:
  case Shape::PtrAdd:
    return lowerPointerOp(out, instruction);
  case Shape::Splat:
    return lowerSplat(out, instruction);
  case Shape::ExtractElement:
    return lowerExtract(out, instruction);
  case Shape::InsertElement:
    return lowerInsert(out, instruction);
  case Shape::Shuffle:
    return lowerShuffle(out, instruction);
  case Shape::IntReduce:
  case Shape::FloatReduce:
  case Shape::OrderedReduce:
    return lowerReduction(out, instruction);
  case Shape::Load:
    return lowerLoad(out, instruction);
  case Shape::Store:
    lowerStore(out, instruction);
    break;
  case Shape::StoreTrunc:
    lowerTruncatingStore(out, instruction);
    break;
  case Shape::MemCopy:
    lowerMemCopy(out, instruction);
    break;
  case Shape::MemSet:
    lowerMemSet(out, instruction);
    break;
  case Shape::AtomicLoad:
    return lowerAtomicLoad(out, instruction);
  case Shape::AtomicStore:
    lowerAtomicStore(out, instruction);
    break;
  case Shape::AtomicRmw:
    return lowerAtomicRmw(out, instruction);
  case Shape::CmpXchg:
    return lowerCmpXchg(out, instruction);
  case Shape::VaArg:
    return out.context().target().calls.lowerVaArg(out, instruction.type(), instruction.x());
  case Shape::VaCopy:
    lowerVaCopy(out, instruction.x(), instruction.y());
    break;
  case Shape::PointerEffect:
    // Lifetime markers and va.end need no code.
    if (instruction.op == Op::AllocaFree) {
      lowerAllocaFree(out, instruction.x());
    }
    break;
  // These have any number of operands, and legalize.cpp takes them straight to their rules.
  case Shape::Call:
  case Shape::Guard:
  case Shape::ExitCall:
  case Shape::Phi:
  case Shape::Switch:
  case Shape::Ret:
  // These exist only in a form that is selected.
  case Shape::Leaf:
  case Shape::Slot:
  case Shape::Alloca:
  case Shape::StackSave:
  case Shape::CmpXchgPair:
  case Shape::Fence:
  case Shape::PinnedLoad:
  case Shape::PinnedStore:
  case Shape::Br:
  case Shape::CondBr:
  case Shape::IndirectBr:
  case Shape::Unreachable:
    break;
  }
  return {};
}

} // namespace lockstep::codegen::legalizer
