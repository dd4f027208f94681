#include "backend/ir/bits.h"
#include "backend/x64/select/selector.h"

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

} // namespace

VReg Selector::selectFloat() {
  const Type type = body_.type(current_);
  const unsigned size = sizeOf(current_);
  const auto binary = [&](const FloatOpcodes &opcodes) {
    const auto [left, right] = commutedOperands(size);
    return compute(pick(opcodes, type), size, {reg(left), regOrMemory(right, size)});
  };
  const auto round = [&](Rounding rounding) {
    return compute(pick({Roundss, Roundsd, Roundps, Roundpd}, type), size,
                   {reg(operand(0)), std::to_underlying(rounding)});
  };
  switch (body_.op(current_)) {
  case Op::FAdd:
    return binary({Addss, Addsd, Addps, Addpd});
  case Op::FSub:
    return binary({Subss, Subsd, Subps, Subpd});
  case Op::FMul:
    return binary({Mulss, Mulsd, Mulps, Mulpd});
  case Op::FDiv:
    return binary({Divss, Divsd, Divps, Divpd});
  case Op::Sqrt:
    return compute(pick({Sqrtss, Sqrtsd, Sqrtps, Sqrtpd}, type), size, {reg(operand(0))});
  case Op::Fma:
    return compute(pick({Vfmadd213ss, Vfmadd213sd, Vfmadd213ps, Vfmadd213pd}, type), size,
                   {reg(operand(0)), reg(operand(1)), regOrMemory(operand(2), size)});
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
    return selectFloatSign();
  }
}

VReg Selector::selectFloatSign() {
  const Type lane = body_.type(current_).element();
  const auto sign = static_cast<uint64_t>(ir::signBit(lane.bits()));
  const auto masked = [&](Opcode opcode, Value value, uint64_t mask) {
    return packed(opcode, reg(value), splatConstant(lane.storeSize(), mask));
  };
  switch (body_.op(current_)) {
  case Op::FNeg:
    return masked(Xorps, operand(0), sign);
  case Op::FAbs:
    return masked(Andps, operand(0), ~sign);
  case Op::CopySign: {
    const VReg magnitude = masked(Andps, operand(0), ~sign);
    return packed(Orps, magnitude, masked(Andps, operand(1), sign));
  }
  default:
    return {};
  }
}

/// `minsd` is exactly `a < b ? a : b`, for NaNs and zeros too. No register if this is not that.
VReg Selector::selectFloatMinMax() {
  const Value comparison = operand(0);
  if (body_.op(comparison) != Op::FCmp) {
    return {};
  }
  Predicate predicate = body_.details(comparison).predicate;
  Value left = body_.operand(comparison, 0);
  Value right = body_.operand(comparison, 1);
  if (left != operand(1)) {
    std::swap(left, right);
    predicate = ir::swapped(predicate);
  }
  if (left != operand(1) || right != operand(2) ||
      (predicate != Predicate::FOlt && predicate != Predicate::FOgt)) {
    return {};
  }
  constexpr FloatOpcodes kMinimum{Minss, Minsd, Minps, Minpd};
  constexpr FloatOpcodes kMaximum{Maxss, Maxsd, Maxps, Maxpd};
  return compute(pick(predicate == Predicate::FOlt ? kMinimum : kMaximum, body_.type(current_)),
                 sizeOf(current_), {reg(left), reg(right)});
}

VReg Selector::selectCast() {
  const Value value = operand(0);
  const Op op = body_.op(current_);
  const unsigned from = sizeOf(value);
  const unsigned to = sizeOf(current_);
  if (body_.type(current_).isVector()) {
    const bool converts = op == Op::SIToFP || op == Op::FPToSI;
    return converts && body_.type(value).lanes() == kVectorSize / kDword
               ? compute(op == Op::SIToFP ? Cvtdq2ps : Cvttps2dq, kVectorSize, {reg(value)})
               : VReg{};
  }
  switch (op) {
  case Op::Trunc:
    return reg(value);
  case Op::ZExt:
  case Op::SExt:
    return extended(value, op == Op::SExt, to);
  case Op::FPExt:
    return compute(Cvtss2sd, from, {reg(value)});
  case Op::FPTrunc:
    return compute(Cvtsd2ss, from, {reg(value)});
  case Op::SIToFP:
    return compute(IntToFloat, wordSizeOf(value), {extended(value, true)}, to);
  case Op::FPToSI:
    return compute(FloatToInt, wordSizeOf(current_), {reg(value)}, from);
  // An unsigned value of up to 32 bits fits a signed one of 64.
  case Op::UIToFP:
    return from < kQword ? compute(IntToFloat, kQword, {extended(value, false, kQword)}, to)
                         : VReg{};
  case Op::FPToUI:
    return to < kQword ? compute(FloatToInt, kQword, {reg(value)}, from) : VReg{};
  default:
    return {};
  }
}

VReg Selector::selectBitcast() {
  const bool toVector = isInVectorRegister(body_.type(current_));
  if (toVector == isInVectorRegister(body_.type(operand(0)))) {
    return reg(operand(0));
  }
  return compute(toVector ? ToVector : FromVector, sizeOf(current_), {reg(operand(0))});
}

} // namespace lockstep::x64
