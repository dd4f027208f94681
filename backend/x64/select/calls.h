#pragma once

#include "backend/x64/select/selection.h"

#include <cstdint>

namespace lockstep::x64 {

/// Both sides of a call: parameters, arguments, results and variadic lists.
class CallSelector {
public:
  /// Gives each parameter its register.
  explicit CallSelector(Selection &out);

  /// To be called before anything is selected, if the function has a `va.start`.
  void reserveSaveArea();

  void selectArguments();
  void selectVaStart();
  void selectCall();
  void selectReturn();

private:
  void saveVariadicRegisters(const ArgumentPlaces &named);
  VReg passed(Value value, const Param &param);
  void passArguments(const Signature &signature, Base area);
  int32_t stageObjects(const Signature &signature);
  void emitCall(Opcode opcode);

  Selection &out_;
  bool startsVaList_ = false;
  int32_t registerSaveArea_ = 0;
  ScratchVector<codegen::Operand> fixedOperands_;
};

} // namespace lockstep::x64
