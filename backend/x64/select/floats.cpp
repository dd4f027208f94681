#include "backend/ir/bits.h"
#include "backend/x64/select/topics.h"

#include <array>
#include <utility>

// Float arithmetic, scalar and packed, and casts.
namespace lockstep::x64 {
namespace {

using enum Opcode;

/// For f32, f64, and the vectors of each.
using FloatOpcodes = std::array<Opcode, 4>;

Opcode pick(const FloatOpcodes &opcodes, Type type) {
  return opcodes[(type.isVector() ? 2 : 0) + (type.element() == kF64 ? 1 : 0)];
}

/// The immediate of `roundsd`, which also asks it not to signal an inexact result.
enum class Rounding : uint8_t { ToEven = 8, Down, Up, ToZero };

VReg selectFloatSign(Selection &out) {
  const Type lane = out.body.type(out.current).element();
  const auto sign = static_cast<uint64_t>(ir::signBit(lane.bits()));
  const auto masked = [&](Opcode opcode, Value value, uint64_t mask) {
    return out.packed(opcode, out.reg(value), out.splatConstant(lane.storeSize(), mask));
  };
  switch (out.body.op(out.current)) {
  case Op::FNeg:
    return masked(Xorps, out.operand(0), sign);
  case Op::FAbs:
    return masked(Andps, out.operand(0), ~sign);
  case Op::CopySign: {
    const VReg magnitude = masked(Andps, out.operand(0), ~sign);
    return out.packed(Orps, magnitude, masked(Andps, out.operand(1), sign));
  }
  default:
    return {};
  }
}

} // namespace

VReg selectFloat(Selection &out) {
  const Type type = out.body.type(out.current);
  const unsigned size = out.sizeOf(out.current);
  const auto binary = [&](const FloatOpcodes &opcodes) {
    const auto [left, right] = out.commutedOperands(size);
    return out.compute(pick(opcodes, type), size, {out.reg(left), out.regOrMemory(right, size)});
  };
  const auto round = [&](Rounding rounding) {
    return out.compute(pick({Roundss, Roundsd, Roundps, Roundpd}, type), size,
                       {out.reg(out.operand(0)), std::to_underlying(rounding)});
  };
  switch (out.body.op(out.current)) {
  case Op::FAdd:
    return binary({Addss, Addsd, Addps, Addpd});
  case Op::FSub:
    return binary({Subss, Subsd, Subps, Subpd});
  case Op::FMul:
    return binary({Mulss, Mulsd, Mulps, Mulpd});
  case Op::FDiv:
    return binary({Divss, Divsd, Divps, Divpd});
  case Op::Sqrt:
    return out.compute(pick({Sqrtss, Sqrtsd, Sqrtps, Sqrtpd}, type), size,
                       {out.reg(out.operand(0))});
  case Op::Fma:
    return out.compute(
        pick({Vfmadd213ss, Vfmadd213sd, Vfmadd213ps, Vfmadd213pd}, type), size,
        {out.reg(out.operand(0)), out.reg(out.operand(1)), out.regOrMemory(out.operand(2), size)});
  case Op::Floor:
    return round(Rounding::Down);
  case Op::Ceil:
    return round(Rounding::Up);
  case Op::RoundToZero:
    return round(Rounding::ToZero);
  case Op::RoundEven:
  case Op::Rint:
  case Op::NearbyInt:
    return round(Rounding::ToEven);
  default:
    return selectFloatSign(out);
  }
}

VReg selectFloatMinMax(Selection &out) {
  const Value comparison = out.operand(0);
  if (out.body.op(comparison) != Op::FCmp) {
    return {};
  }
  Predicate predicate = out.body.details(comparison).predicate;
  Value left = out.body.operand(comparison, 0);
  Value right = out.body.operand(comparison, 1);
  if (left != out.operand(1)) {
    std::swap(left, right);
    predicate = ir::swapped(predicate);
  }
  if (left != out.operand(1) || right != out.operand(2) ||
      (predicate != Predicate::FOlt && predicate != Predicate::FOgt)) {
    return {};
  }
  constexpr FloatOpcodes kMinimum{Minss, Minsd, Minps, Minpd};
  constexpr FloatOpcodes kMaximum{Maxss, Maxsd, Maxps, Maxpd};
  return out.compute(
      pick(predicate == Predicate::FOlt ? kMinimum : kMaximum, out.body.type(out.current)),
      out.sizeOf(out.current), {out.reg(left), out.reg(right)});
}

VReg selectCast(Selection &out) {
  const Value value = out.operand(0);
  const Op op = out.body.op(out.current);
  const unsigned from = out.sizeOf(value);
  const unsigned to = out.sizeOf(out.current);
  if (out.body.type(out.current).isVector()) {
    const bool converts = op == Op::SIToFP || op == Op::FPToSI;
    return converts && out.body.type(value).lanes() == kVectorSize / kDword
               ? out.compute(op == Op::SIToFP ? Cvtdq2ps : Cvttps2dq, kVectorSize, {out.reg(value)})
               : VReg{};
  }
  switch (op) {
  case Op::Trunc:
    return out.reg(value);
  case Op::ZExt:
  case Op::SExt:
    return out.extended(value, op == Op::SExt, to);
  case Op::FPExt:
    return out.compute(Cvtss2sd, from, {out.reg(value)});
  case Op::FPTrunc:
    return out.compute(Cvtsd2ss, from, {out.reg(value)});
  case Op::SIToFP:
    return out.compute(IntToFloat, out.wordSizeOf(value), {out.extended(value, true)}, to);
  case Op::FPToSI:
    return out.compute(FloatToInt, out.wordSizeOf(out.current), {out.reg(value)}, from);
  // An unsigned value of up to 32 bits fits a signed one of 64.
  case Op::UIToFP:
    return from < kQword ? out.compute(IntToFloat, kQword, {out.extended(value, false, kQword)}, to)
                         : VReg{};
  case Op::FPToUI:
    return to < kQword ? out.compute(FloatToInt, kQword, {out.reg(value)}, from) : VReg{};
  default:
    return {};
  }
}

VReg selectBitcast(Selection &out) {
  const bool toVector = isInVectorRegister(out.body.type(out.current));
  if (toVector == isInVectorRegister(out.body.type(out.operand(0)))) {
    return out.reg(out.operand(0));
  }
  return out.compute(toVector ? ToVector : FromVector, out.sizeOf(out.current),
                     {out.reg(out.operand(0))});
}

} // namespace lockstep::x64
