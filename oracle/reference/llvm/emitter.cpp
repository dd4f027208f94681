#include "oracle/reference/llvm/emitter.h"

#include "oracle/reference/values/ap_int.h"
#include "oracle/reference/values/lane.h"

namespace lockstep::oracle {

Operand Emitter::constant(ValueType type, const Lane &lane) {
  return {addConstant(llvm::SmallVector<Lane, 1>(type.size(), lane)), type};
}

Operand Emitter::number(ValueType type, const llvm::APInt &value) {
  llvm::SmallVector<Lane, 1> lanes(type.size());
  for (unsigned first = 0; first < type.size(); first += type.limbs()) {
    splitIntoLimbs(value, &lanes[first]);
  }
  return {addConstant(lanes), type};
}

Operand Emitter::number(ValueType type, uint64_t value) {
  return number(type, llvm::APInt(kPointerBits, value).zextOrTrunc(type.bits()));
}

Operand Emitter::poison(ValueType type) { return constant(type, poisonLane(Doubt::LaneIndex)); }

Operand Emitter::emit(const Computation &computation, llvm::ArrayRef<Operand> operands) {
  const Place result = reserve(computation.result.size() + computation.second().size());
  Computation &added = add(computation, operands, result).computation;
  added.bigEndian = types_.layout().isBigEndian();
  if (decoding_.choices == Choices::Made) {
    added.math &= ~kRewriteFlags;
  }
  if (added.op == Operation::MinNum || added.op == Operation::MaxNum) {
    added.immediate = decoding_.ordersZeros ? kOrdersZeros : 0;
  }
  return {result, computation.result};
}

Operand Emitter::apply(Operation op, llvm::ArrayRef<Operand> operands, MathFlags math) {
  return emit({.op = op, .math = math, .result = operands.front().type}, operands);
}

Operand Emitter::compare(Predicate predicate, Operand left, Operand right) {
  return emit({.op = left.type.isFloat() ? Operation::FCmp : Operation::ICmp,
               .predicate = predicate,
               .result = left.type.withElement(kI1)},
              {left, right});
}

Operand Emitter::select(Operand condition, Operand ifTrue, Operand ifFalse) {
  return emit({.op = Operation::Select, .result = ifTrue.type}, {condition, ifTrue, ifFalse});
}

Operand Emitter::resize(Operand value, unsigned bits, bool isSigned, Flags narrowing) {
  const ValueType type = value.type.withElement(ValueType::integer(bits));
  if (bits < value.type.bits()) {
    return emit({.op = Operation::Trunc, .flags = narrowing, .result = type}, {value});
  }
  const Operation widen = isSigned ? Operation::SExt : Operation::ZExt;
  return bits == value.type.bits() ? value : emit({.op = widen, .result = type}, {value});
}

Operand Emitter::settled(Operand value) {
  return decoding_.choices == Choices::Made ? apply(Operation::Copy, {value}) : value;
}

Operand Emitter::anyValue(Operand sample) {
  return decoding_.choices == Choices::Made ? sample
                                            : apply(Operation::Freeze, {poison(sample.type)});
}

Operand Emitter::assemble(ValueType type, llvm::ArrayRef<Operand> parts) {
  unsigned lanes = 0;
  for (const Operand &part : parts) {
    lanes += part.type.size();
  }
  const Place result = reserve(lanes);
  setList(add({.op = Operation::Assemble}, {}, result), parts);
  return {result, type};
}

Operand Emitter::eachLane(ValueType type, llvm::function_ref<Operand(unsigned)> elementAt) {
  if (!type.isVector()) {
    return elementAt(0);
  }
  llvm::SmallVector<Operand> elements;
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    elements.push_back(elementAt(lane));
  }
  return assemble(type, elements);
}

Operand Emitter::splat(ValueType vector, Operand element) {
  return eachLane(vector.withElement(element.type), [&](unsigned) { return element; });
}

Operand Emitter::steps(ValueType vector) {
  const Place first = addConstant({});
  for (unsigned lane = 0; lane < vector.lanes(); ++lane) {
    number(vector.element(), lane);
  }
  return {first, vector};
}

Operand Emitter::offset(Operand pointer, Operand index, uint64_t scale, Flags flags) {
  if (index.type.bits() > pointer.type.bits()) {
    index = resize(index, pointer.type.bits(), /*isSigned=*/true, flags & (kNuw | kNsw));
  }
  return emit({.op = Operation::PtrAdd, .flags = flags, .immediate = scale, .result = pointer.type},
              {pointer, index});
}

Operand Emitter::offset(Operand pointer, uint64_t bytes) {
  return bytes == 0 ? pointer : offset(pointer, number(types_.index(), bytes), 1);
}

Instruction &Emitter::access(Operation op, ValueType result, llvm::ArrayRef<Operand> operands,
                             uint64_t alignment, Use use) {
  const Computation computation{.op = op, .result = result};
  Instruction &instruction =
      add(computation, operands, reserve(result.size() + computation.second().size()));
  // No object is aligned to more.
  constexpr uint64_t kMostAligned = uint64_t{1} << 31U;
  instruction.alignment = static_cast<uint32_t>(std::min(alignment, kMostAligned));
  instruction.use = use;
  return instruction;
}

Operand Emitter::check(Operand value, const ValuePromise &promise) {
  if (promise == ValuePromise{}) {
    return value;
  }
  const Operand checked = apply(Operation::Check, {value});
  routine().instructions.back().first = static_cast<uint32_t>(routine().valuePromises.size());
  routine().valuePromises.push_back(promise);
  return checked;
}

} // namespace lockstep::oracle
