#include "backend/x64/select/selection.h"

#include "backend/ir/bits.h"
#include "backend/x64/select/topics.h"

#include <algorithm>
#include <ranges>

namespace lockstep::x64 {
namespace {

using namespace codegen;

/// Marks a register that stands for an IR value whose definition is yet to be selected.
constexpr uint32_t kPendingRegister = 1U << 31U;

} // namespace

Selection::Selection(const Module &module, FunctionId function, const Symbols &symbols, Cpu cpu)
    : Emitter(module.pinnedRegisters(), cpu), module(module), body(module.body(function)),
      signature(module.signature(function)), symbols(symbols), values_(body.valueCount()) {
  const size_t expected = body.instructionCount() + body.layout().size() * 4;
  code.vregs.reserve(body.valueCount() + expected);
  code.instructions.reserve(expected * 2);
  code.operands.reserve(expected * 4);
  defined_.reserve(body.valueCount());
}

std::optional<int64_t> Selection::constantOf(Value value) const {
  const Type type = body.type(value);
  if (!body.isConstant(value) || isInVectorRegister(type)) {
    return std::nullopt;
  }
  return static_cast<int64_t>(ir::asSigned(body.bits(value), type.bits()));
}

std::optional<int64_t> Selection::immediateOf(Value value) const {
  const std::optional<int64_t> constant = constantOf(value);
  return constant && std::in_range<int32_t>(*constant) ? constant : std::nullopt;
}

VReg Selection::reg(Value value) {
  ValueInfo &info = infoOf(value);
  info.demanded = true;
  if (info.reg) {
    return info.reg;
  }
  if (body.op(value) == Op::Second) {
    infoOf(body.definition(value)).demanded = true;
  } else if (body.isLeaf(value)) {
    return info.reg = leaf(value);
  }
  return VReg{kPendingRegister + value.index};
}

VReg Selection::importedAddress(uint32_t symbol) {
  if (symbols.isLinkedLater) {
    return code.addVReg({.home = Home::Import, .payload = symbol});
  }
  if (symbols.imports[symbol] == nullptr) {
    refuse(describeUnbound(module, symbol));
  }
  return integerConstant(reinterpret_cast<uintptr_t>(symbols.imports[symbol]));
}

VReg Selection::leaf(Value value) {
  const Type type = body.type(value);
  const uint32_t index = body.immediate(value);
  Bits bits = 0;
  switch (body.op(value)) {
  case Op::Argument:
    return parameters[index];
  case Op::GlobalAddress:
    return isData(symbols.globals[index].base) ? addressConstant(symbols.globals[index])
                                               : importedAddress(symbolOf(module, GlobalId{index}));
  case Op::FunctionAddress:
    return module.isDefined(FunctionId{index})
               ? code.addVReg({.home = Home::Function, .payload = index})
               : importedAddress(index);
  case Op::Constant:
    for (unsigned lane = 0; lane < type.lanes(); ++lane) {
      bits |= body.lanes(value)[lane] << (lane * type.bits() % kMaxIntegerBits);
    }
    break;
  default:
    // Zero serves for poison and undef.
    break;
  }
  return isInVectorRegister(type) ? vectorConstant(bits)
                                  : integerConstant(static_cast<uint64_t>(bits));
}

/// Whether the current instruction, reading `size` bytes, may do the load itself.
bool Selection::canFoldLoad(Value value, unsigned size) const {
  if (!isOnlyUse(value, Op::Load) || isTailCall(current)) {
    // A tail call overwrites the function's own objects while it passes its arguments.
    return false;
  }
  // SSE arithmetic faults on a vector that is not aligned.
  return sizeOf(value) == size && !body.hasEffect(value) &&
         values_[value.index].epoch == values_[current.index].epoch &&
         (size < kVectorSize || body.details(value).alignment >= kVectorSize);
}

Argument Selection::regOrImmediate(Value value) {
  if (const std::optional<int64_t> immediate = immediateOf(value)) {
    return *immediate;
  }
  return reg(value);
}

Argument Selection::regOrMemory(Value value, unsigned size) {
  if (canFoldLoad(value, size)) {
    return address(*this, body.operand(value, 0));
  }
  return reg(value);
}

Argument Selection::source(Value value, unsigned size) {
  return body.isConstant(value) ? regOrImmediate(value) : regOrMemory(value, size);
}

/// A plain load fills its register, and so does arithmetic at 32 bits.
bool Selection::hasZerosAbove(Value value) const {
  switch (body.op(value)) {
  case Op::Load:
    return body.type(value) != kI1 && !canFoldLoad(value, sizeOf(value));
  case Op::Add:
  case Op::Sub:
  case Op::And:
  case Op::Or:
  case Op::Xor:
    return body.type(value) == kI32;
  case Op::LShr:
    return body.type(value) == kI32 &&
           constantOf(body.operand(value, 1)).value_or(0) % kI32.bits() != 0;
  default:
    return false;
  }
}

VReg Selection::extended(Value value, bool isSigned, unsigned size) {
  if (sizeOf(value) >= std::max(size, kDword) || (!isSigned && hasZerosAbove(value))) {
    return reg(value);
  }
  if (const std::optional<int64_t> constant = constantOf(value)) {
    return integerConstant(static_cast<uint64_t>(isSigned ? *constant : body.bits(value)));
  }
  if (body.type(value) != kI1) {
    return compute(isSigned ? Opcode::SignExtend : Opcode::ZeroExtend, sizeOf(value),
                   {regOrMemory(value, sizeOf(value))});
  }
  // A comparison is always materialised as 0 or 1.
  const bool isClean = body.op(value) == Op::ICmp || body.op(value) == Op::FCmp;
  const VReg bit = isClean ? reg(value) : compute(Opcode::And, kDword, {reg(value), 1});
  return isSigned ? compute(Opcode::Neg, kQword, {bit}) : bit;
}

/// With a constant or a foldable load on the right, if the op allows that.
std::pair<Value, Value> Selection::commutedOperands(unsigned size) const {
  const Value left = operand(0);
  const Value right = operand(1);
  const bool swap = ir::info(body.op(current)).has(ir::kCommutative) &&
                    (body.isConstant(left) || canFoldLoad(left, size)) && !immediateOf(right) &&
                    !canFoldLoad(right, size);
  return swap ? std::pair(right, left) : std::pair(left, right);
}

void Selection::define(Value value, VReg reg) {
  if (!reg) {
    return refuseInstruction();
  }
  infoOf(value).reg = reg;
  defined_.push_back(value);
}

void Selection::resolveRegisters() {
  const auto resolve = [&](uint32_t &index) {
    if (index >= kPendingRegister && index != VReg::kNone) {
      index = values_[index - kPendingRegister].reg.index;
    }
  };
  // A value may simply share the register of an earlier one.
  for (const Value value : std::views::reverse(defined_)) {
    resolve(infoOf(value).reg.index);
  }
  for (Operand &operand : code.operands) {
    resolve(operand.index);
    if (operand.index == VReg::kNone) {
      return refuse("a value is used and never defined");
    }
  }
}

} // namespace lockstep::x64
