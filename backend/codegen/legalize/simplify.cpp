#include "backend/codegen/legalize/lower.h"
#include "backend/ir/bits.h"

#include <optional>
#include <utility>

namespace lockstep::codegen::legalizer {
namespace {

/// Only what rules compute on shift counts and on the parts of constants.
std::optional<Bits> fold(const Instruction &instruction, Bits x, Bits y) {
  const unsigned width = instruction.type().bits();
  switch (instruction.op) {
  case Op::Add:
    return x + y;
  case Op::Mul:
    return x * y;
  case Op::And:
    return x & y;
  case Op::Or:
    return x | y;
  case Op::Xor:
    return x ^ y;
  case Op::Shl:
    return y < width ? x << y : 0;
  case Op::LShr:
    return y < width ? x >> y : 0;
  case Op::URem:
    return y == 0 ? std::nullopt : std::optional(x % y);
  case Op::ICmp:
    if (instruction.details.predicate == Predicate::Eq) {
      return x == y;
    }
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

Value withZero(Op op, Value x, Value zero) {
  switch (op) {
  case Op::Add:
  case Op::Sub:
  case Op::Or:
  case Op::Xor:
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    return x;
  case Op::And:
  case Op::Mul:
    return zero;
  default:
    return {};
  }
}

Value simplifyBinary(Rewriter &out, const Instruction &instruction) {
  Value x = instruction.x();
  Value y = instruction.y();
  if (out.isConstant(x) && out.isConstant(y)) {
    if (const auto bits = fold(instruction, out.body().bits(x), out.body().bits(y))) {
      return out.constant(instruction.type(), *bits);
    }
  }
  if (out.isConstant(x) && ir::info(instruction.op).has(ir::kCommutative)) {
    std::swap(x, y);
  }
  if (instruction.op == Op::And && out.isConstant(y, ir::lowMask(instruction.type().bits()))) {
    return x;
  }
  return out.isConstant(y, 0) ? withZero(instruction.op, x, y) : Value{};
}

Value simplifyFunnelShift(Rewriter &out, const Instruction &instruction) {
  if (!out.isConstant(instruction.z())) {
    return {};
  }
  const unsigned width = instruction.type().bits();
  if (out.body().bits(instruction.z()) % width != 0) {
    return {};
  }
  return instruction.op == Op::FShl ? instruction.x() : instruction.y();
}

Value simplifyCast(Rewriter &out, const Instruction &instruction) {
  const Value x = instruction.x();
  if (!out.isConstant(x) || out.type(x).isVector()) {
    return {};
  }
  const Bits bits = out.body().bits(x);
  const bool isSigned = instruction.op == Op::SExt;
  return out.constant(instruction.type(),
                      isSigned ? static_cast<Bits>(ir::asSigned(bits, out.type(x).bits())) : bits);
}

Value simplifySelect(Rewriter &out, const Instruction &instruction) {
  if (instruction.y() == instruction.z() || out.isConstant(instruction.x(), 1)) {
    return instruction.y();
  }
  return out.isConstant(instruction.x(), 0) ? instruction.z() : Value{};
}

} // namespace

Value simplify(Rewriter &out, const Instruction &instruction) {
  if (instruction.type().isVector()) {
    return {};
  }
  switch (ir::shapeOf(instruction.op)) {
  case ir::Shape::IntBinary:
  case ir::Shape::IntCompare:
    return simplifyBinary(out, instruction);
  case ir::Shape::IntTernary:
    return simplifyFunnelShift(out, instruction);
  case ir::Shape::IntNarrow:
  case ir::Shape::IntWiden:
  case ir::Shape::Bitcast:
    return simplifyCast(out, instruction);
  case ir::Shape::Select:
    return simplifySelect(out, instruction);
  default:
    return {};
  }
}

} // namespace lockstep::codegen::legalizer
