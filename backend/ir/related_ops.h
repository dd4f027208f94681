#pragma once

#include <lockstep/op.h>

// The reference keeps tables of its own for these, so that a mistake here shows.
namespace lockstep::ir {

/// The op with which a reduction joins two lanes.
constexpr Op stepOfReduction(Op op) {
  switch (op) {
    // clang-format off
  case Op::ReduceAdd:     return Op::Add;
  case Op::ReduceMul:     return Op::Mul;
  case Op::ReduceAnd:     return Op::And;
  case Op::ReduceOr:      return Op::Or;
  case Op::ReduceXor:     return Op::Xor;
  case Op::ReduceSMin:    return Op::SMin;
  case Op::ReduceSMax:    return Op::SMax;
  case Op::ReduceUMin:    return Op::UMin;
  case Op::ReduceUMax:    return Op::UMax;
  case Op::ReduceFAdd:    return Op::FAdd;
  case Op::ReduceFMul:    return Op::FMul;
  case Op::ReduceMinNum:  return Op::MinNum;
  case Op::ReduceMaxNum:  return Op::MaxNum;
  case Op::ReduceMinimum: return Op::Minimum;
  default:                return Op::Maximum;
    // clang-format on
  }
}

/// How an op that reports overflow, or saturates, computes.
struct Arithmetic {
  Op plain{};
  bool isSigned = false;
};

/// Any other op is its own plain op.
constexpr Arithmetic arithmeticOf(Op op) {
  switch (op) {
    // clang-format off
  case Op::SAddOverflow: case Op::SAddSat: return {Op::Add, true};
  case Op::UAddOverflow: case Op::UAddSat: return {Op::Add, false};
  case Op::SSubOverflow: case Op::SSubSat: return {Op::Sub, true};
  case Op::USubOverflow: case Op::USubSat: return {Op::Sub, false};
  case Op::SMulOverflow:                   return {Op::Mul, true};
  case Op::UMulOverflow:                   return {Op::Mul, false};
  default:                                 return {op, false};
    // clang-format on
  }
}

constexpr Predicate withoutSign(Predicate predicate) {
  switch (predicate) {
  case Predicate::Slt:
    return Predicate::Ult;
  case Predicate::Sle:
    return Predicate::Ule;
  case Predicate::Sgt:
    return Predicate::Ugt;
  case Predicate::Sge:
    return Predicate::Uge;
  default:
    return predicate;
  }
}

} // namespace lockstep::ir
