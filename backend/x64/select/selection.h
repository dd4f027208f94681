#pragma once

#include "backend/codegen/symbols.h"
#include "backend/ir/body.h"
#include "backend/ir/scratch.h"
#include "backend/x64/select/emitter.h"
#include "backend/x64/sysv/places.h"

#include <cstdint>
#include <optional>
#include <utility>

namespace lockstep::x64 {

/// The values of one function as machine operands: registers, constants, immediates, folded loads.
///
/// Selection goes backwards, and passes over an instruction that has no effect and whose register
/// nobody has asked for. So a user absorbs a load, an address or a comparison simply by not asking.
///
/// The bits of a register above the width of its value are garbage, for i1 too. Flags pass only
/// within the machine code of one instruction, or to that of the very next.
class Selection : public Emitter {
public:
  struct ValueInfo {
    VReg reg;
    uint32_t uses = 0;
    /// Equal for two instructions of one block that have no effect between them.
    uint32_t epoch = 0;
    bool demanded = false;
  };

  Selection(const Module &module, FunctionId function, const codegen::Symbols &symbols, Cpu cpu);

  // Looking at the IR.
  ValueInfo &infoOf(Value value) { return values_[value.index]; }
  Value operand(size_t index) const { return body.operand(current, index); }
  unsigned sizeOf(Value value) const { return body.type(value).storeSize(); }
  /// The size at which arithmetic on it is done.
  unsigned wordSizeOf(Value value) const { return sizeOf(value) > kDword ? kQword : kDword; }
  bool isOnlyUse(Value value, Op op) const {
    return body.op(value) == op && values_[value.index].uses == 1 && body.blockOf(value) == block;
  }
  bool isDemanded(Value value) const { return value && values_[value.index].demanded; }
  bool isTailCall(Value instruction) const {
    return instruction && body.op(instruction) == Op::Call &&
           body.details(instruction).tail == TailKind::Must;
  }
  /// Of a scalar integer or pointer, sign-extended.
  std::optional<int64_t> constantOf(Value value) const;
  std::optional<int64_t> immediateOf(Value value) const;
  bool canFoldLoad(Value value, unsigned size) const;
  std::pair<Value, Value> commutedOperands(unsigned size) const;

  // Asking for a value.
  VReg reg(Value value);
  Argument regOrImmediate(Value value);
  Argument regOrMemory(Value value, unsigned size);
  Argument source(Value value, unsigned size);
  /// To `size` bytes, and at least to 4.
  VReg extended(Value value, bool isSigned, unsigned size = kDword);

  /// No register stands for an instruction that cannot be selected.
  void define(Value value, VReg reg);
  /// Once all is selected, gives each operand the register that its value came to have.
  void resolveRegisters();

  const Module &module;
  const ir::Body &body;
  const Signature &signature;
  const codegen::Symbols &symbols;
  /// By parameter number: its register, or for one passed by value the address of the object.
  ScratchVector<VReg> parameters;
  Block block;
  Value current;

private:
  VReg leaf(Value value);
  bool hasZerosAbove(Value value) const;
  VReg importedAddress(uint32_t symbol);

  ScratchVector<ValueInfo> values_;
  /// The values that were defined, the last in the function first.
  ScratchVector<Value> defined_;
};

} // namespace lockstep::x64
