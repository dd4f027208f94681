
#include "oracle/formats/wasm/computations.h"

#include <fmt/format.h>

#include <map>

namespace lockstep::oracle::wasm {
namespace {

using ir::Shape;

bool isRotation(const ir::Body &body, Value instruction) {
  return body.operand(instruction, 0) == body.operand(instruction, 1);
}

bool hasScalarOp(const ir::Body &body, Value instruction) {
  const Details &details = body.details(instruction);
  const Type type = body.type(instruction);
  switch (body.op(instruction)) {
  case Op::FPToUI:
  case Op::FPToSISat:
  case Op::FPToUISat:
    return type.bits() >= kI32.bits();
  case Op::AtomicRmw:
    return details.rmw == RmwOp::And || details.rmw == RmwOp::Or || details.rmw == RmwOp::Xor;
  case Op::StoreTrunc:
    return details.memoryType == kI8 || details.memoryType == kI16 || details.memoryType == kI32;
  case Op::CtPop:
  case Op::UIToFP:
  case Op::MemCpy:
  case Op::MemMove:
  case Op::MemSet:
    return true;
  default:
    return type.isFloat() && !commonName(body.op(instruction)).empty();
  }
}

bool lacksScalarOp(const ir::Body &body, Value instruction) {
  const Op op = body.op(instruction);
  if (op == Op::FShl || op == Op::FShr) {
    return !isRotation(body, instruction);
  }
  return op != Op::Ctlz && op != Op::Cttz && op != Op::CopySign;
}

std::string integerOp(const Computation &computation) {
  static const std::map<Op, std::string_view> plain = {
      {Op::And, "and"},      {Op::Or, "or"},      {Op::Xor, "xor"},
      {Op::UDiv, "div_u"},   {Op::URem, "rem_u"}, {Op::LShr, "shr_u"},
      {Op::CtPop, "popcnt"}, {Op::Ctlz, "clz"},   {Op::Cttz, "ctz"}};
  const Type type = computation.type();
  const Op op = computation.op();
  const std::string &x = computation.x();
  switch (op) {
  case Op::SDiv:
  case Op::SRem:
    return masked(type, typed(type, op == Op::SDiv ? "div_s" : "rem_s", signExtended(type, x),
                              signExtended(type, computation.y())));
  case Op::AShr:
    return masked(type, typed(type, "shr_s", signExtended(type, x), computation.y()));
  case Op::Shl:
    return masked(type, typed(type, "shl", x, computation.y()));
  case Op::FShl:
  case Op::FShr:
    return typed(type, op == Op::FShl ? "rotl" : "rotr", x, computation.operands[2]);
  default:
    if (!plain.contains(op)) {
      return masked(type, typed(type, commonName(op), x, computation.y()));
    }
    return computation.operands.size() == 1 ? typed(type, plain.at(op), x)
                                            : typed(type, plain.at(op), x, computation.y());
  }
}

std::string resized(Type from, Type to, bool isSigned, const std::string &x) {
  const bool fromWord = from.bits() > kI32.bits();
  const bool toWord = to.bits() > kI32.bits();
  if (to.bits() < from.bits()) {
    return masked(to, fromWord ? form("i32.wrap_i64", x) : x);
  }
  const std::string extended = isSigned ? signExtended(from, x) : x;
  if (toWord && !fromWord) {
    return form(isSigned ? "i64.extend_i32_s" : "i64.extend_i32_u", extended);
  }
  return isSigned ? masked(to, extended) : extended;
}

std::string converted(const Computation &computation) {
  const Type from = computation.operandType();
  const auto apply = [&](std::string_view verb, std::string_view sign = "") {
    return typed(computation.type(), fmt::format("{}_{}{}", verb, valueType(from), sign),
                 computation.x());
  };
  switch (computation.op()) {
  case Op::FPTrunc:
    return apply("demote");
  case Op::FPExt:
    return apply("promote");
  // A value out of range is poison, and so must not trap.
  case Op::FPToSI:
  case Op::FPToSISat:
    return apply("trunc_sat", "_s");
  case Op::FPToUI:
  case Op::FPToUISat:
    return apply("trunc_sat", "_u");
  case Op::SIToFP:
    return apply("convert", "_s");
  case Op::UIToFP:
    return apply("convert", "_u");
  case Op::Bitcast:
    return apply("reinterpret");
  default:
    return resized(from, computation.type(), computation.op() == Op::SExt, computation.x());
  }
}

std::string offsetPointer(const Computation &computation) {
  const uint32_t scale = computation.body.immediate(computation.value);
  const std::string index = resized(computation.operandType(1), kI64, true, computation.y());
  return form("i64.add", computation.x(),
              scale == 1 ? index : form("i64.mul", index, constant(kI64, scale)));
}

std::string compareScalars(Computation computation) {
  if (ir::isSigned(computation.body.details(computation.value).predicate)) {
    for (std::string &operand : computation.operands) {
      operand = signExtended(computation.operandType(), operand);
    }
  }
  return compare(computation);
}

bool touchesVectors(const ir::Body &body, Value instruction) {
  const std::span<const Value> operands = body.operands(instruction);
  return body.type(instruction).isVector() ||
         (!operands.empty() && body.type(operands.front()).isVector());
}

} // namespace

std::string_view commonName(Op op) {
  static const std::map<Op, std::string_view> names = {
      {Op::Add, "add"},           {Op::Sub, "sub"},           {Op::Mul, "mul"},
      {Op::FAdd, "add"},          {Op::FSub, "sub"},          {Op::FMul, "mul"},
      {Op::FDiv, "div"},          {Op::FNeg, "neg"},          {Op::FAbs, "abs"},
      {Op::Sqrt, "sqrt"},         {Op::Floor, "floor"},       {Op::Ceil, "ceil"},
      {Op::RoundToZero, "trunc"}, {Op::RoundEven, "nearest"}, {Op::Rint, "nearest"},
      {Op::NearbyInt, "nearest"}, {Op::Minimum, "min"},       {Op::Maximum, "max"}};
  const auto found = names.find(op);
  return found == names.end() ? "" : found->second;
}

Repertoire repertoire() {
  const auto has = [](const ir::Body &body, Value instruction) {
    return touchesVectors(body, instruction) ? hasVectorOp(body, instruction)
                                             : hasScalarOp(body, instruction);
  };
  return {has, lacksScalarOp};
}

std::string compute(const Computation &computation) {
  const Shape shape = ir::shapeOf(computation.op());
  if (shape == Shape::Identity || shape == Shape::Bind) {
    return computation.x();
  }
  if (shape == Shape::Select && computation.operandType() == kI1) {
    return form("select", computation.y(), computation.operands[2], computation.x());
  }
  if (touchesVectors(computation.body, computation.value)) {
    return computeOnVectors(computation);
  }
  const Type type = computation.type();
  switch (shape) {
  case Shape::IntUnary:
  case Shape::IntBinary:
  case Shape::IntTernary:
    return integerOp(computation);
  case Shape::FloatUnary:
    return typed(type, commonName(computation.op()), computation.x());
  case Shape::FloatBinary:
    return typed(type, computation.op() == Op::CopySign ? "copysign" : commonName(computation.op()),
                 computation.x(), computation.y());
  case Shape::IntCompare:
    return compareScalars(computation);
  case Shape::FloatCompare:
    return compare(computation);
  case Shape::PtrAdd:
    return offsetPointer(computation);
  default:
    return converted(computation);
  }
}

} // namespace lockstep::oracle::wasm
