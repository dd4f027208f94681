#include "backend/codegen/legalize/lower.h"

#include <array>

namespace lockstep::codegen::legalizer {
namespace {

Value toBits(Rewriter &out, Value x) {
  return out.type(x).isPointer() ? out.cast(Op::PtrToInt, x, kI64) : out.asInteger(x);
}

Value fromBits(Rewriter &out, Value bits, Type type) {
  return out.cast(type.isPointer() ? Op::IntToPtr : Op::Bitcast, bits, type);
}

/// What the operation writes.
Value updated(Rewriter &out, RmwOp rmw, Value old, Value x) {
  switch (rmw) {
  case RmwOp::None:
  case RmwOp::Xchg:
    break;
  case RmwOp::Add:
    return out.apply(Op::Add, old, x);
  case RmwOp::Sub:
    return out.apply(Op::Sub, old, x);
  case RmwOp::And:
    return out.apply(Op::And, old, x);
  case RmwOp::Nand:
    return out.apply(Op::Xor, out.apply(Op::And, old, x), ~Bits{0});
  case RmwOp::Or:
    return out.apply(Op::Or, old, x);
  case RmwOp::Xor:
    return out.apply(Op::Xor, old, x);
  case RmwOp::Max:
    return out.apply(Op::SMax, old, x);
  case RmwOp::Min:
    return out.apply(Op::SMin, old, x);
  case RmwOp::UMax:
    return out.apply(Op::UMax, old, x);
  case RmwOp::UMin:
    return out.apply(Op::UMin, old, x);
  case RmwOp::FAdd:
    return out.apply(Op::FAdd, old, x);
  case RmwOp::FSub:
    return out.apply(Op::FSub, old, x);
  case RmwOp::FMax:
    return out.apply(Op::MaxNum, old, x);
  case RmwOp::FMin:
    return out.apply(Op::MinNum, old, x);
  }
  return x;
}

/// The first load is only a guess, so it may tear. Floats are compared as bits, or a NaN would
/// loop for ever.
Value updateInLoop(Rewriter &out, const Instruction &instruction) {
  const Value pointer = instruction.x();
  const Type type = instruction.type();
  const Type bitsType = integersLike(type);
  const Value guess = out.load(bitsType, pointer, 0, instruction.details);
  const Block before = out.block();
  const Block loop = out.createFollowingBlock();
  out.branch(loop);

  out.moveTo(loop);
  const Value expected = out.phi(bitsType);
  out.addIncoming(expected, guess, before);
  const Value replacement = toBits(
      out, updated(out, instruction.details.rmw, fromBits(out, expected, type), instruction.y()));
  Details exchange = instruction.details;
  exchange.rmw = RmwOp::None;
  exchange.failureOrdering = Ordering::Monotonic;
  const auto [found, replaced] =
      out.emit({Op::CmpXchg, {bitsType, kI1}, {pointer, expected, replacement}, exchange});
  out.addIncoming(expected, found, loop);
  const Block after = out.createFollowingBlock();
  out.branch(replaced, after, loop);

  out.moveTo(after);
  return fromBits(out, found, type);
}

/// Returns the old value.
Value exchangeWide(Rewriter &out, const Instruction &instruction) {
  const Value pointer = instruction.x();
  const Value expected = instruction.y();
  const Value replacement = instruction.z();
  const std::array operands{pointer, out.part(expected, 0), out.part(expected, 1),
                            out.part(replacement, 0), out.part(replacement, 1)};
  const Value low =
      out.placeIfTargetSelects(Op::CmpXchgPair, {kI64, kI64}, operands, instruction.details);
  if (low) {
    return joinWords(out, low, out.body().second(low));
  }
  return callHelper(out, Helper::CmpXchg128, {kI128}, {pointer, expected, replacement}).first;
}

} // namespace

Value lowerAtomicLoad(Rewriter &out, const Instruction &instruction) {
  if (instruction.type() == kI128) {
    return callHelper(out, Helper::AtomicLoad128, {kI128}, {instruction.x()}).first;
  }
  Instruction onBits = instruction;
  onBits.types = {integersLike(instruction.type())};
  return fromBits(out, out.emit(onBits).first, instruction.type());
}

void lowerAtomicStore(Rewriter &out, const Instruction &instruction) {
  const Value bits = toBits(out, instruction.x());
  Details details = instruction.details;
  if (out.type(bits) != kI128) {
    out.emit({Op::AtomicStore, {}, {bits, instruction.y()}, details});
    return;
  }
  details.rmw = RmwOp::Xchg;
  details.ordering = Ordering::SeqCst;
  out.emit({Op::AtomicRmw, {kI128}, {instruction.y(), bits}, details});
}

Value lowerAtomicRmw(Rewriter &out, const Instruction &instruction) {
  const Type type = instruction.type();
  if (instruction.details.rmw != RmwOp::Xchg || type == kI128) {
    return updateInLoop(out, instruction);
  }
  Instruction onBits = instruction;
  onBits.types = {integersLike(type)};
  onBits.operands[1] = toBits(out, instruction.y());
  return fromBits(out, out.emit(onBits).first, type);
}

Results lowerCmpXchg(Rewriter &out, const Instruction &instruction) {
  if (instruction.type() == kI128) {
    const Value old = exchangeWide(out, instruction);
    return {old, out.compare(Predicate::Eq, old, instruction.y())};
  }
  const auto [old, replaced] =
      out.emit({Op::CmpXchg,
                {kI64, kI1},
                {instruction.x(), toBits(out, instruction.y()), toBits(out, instruction.z())},
                instruction.details});
  return {fromBits(out, old, instruction.type()), replaced};
}

} // namespace lockstep::codegen::legalizer
