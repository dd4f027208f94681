#include "backend/x64/select/select.h"
#include "backend/x64/select/vector_ops.h"

namespace lockstep::x64 {
namespace {

bool selectsScalar(const ir::Body &body, Value instruction, Cpu cpu) {
  const Type type = body.type(instruction);
  const auto operands = body.operands(instruction);
  switch (body.op(instruction)) {
  case Op::CtPop:
    return cpu >= levelOf(Opcode::Popcnt);
  case Op::FShl:
  case Op::FShr:
    return type != kI1 && operands[0] == operands[1];
  case Op::SIToFP:
  case Op::FPToSI:
    return true;
  case Op::UIToFP:
    return body.type(operands[0]) != kI64;
  case Op::FPToUI:
    return type != kI64;
  case Op::AtomicRmw: {
    const RmwOp rmw = body.details(instruction).rmw;
    return rmw == RmwOp::And || rmw == RmwOp::Or || rmw == RmwOp::Xor;
  }
  case Op::CmpXchgPair:
    return cpu >= levelOf(Opcode::CompareExchangePair);
  default:
    return false;
  }
}

bool selectsShift(const ir::Body &body, Value instruction, Cpu cpu) {
  const unsigned laneSize = body.type(instruction).element().storeSize();
  const Value count = body.operand(instruction, 1);
  return uniformConstant(body, count) || (body.op(count) == Op::Splat && laneSize != kByte) ||
         laneShiftOpcode(body.op(instruction), laneSize, cpu);
}

bool selectsVector(const ir::Body &body, Value instruction, Cpu cpu) {
  const Type type = body.type(instruction);
  const Op op = body.op(instruction);
  switch (op) {
  case Op::Mul:
  case Op::SMin:
  case Op::SMax:
  case Op::UMin:
  case Op::UMax:
  case Op::Abs:
  case Op::ICmp:
  case Op::FCmp:
  case Op::Select:
  case Op::Splat:
  case Op::FAdd:
  case Op::FSub:
  case Op::FMul:
  case Op::FDiv:
  case Op::Sqrt:
  case Op::FNeg:
  case Op::FAbs:
  case Op::CopySign:
    return true;
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return selectsShift(body, instruction, cpu);
  case Op::SIToFP:
  case Op::FPToSI:
    return type.element().storeSize() == kDword;
  case Op::Shuffle:
    return planShuffle(body, instruction, cpu).has_value();
  default:
    return packedOpcode(op, type.element().storeSize(), cpu).has_value();
  }
}

} // namespace

bool canSelect(const ir::Body &body, Value instruction, Cpu cpu) {
  switch (body.op(instruction)) {
  case Op::Floor:
  case Op::Ceil:
  case Op::RoundToZero:
  case Op::RoundEven:
  case Op::Rint:
  case Op::NearbyInt:
    return cpu >= levelOf(Opcode::Roundsd);
  case Op::Fma:
    return cpu >= levelOf(Opcode::Vfmadd213sd);
  default:
    return body.type(instruction).isVector() ? selectsVector(body, instruction, cpu)
                                             : selectsScalar(body, instruction, cpu);
  }
}

} // namespace lockstep::x64
