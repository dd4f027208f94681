#include "backend/x64/select/calls.h"

#include "backend/x64/select/topics.h"

#include <algorithm>

namespace lockstep::x64 {
namespace {

using namespace codegen;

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

CallSelector::CallSelector(Selection &out) : out_(out) {
  ArgumentPlaces places;
  out.parameters.reserve(out.signature.params.size());
  for (const Param &param : out.signature.params) {
    const ArgumentPlace place = places.next(param);
    out.parameters.push_back(param.passing == Passing::ByValue
                                 ? out.addressConstant(onStack(Base::Incoming, place).memory)
                                 : out.temporary(isInVectorRegister(param.type)));
  }
  if (places.stackBytes() > kMaxDisplacement) {
    out.refuse("its arguments are too large");
  }
}

void CallSelector::reserveSaveArea() {
  if (!std::exchange(startsVaList_, true)) {
    registerSaveArea_ = out_.reserveFrame(kSaveAreaSize, kVectorSize);
  }
}

void CallSelector::selectArguments() {
  out_.emit(Opcode::Arguments, 0, {});
  ArgumentPlaces places;
  for (size_t index = 0; index < out_.parameters.size(); ++index) {
    const ArgumentPlace place = places.next(out_.signature.params[index]);
    if (!place.isOnStack()) {
      out_.code.appendOperand({out_.parameters[index].index, Role::Def, place.reg});
    }
  }
  if (startsVaList_) {
    saveVariadicRegisters(places);
  }

  // They are all loaded here, since a tail call may overwrite them.
  places = {};
  for (size_t index = 0; index < out_.parameters.size(); ++index) {
    const Param &param = out_.signature.params[index];
    const ArgumentPlace place = places.next(param);
    if (place.isOnStack() && param.passing != Passing::ByValue) {
      out_.emit(isInVectorRegister(param.type) ? Opcode::LoadVector : Opcode::ZeroExtend,
                param.type.storeSize(), {out_.parameters[index], onStack(Base::Incoming, place)});
    }
  }
}

/// Makes the registers that the named parameters leave over results of `Arguments` too.
void CallSelector::saveVariadicRegisters(const ArgumentPlaces &named) {
  std::array<VReg, kGeneralArguments.size()> general;
  std::array<VReg, kVectorArguments.size()> vector;
  for (size_t index = named.generalCount(); index < general.size(); ++index) {
    general[index] = out_.temporary();
    out_.code.appendOperand({general[index].index, Role::Def, kGeneralArguments[index]});
  }
  for (size_t index = named.vectorCount(); index < vector.size(); ++index) {
    vector[index] = out_.temporary(true);
    out_.code.appendOperand({vector[index].index, Role::Def, kVectorArguments[index]});
  }
  for (unsigned index = named.generalCount(); index < general.size(); ++index) {
    const int64_t offset = int64_t{registerSaveArea_} + index * kQword;
    out_.emit(Opcode::Store, kQword, {at(Base::Frame, offset), general[index]});
  }
  for (unsigned index = named.vectorCount(); index < vector.size(); ++index) {
    const int64_t offset = int64_t{registerSaveArea_} + kFirstSavedVector + index * kVectorSize;
    out_.emit(Opcode::StoreVector, kVectorSize, {at(Base::Frame, offset), vector[index]});
  }
}

void CallSelector::selectVaStart() {
  const ArgumentPlaces named = placesAfter(out_.signature);
  const VReg list = out_.reg(out_.operand(0));
  out_.emit(Opcode::Store, kDword, {at(list, kGeneralOffsetField), named.generalCount() * kQword});
  out_.emit(Opcode::Store, kDword,
            {at(list, kVectorOffsetField), kFirstSavedVector + named.vectorCount() * kVectorSize});
  const MachineAddress unnamed = onStack(Base::Incoming, {.offset = named.stackBytes()});
  out_.emit(Opcode::Store, kQword,
            {at(list, kStackAreaField), out_.addressConstant(unnamed.memory)});
  out_.emit(
      Opcode::Store, kQword,
      {at(list, kSaveAreaField), out_.addressConstant(at(Base::Frame, registerSaveArea_).memory)});
}

void CallSelector::selectCall() {
  const Signature &signature =
      out_.module.signature(SignatureId{out_.body.immediate(out_.current)});
  const ArgumentPlaces named = placesAfter(signature);
  if (named.stackBytes() > kMaxDisplacement) {
    return out_.refuse("the arguments of a call are too large");
  }
  if (out_.isTailCall(out_.current)) {
    passArguments(signature, Base::Incoming);
    return emitCall(Opcode::TailCall);
  }

  out_.code.makesCalls = true;
  VReg stackTop;
  if (named.stackAlignment() > kStackAlignment) {
    out_.code.movesStackPointer = true;
    stackTop = out_.compute(Opcode::ReadStackTop, kQword, {});
    out_.emit(Opcode::AlignStack, kQword, {static_cast<int64_t>(named.stackAlignment())});
  }
  passArguments(signature, Base::Outgoing);
  emitCall(Opcode::Call);
  ResultPlaces places;
  for (const Value result : {out_.current, out_.body.second(out_.current)}) {
    if (result && out_.body.type(result).isValue()) {
      out_.define(result, out_.temporary(isInVectorRegister(out_.body.type(result))));
      out_.code.appendOperand(
          {out_.infoOf(result).reg.index, Role::Def, places.next(out_.body.type(result))});
    }
  }
  if (stackTop) {
    out_.emit(Opcode::SetStackTop, kQword, {stackTop});
  }
}

/// As LLVM has it, `signext` and `zeroext` fill 32 bits.
VReg CallSelector::passed(Value value, const Param &param) {
  if (param.extension == Extension::None || isInVectorRegister(param.type)) {
    return out_.reg(value);
  }
  return out_.extended(value, param.extension == Extension::Sign);
}

/// Stores the arguments that go on the stack, and leaves the others in `fixedOperands_`.
void CallSelector::passArguments(const Signature &signature, Base area) {
  const auto arguments = out_.body.operands(out_.current).subspan(1);
  const int32_t staged = area == Base::Incoming ? stageObjects(signature) : 0;
  fixedOperands_.clear();
  ArgumentPlaces places;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Value value = arguments[index];
    const Param param =
        index < signature.params.size() ? signature.params[index] : out_.body.type(value);
    const ArgumentPlace place = places.next(param);
    if (param.passing == Passing::ByValue) {
      const MachineAddress object =
          area == Base::Incoming ? at(Base::Frame, staged + static_cast<int64_t>(place.offset))
                                 : at(out_.reg(value));
      copyBytes(out_, onStack(area, place), object, param.size);
    } else if (!place.isOnStack()) {
      fixedOperands_.push_back({passed(value, param).index, Role::Use, place.reg});
    } else if (isInVectorRegister(param.type)) {
      store(out_, value, onStack(area, place));
    } else {
      out_.emit(Opcode::Store, kQword, {onStack(area, place), passed(value, param)});
    }
  }
  if (signature.variadic) {
    fixedOperands_.push_back({out_.integerConstant(places.vectorCount()).index, Role::Use, Rax});
  }
  if (area == Base::Outgoing) {
    out_.code.outgoingBytes =
        std::max(out_.code.outgoingBytes, static_cast<uint32_t>(places.stackBytes()));
  }
}

/// The objects of a tail call may be the very ones that it replaces, so they are first copied to
/// the frame. Returns where, to be added to their offsets among the arguments.
int32_t CallSelector::stageObjects(const Signature &signature) {
  const auto isObject = [](const Param &param) { return param.passing == Passing::ByValue; };
  if (std::ranges::none_of(signature.params, isObject)) {
    return 0;
  }
  const int32_t staged = out_.reserveFrame(placesAfter(signature).stackBytes(), kStackAlignment);
  ArgumentPlaces places;
  for (size_t index = 0; index < signature.params.size(); ++index) {
    const Param &param = signature.params[index];
    const auto offset = static_cast<int64_t>(places.next(param).offset);
    if (isObject(param)) {
      copyBytes(out_, at(Base::Frame, staged + offset), at(out_.reg(out_.operand(index + 1))),
                param.size);
    }
  }
  return staged;
}

void CallSelector::emitCall(Opcode opcode) {
  const Value callee = out_.operand(0);
  if (out_.body.op(callee) == Op::FunctionAddress &&
      (out_.symbols.isLinkedLater ||
       out_.module.isDefined(FunctionId{out_.body.immediate(callee)}))) {
    out_.emit(opcode, kQword, {out_.body.immediate(callee)});
  } else {
    out_.emit(opcode, kQword, {out_.reg(callee)});
  }
  for (const Operand &fixed : fixedOperands_) {
    out_.code.appendOperand(fixed);
  }
}

void CallSelector::selectReturn() {
  if (out_.isTailCall(out_.body.previous(out_.current))) {
    return;
  }
  fixedOperands_.clear();
  ResultPlaces places;
  if (out_.signature.results.empty()) {
    // The callee hands the place for its result back.
    const auto place =
        std::ranges::find(out_.signature.params, Passing::StructReturn, &Param::passing);
    if (place != out_.signature.params.end()) {
      fixedOperands_.push_back(
          {out_.parameters[place - out_.signature.params.begin()].index, Role::Use, Rax});
    }
  }
  for (size_t index = 0; index < out_.signature.results.size(); ++index) {
    const Param &result = out_.signature.results[index];
    fixedOperands_.push_back(
        {passed(out_.operand(index), result).index, Role::Use, places.next(result.type)});
  }
  out_.emit(Opcode::Return, 0, {});
  for (const Operand &fixed : fixedOperands_) {
    out_.code.appendOperand(fixed);
  }
}

} // namespace lockstep::x64
