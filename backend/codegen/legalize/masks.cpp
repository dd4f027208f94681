#include "backend/codegen/legalize/lower.h"

#include <algorithm>
#include <array>

namespace lockstep::codegen::legalizer {
namespace {

/// Void for a mask that is not in registers.
Type registerType(const Rewriter &out, Value mask) {
  return isInRegisters(out, mask) ? out.type(out.notedParts(mask).front()) : kVoid;
}

/// The lanes from `first` on, sign-extended to fill a register of integers.
Value maskRegister(Rewriter &out, Value mask, unsigned first, Type type) {
  if (registerType(out, mask) == type) {
    return out.notedParts(mask)[first / type.lanes()];
  }
  ValueList lanes;
  for (unsigned index = 0; index < type.lanes(); ++index) {
    lanes.push(out.cast(Op::SExt, lane(out, mask, first + index), type.element()));
  }
  return gather(out, type, lanes);
}

Value compareInRegister(Rewriter &out, const Instruction &instruction) {
  const Type type = integersLike(out.type(instruction.x()));
  const Value result = out.placeIfTargetSelects(instruction.op, {type}, instruction.usedOperands(),
                                                instruction.details);
  return result ? out.compose(instruction.type(), std::array{result}) : Value{};
}

Value blend(Rewriter &out, const Instruction &instruction) {
  const Type type = instruction.type();
  const Value mask = maskRegister(out, instruction.x(), 0, integersLike(type));
  const std::array operands{mask, instruction.y(), instruction.z()};
  if (const Value blended = out.placeIfTargetSelects(Op::Select, {type}, operands, {})) {
    return blended;
  }
  const Value ifFalse = out.asInteger(instruction.z());
  const Value difference = out.apply(Op::Xor, out.asInteger(instruction.y()), ifFalse);
  return out.bitcast(out.apply(Op::Xor, ifFalse, out.apply(Op::And, difference, mask)), type);
}

Value combineMasks(Rewriter &out, const Instruction &instruction) {
  const Value x = instruction.x();
  const Value y = instruction.y();
  const Type type = registerType(out, isInRegisters(out, x) ? x : y);
  const auto fits = [&](Value mask) {
    return out.isConstant(mask) || registerType(out, mask) == type;
  };
  if (type.isVoid() || !fits(x) || !fits(y)) {
    return {};
  }
  ValueList registers;
  for (unsigned first = 0; first < instruction.type().lanes(); first += type.lanes()) {
    const Value left = maskRegister(out, x, first, type);
    registers.push(out.apply(instruction.op, left, maskRegister(out, y, first, type)));
  }
  return out.compose(instruction.type(), registers);
}

} // namespace

bool isInRegisters(const Rewriter &out, Value mask) {
  return isMask(out.type(mask)) && !out.isConstant(mask) &&
         out.type(out.notedParts(mask).front()).isVector();
}

Value maskLane(Rewriter &out, Value mask, unsigned index) {
  const unsigned count = registerType(out, mask).lanes();
  return out.cast(Op::Trunc, lane(out, out.notedParts(mask)[index / count], index % count), kI1);
}

Value sliceMask(Rewriter &out, Value mask, unsigned first, unsigned lanes) {
  const Type type = Type::vector(kI1, lanes);
  if (registerType(out, mask).lanes() == lanes) {
    return out.compose(type, std::array{out.notedParts(mask)[first / lanes]});
  }
  return subvector(out, mask, first, type);
}

Value joinMasks(Rewriter &out, Type type, std::span<const Value> slices) {
  const unsigned count = out.type(slices.front()).lanes();
  const bool inRegisters = std::ranges::all_of(
      slices, [&](Value slice) { return registerType(out, slice).lanes() == count; });
  ValueList parts;
  for (const Value slice : slices) {
    if (inRegisters) {
      parts.push(out.notedParts(slice).front());
      continue;
    }
    for (unsigned index = 0; index < count; ++index) {
      parts.push(lane(out, slice, index));
    }
  }
  return out.compose(type, parts);
}

Value lowerInMaskRegisters(Rewriter &out, const Instruction &instruction) {
  const Value x = instruction.x();
  const Type type = instruction.type();
  const bool fromLegal = isLegal(out.type(x));
  const bool extendsMask = isMask(out.type(x)) && isLegal(type);
  switch (instruction.op) {
  case Op::ICmp:
  case Op::FCmp:
    return fromLegal ? compareInRegister(out, instruction) : Value{};
  case Op::Trunc:
    return fromLegal && isMask(type) ? out.compare(Predicate::Eq, out.apply(Op::And, x, 1), 1)
                                     : Value{};
  case Op::Select:
    return extendsMask ? blend(out, instruction) : Value{};
  case Op::SExt:
    return extendsMask ? maskRegister(out, x, 0, type) : Value{};
  case Op::ZExt:
    return extendsMask ? out.apply(Op::And, maskRegister(out, x, 0, type), 1) : Value{};
  case Op::And:
  case Op::Or:
  case Op::Xor:
    return combineMasks(out, instruction);
  default:
    return {};
  }
}

} // namespace lockstep::codegen::legalizer
