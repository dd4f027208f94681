#include "backend/codegen/legalize/selected.h"

#include "backend/codegen/legalize/types.h"

#include <algorithm>
#include <span>

namespace lockstep::codegen::legalizer {
namespace {

bool hasLegalTypes(const ir::Body &body, Value instruction) {
  const Value second = body.second(instruction);
  if (!isLegal(body.type(instruction)) || (second && !isLegal(body.type(second)))) {
    return false;
  }
  std::span<const Value> operands = body.operands(instruction);
  if (body.op(instruction) == Op::Shuffle) {
    operands = operands.first(2); // The third is a list of lanes, never held in a register.
  }
  return std::ranges::all_of(operands, [&](Value operand) { return isLegal(body.type(operand)); });
}

bool isMachineInteger(Type type) { return type.isInteger() && !type.isVector() && type != kI1; }
bool isFullInteger(Type type) { return type == kI32 || type == kI64; }

bool hasFixedLane(const ir::Body &body, Value instruction) {
  const Value index = body.operands(instruction).back();
  return body.isConstant(index) &&
         body.bits(index) < body.type(body.operand(instruction, 0)).lanes();
}

/// The list in legalize.h, for an instruction of legal types.
bool isAlwaysSelected(const ir::Body &body, Value instruction) {
  const Type type = body.type(instruction);
  const auto operandType = [&](size_t index) {
    return body.type(body.operand(instruction, index));
  };
  switch (body.op(instruction)) {
  case Op::Phi:
  case Op::Select:
  case Op::Freeze:
  case Op::Copy:
  case Op::Pi:
  case Op::Load:
  case Op::Store:
  case Op::Call:
  case Op::Ret:
  case Op::And:
  case Op::Or:
  case Op::Xor:
  case Op::Slot:
  case Op::Alloca:
  case Op::StackSave:
  case Op::StackRestore:
  case Op::VaStart:
  case Op::Fence:
  case Op::PinnedLoad:
  case Op::PinnedStore:
  case Op::Bind:
  case Op::Br:
  case Op::CondBr:
  case Op::IndirectBr:
  case Op::Unreachable:
    return true;
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
  case Op::UDiv:
  case Op::SDiv:
  case Op::URem:
  case Op::SRem:
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
  case Op::BSwap:
  case Op::SMin:
  case Op::SMax:
  case Op::UMin:
  case Op::UMax:
  case Op::Abs:
  case Op::SAddOverflow:
  case Op::UAddOverflow:
  case Op::SSubOverflow:
  case Op::USubOverflow:
  case Op::SMulOverflow:
  case Op::UMulOverflow:
  case Op::AtomicLoad:
  case Op::CmpXchg:
    return isMachineInteger(type);
  case Op::Switch:
  case Op::AtomicStore:
    return isMachineInteger(operandType(0));
  case Op::AtomicRmw:
    return isMachineInteger(type) && body.details(instruction).rmw <= RmwOp::Sub;
  case Op::ICmp:
    return operandType(0) != kI1;
  case Op::FShl:
  case Op::FShr:
  case Op::Ctlz:
  case Op::Cttz:
  case Op::UMulHigh:
  case Op::SMulHigh:
  case Op::FPToSI:
    return isFullInteger(type);
  case Op::SIToFP:
    return isFullInteger(operandType(0));
  case Op::Trunc:
  case Op::ZExt:
  case Op::SExt:
  case Op::FAdd:
  case Op::FSub:
  case Op::FMul:
  case Op::FDiv:
  case Op::Sqrt:
  case Op::FNeg:
  case Op::FAbs:
  case Op::CopySign:
  case Op::FCmp:
  case Op::FPExt:
  case Op::FPTrunc:
    return !type.isVector();
  case Op::ExtractElement:
  case Op::InsertElement:
    return hasFixedLane(body, instruction);
  case Op::Bitcast:
    return type != operandType(0);
  case Op::PtrToInt:
    return type == kI64;
  case Op::IntToPtr:
    return operandType(0) == kI64;
  case Op::PtrAdd:
    return isMachineInteger(operandType(1));
  default:
    return false;
  }
}

} // namespace

bool isAllSelected(const ir::Body &body, const Legality &target) {
  // One look at each value usually saves a look at each use.
  const ir::IdRange<Value> values{body.valueCount()};
  bool allTypesLegal = true;
  for (const Value value : values) {
    const Type type = body.type(value);
    allTypesLegal = allTypesLegal && (type == kI64 || isLegal(type));
  }
  for (const Value value : values) {
    if (body.blockOf(value) && !(allTypesLegal && isAlwaysSelected(body, value)) &&
        !isSelected(body, value, target)) {
      return false;
    }
  }
  return true;
}

bool isSelected(const ir::Body &body, Value instruction, const Legality &target) {
  return hasLegalTypes(body, instruction) &&
         (isAlwaysSelected(body, instruction) || target.selects(body, instruction));
}

} // namespace lockstep::codegen::legalizer
