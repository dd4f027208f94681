#include "backend/x64/select/selector.h"

#include <algorithm>

// Both sides of a call: parameters, arguments, results and variadic lists.
namespace lockstep::x64 {
namespace {

using namespace codegen;

/// The fields of a `va_list`.
constexpr int32_t kGeneralOffsetField = 0;
constexpr int32_t kVectorOffsetField = 4;
constexpr int32_t kStackAreaField = 8;
constexpr int32_t kSaveAreaField = 16;
/// In the register save area.
constexpr int64_t kFirstSavedVector = kGeneralArguments.size() * kQword;

MachineAddress onStack(Base area, const ArgumentPlace &place) {
  return at(area, static_cast<int64_t>(place.offset));
}

ArgumentPlaces placesAfter(const Signature &signature) {
  ArgumentPlaces places;
  for (const Param &param : signature.params) {
    places.next(param);
  }
  return places;
}

} // namespace

void Selector::selectArguments() {
  emit(Opcode::Arguments, 0, {});
  ArgumentPlaces places;
  for (size_t index = 0; index < parameters_.size(); ++index) {
    const ArgumentPlace place = places.next(signature_.params[index]);
    if (!place.isOnStack()) {
      code_.appendOperand({parameters_[index].index, Role::Def, place.reg});
    }
  }
  if (startsVaList_) {
    saveVariadicRegisters(places);
  }

  // They are all loaded here, since a tail call may overwrite them.
  places = {};
  for (size_t index = 0; index < parameters_.size(); ++index) {
    const Param &param = signature_.params[index];
    const ArgumentPlace place = places.next(param);
    if (place.isOnStack() && param.passing != Passing::ByValue) {
      emit(isInVectorRegister(param.type) ? Opcode::LoadVector : Opcode::ZeroExtend,
           param.type.storeSize(), {parameters_[index], onStack(Base::Incoming, place)});
    }
  }
}

/// Makes the registers that the named parameters leave over results of `Arguments` too.
void Selector::saveVariadicRegisters(const ArgumentPlaces &named) {
  std::array<VReg, kGeneralArguments.size()> general;
  std::array<VReg, kVectorArguments.size()> vector;
  for (size_t index = named.generalCount(); index < general.size(); ++index) {
    general[index] = temporary();
    code_.appendOperand({general[index].index, Role::Def, kGeneralArguments[index]});
  }
  for (size_t index = named.vectorCount(); index < vector.size(); ++index) {
    vector[index] = temporary(true);
    code_.appendOperand({vector[index].index, Role::Def, kVectorArguments[index]});
  }
  for (unsigned index = named.generalCount(); index < general.size(); ++index) {
    const int64_t offset = int64_t{registerSaveArea_} + index * kQword;
    emit(Opcode::Store, kQword, {at(Base::Frame, offset), general[index]});
  }
  for (unsigned index = named.vectorCount(); index < vector.size(); ++index) {
    const int64_t offset = registerSaveArea_ + kFirstSavedVector + index * kVectorSize;
    emit(Opcode::StoreVector, kVectorSize, {at(Base::Frame, offset), vector[index]});
  }
}

void Selector::selectVaStart() {
  const ArgumentPlaces named = placesAfter(signature_);
  const VReg list = reg(operand(0));
  emit(Opcode::Store, kDword, {at(list, kGeneralOffsetField), named.generalCount() * kQword});
  emit(Opcode::Store, kDword,
       {at(list, kVectorOffsetField), kFirstSavedVector + named.vectorCount() * kVectorSize});
  const MachineAddress unnamed = onStack(Base::Incoming, {.offset = named.stackBytes()});
  emit(Opcode::Store, kQword, {at(list, kStackAreaField), addressConstant(unnamed.memory)});
  emit(Opcode::Store, kQword,
       {at(list, kSaveAreaField), addressConstant(at(Base::Frame, registerSaveArea_).memory)});
}

void Selector::selectCall() {
  const Signature &signature = module_.signature(SignatureId{body_.immediate(current_)});
  const ArgumentPlaces named = placesAfter(signature);
  if (named.stackBytes() > kMaxDisplacement) {
    return refuse("the arguments of a call are too large");
  }
  if (isTailCall(current_)) {
    passArguments(signature, Base::Incoming);
    return emitCall(Opcode::TailCall);
  }

  code_.makesCalls = true;
  VReg stackTop;
  if (named.stackAlignment() > kStackAlignment) {
    code_.movesStackPointer = true;
    stackTop = compute(Opcode::ReadStackTop, kQword, {});
    emit(Opcode::AlignStack, kQword, {static_cast<int64_t>(named.stackAlignment())});
  }
  passArguments(signature, Base::Outgoing);
  emitCall(Opcode::Call);
  ResultPlaces places;
  for (const Value result : {current_, body_.second(current_)}) {
    if (result && body_.type(result).isValue()) {
      define(result, temporary(isInVectorRegister(body_.type(result))));
      code_.appendOperand({infoOf(result).reg.index, Role::Def, places.next(body_.type(result))});
    }
  }
  if (stackTop) {
    emit(Opcode::SetStackTop, kQword, {stackTop});
  }
}

bool Selector::isTailCall(Value instruction) const {
  return instruction && body_.op(instruction) == Op::Call &&
         body_.details(instruction).tail == TailKind::Must;
}

/// As LLVM has it, `signext` and `zeroext` fill 32 bits.
VReg Selector::passed(Value value, const Param &param) {
  if (param.extension == Extension::None || isInVectorRegister(param.type)) {
    return reg(value);
  }
  return extended(value, param.extension == Extension::Sign);
}

/// Stores the arguments that go on the stack, and leaves the others in `fixedOperands_`.
void Selector::passArguments(const Signature &signature, Base area) {
  const auto arguments = body_.operands(current_).subspan(1);
  const int32_t staged = area == Base::Incoming ? stageObjects(signature) : 0;
  fixedOperands_.clear();
  ArgumentPlaces places;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Value value = arguments[index];
    const Param param =
        index < signature.params.size() ? signature.params[index] : body_.type(value);
    const ArgumentPlace place = places.next(param);
    if (param.passing == Passing::ByValue) {
      const MachineAddress object =
          area == Base::Incoming ? at(Base::Frame, staged + static_cast<int64_t>(place.offset))
                                 : at(reg(value));
      copyBytes(onStack(area, place), object, param.size);
    } else if (!place.isOnStack()) {
      fixedOperands_.push_back({passed(value, param).index, Role::Use, place.reg});
    } else if (isInVectorRegister(param.type)) {
      store(value, onStack(area, place));
    } else {
      emit(Opcode::Store, kQword, {onStack(area, place), passed(value, param)});
    }
  }
  if (signature.variadic) {
    fixedOperands_.push_back({integerConstant(places.vectorCount()).index, Role::Use, Rax});
  }
  if (area == Base::Outgoing) {
    code_.outgoingBytes = std::max(code_.outgoingBytes, static_cast<uint32_t>(places.stackBytes()));
  }
}

/// The objects of a tail call may be the very ones that it replaces, so they are first copied to
/// the frame. Returns where, to be added to their offsets among the arguments.
int32_t Selector::stageObjects(const Signature &signature) {
  const auto isObject = [](const Param &param) { return param.passing == Passing::ByValue; };
  if (std::ranges::none_of(signature.params, isObject)) {
    return 0;
  }
  const int32_t staged = reserveFrame(placesAfter(signature).stackBytes(), kStackAlignment);
  ArgumentPlaces places;
  for (size_t index = 0; index < signature.params.size(); ++index) {
    const Param &param = signature.params[index];
    const auto offset = static_cast<int64_t>(places.next(param).offset);
    if (isObject(param)) {
      copyBytes(at(Base::Frame, staged + offset), at(reg(operand(index + 1))), param.size);
    }
  }
  return staged;
}

void Selector::emitCall(Opcode opcode) {
  const Value callee = operand(0);
  if (body_.op(callee) == Op::FunctionAddress &&
      module_.isDefined(FunctionId{body_.immediate(callee)})) {
    emit(opcode, kQword, {body_.immediate(callee)});
  } else {
    emit(opcode, kQword, {reg(callee)});
  }
  for (const Operand &fixed : fixedOperands_) {
    code_.appendOperand(fixed);
  }
}

void Selector::selectReturn() {
  if (isTailCall(body_.previous(current_))) {
    return;
  }
  fixedOperands_.clear();
  ResultPlaces places;
  if (signature_.results.empty()) {
    // The callee hands the place for its result back.
    const auto place = std::ranges::find(signature_.params, Passing::StructReturn, &Param::passing);
    if (place != signature_.params.end()) {
      fixedOperands_.push_back(
          {parameters_[place - signature_.params.begin()].index, Role::Use, Rax});
    }
  }
  for (size_t index = 0; index < signature_.results.size(); ++index) {
    const Param &result = signature_.results[index];
    fixedOperands_.push_back(
        {passed(operand(index), result).index, Role::Use, places.next(result.type)});
  }
  emit(Opcode::Return, 0, {});
  for (const Operand &fixed : fixedOperands_) {
    code_.appendOperand(fixed);
  }
}

} // namespace lockstep::x64
