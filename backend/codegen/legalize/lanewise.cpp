#include "backend/codegen/legalize/lower.h"

namespace lockstep::codegen::legalizer {
namespace {

/// How many lanes make a register, if that is the same for every type of the instruction but its
/// masks, and they all fill registers. Otherwise 0.
unsigned lanesPerRegister(const Rewriter &out, const Instruction &instruction) {
  const auto typeOf = [&](Value operand) { return operand ? out.type(operand) : kVoid; };
  unsigned lanes = 0;
  for (const Type type : {instruction.types.first, instruction.types.second,
                          typeOf(instruction.x()), typeOf(instruction.y())}) {
    if (type.isVoid() || isMask(type)) {
      continue;
    }
    if (!fillsRegisters(type) || (lanes != 0 && lanes != registerOf(type).lanes())) {
      return 0;
    }
    lanes = registerOf(type).lanes();
  }
  return lanes;
}

/// In what follows, a slice of one lane is a scalar.
Type sliceType(Type type, unsigned lanes) {
  return type.isVoid() || lanes == 1 ? type.element() : Type::vector(type.element(), lanes);
}

Value slice(Rewriter &out, Value x, unsigned first, unsigned lanes) {
  if (lanes == 1) {
    return lane(out, x, first);
  }
  return isMask(out.type(x)) ? sliceMask(out, x, first, lanes) : out.part(x, first / lanes);
}

Value join(Rewriter &out, Type type, const ValueList &slices) {
  if (type.isVoid()) {
    return {};
  }
  if (slices.size() == type.lanes()) {
    return gather(out, type, slices);
  }
  return isMask(type) ? joinMasks(out, type, slices) : out.compose(type, slices);
}

Results emitInSlices(Rewriter &out, const Instruction &instruction, unsigned lanes) {
  const ir::ResultTypes types = instruction.types;
  Instruction piece = instruction;
  piece.types = {sliceType(types.first, lanes), sliceType(types.second, lanes)};
  ValueList firsts;
  ValueList seconds;
  for (unsigned first = 0; first < types.first.lanes(); first += lanes) {
    for (size_t index = 0; index < instruction.usedOperands().size(); ++index) {
      piece.operands[index] = slice(out, instruction.operands[index], first, lanes);
    }
    const Results results = out.emit(piece);
    firsts.push(results.first);
    seconds.push(results.second);
  }
  return {join(out, types.first, firsts), join(out, types.second, seconds)};
}

} // namespace

Results lowerLanewise(Rewriter &out, const Instruction &instruction) {
  const unsigned lanes = lanesPerRegister(out, instruction);
  if (lanes != 0 && lanes < instruction.type().lanes()) {
    return emitInSlices(out, instruction, lanes);
  }
  if (const Value result = lowerInMaskRegisters(out, instruction)) {
    return result;
  }
  if (lanes != 0) {
    const Results expanded = instruction.type().isFloat() ? expandFloat(out, instruction)
                                                          : expandInteger(out, instruction);
    if (expanded.first) {
      return expanded;
    }
  }
  return emitInSlices(out, instruction, 1);
}

} // namespace lockstep::codegen::legalizer
