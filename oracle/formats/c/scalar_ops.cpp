#include "oracle/formats/c/scalar_ops.h"

#include "backend/ir/bits.h"
#include "backend/ir/op_table.h"
#include "backend/ir/related_ops.h"

#include <fmt/format.h>

#include <map>

namespace lockstep::oracle::c {
namespace {

class IntegerWriter {
public:
  IntegerWriter(Spelling &spelling, const ScalarOp &scalar)
      : spelling_(spelling), scalar_(scalar), left_(scalar.operands.front()),
        right_(scalar.operands[scalar.operands.size() > 1 ? 1 : 0]), type_(left_.type),
        width_(type_.bits()) {}

  std::string statement() {
    if (ir::shapeOf(scalar_.op) == ir::Shape::Overflow) {
      return overflowing(scalar_.second);
    }
    const bool saturates = ir::arithmeticOf(scalar_.op).plain != scalar_.op;
    return saturates ? saturating() : assign(expression());
  }

private:
  std::string assign(std::string_view expression) {
    return fmt::format("{} = {};", scalar_.result.text,
                       spelling_.fromBits(scalar_.result.type, expression));
  }

  std::string view(const Term &term, bool isSigned) {
    return isSigned ? spelling_.asSigned(term) : spelling_.asUnsigned(term);
  }

  std::string infix(std::string_view symbol, bool isSigned) {
    return fmt::format("{} {} {}", view(spelling_.toBits(left_), isSigned), symbol,
                       view(spelling_.toBits(right_), isSigned));
  }

  std::string choice(std::string_view symbol, bool isSigned) {
    return fmt::format("{} ? {} : {}", infix(symbol, isSigned), left_.text, right_.text);
  }

  std::string expression() {
    const Op op = scalar_.op;
    switch (op) {
    case Op::SDiv:
    case Op::SRem:
      return infix(operatorOf(op), true);
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
      return fmt::format("{} {} ((u32){} % {})", view(left_, op == Op::AShr), operatorOf(op),
                         right_.text, width_);
    case Op::FShl:
    case Op::FShr:
      return funnelShift();
    case Op::SMin:
    case Op::UMin:
      return choice("<", op == Op::SMin);
    case Op::SMax:
    case Op::UMax:
      return choice(">", op == Op::SMax);
    case Op::Abs:
      return fmt::format("{0} < 0 ? -{1} : {1}", view(left_, true), view(left_, false));
    case Op::ICmp:
      return infix(operatorOf(scalar_.predicate), ir::isSigned(scalar_.predicate));
    case Op::BSwap:
      return mirrored("swap_bytes");
    case Op::BitReverse:
      return mirrored("reverse_bits");
    case Op::CtPop:
    case Op::Ctlz:
    case Op::Cttz:
      return width_ > kWordBits ? wideCount() : count();
    case Op::SExt:
      return view(left_, true);
    case Op::Trunc:
    case Op::ZExt:
    case Op::PtrToInt:
    case Op::IntToPtr:
      return spelling_.toBits(left_).text;
    default:
      if (operatorOf(op).empty()) {
        spelling_.refuse(ir::nameOf(op));
      }
      return infix(operatorOf(op), false);
    }
  }

  std::string funnelShift() {
    const std::string count = fmt::format("(u32)({} % {}u)", scalar_.operands.back().text, width_);
    const std::string rest = fmt::format("({} - {})", width_, count);
    const bool isLeft = scalar_.op == Op::FShl;
    return fmt::format("{} == 0 ? {} : {} << {} | {} >> {}", count,
                       view(isLeft ? left_ : right_, false), view(left_, false),
                       isLeft ? count : rest, view(right_, false), isLeft ? rest : count);
  }

  std::string low() const { return "(u64)" + left_.text; }
  std::string high() const { return fmt::format("(u64)({} >> 64)", left_.text); }

  std::string mirrored(std::string_view helper) const {
    if (width_ <= kWordBits) {
      return fmt::format("{}({}) >> {}", helper, low(), kWordBits - width_);
    }
    return fmt::format("((u128){0}({1}) << 64 | {0}({2})) >> {3}", helper, low(), high(),
                       kMaxIntegerBits - width_);
  }

  std::string count() const {
    if (scalar_.op == Op::CtPop) {
      return fmt::format("count_ones({})", low());
    }
    if (scalar_.op == Op::Ctlz) {
      return fmt::format("leading_zeros({}) - {}", low(), kWordBits - width_);
    }
    return fmt::format("{0} ? trailing_zeros({0}) : {1}", low(), width_);
  }

  std::string wideCount() const {
    if (scalar_.op == Op::CtPop) {
      return fmt::format("count_ones({}) + count_ones({})", low(), high());
    }
    if (scalar_.op == Op::Ctlz) {
      return fmt::format("({0} ? leading_zeros({0}) : 64 + leading_zeros({1})) - {2}", high(),
                         low(), kMaxIntegerBits - width_);
    }
    return fmt::format("{0} ? trailing_zeros({0}) : {1} ? 64 + trailing_zeros({1}) : {2}", low(),
                       high(), width_);
  }

  std::string overflowing(std::string_view flag) {
    const auto [plain, isSigned] = ir::arithmeticOf(scalar_.op);
    if (!spelling_.dialect().overflowBuiltins || !spelling_.isExact(type_)) {
      return fmt::format("{} {} = {};", assign(infix(operatorOf(plain), false)), flag,
                         isSigned ? signedOverflow(plain) : unsignedOverflow(plain));
    }
    return fmt::format("{{ {} exact; {} = __builtin_{}_overflow({}, {}, &exact); {} }}",
                       isSigned ? spelling_.signedType(type_) : spelling_.type(type_), flag,
                       ir::nameOf(plain), isSigned ? view(left_, true) : left_.text,
                       isSigned ? view(right_, true) : right_.text, assign("exact"));
  }

  std::string unsignedOverflow(Op plain) {
    if (plain == Op::Mul) {
      return fmt::format("{0} != 0 && {2} / {0} != {1}", left_.text, right_.text,
                         scalar_.result.text);
    }
    return plain == Op::Sub ? infix("<", false)
                            : fmt::format("{} < {}", scalar_.result.text, left_.text);
  }

  std::string signedOverflow(Op plain) {
    const std::string left = view(left_, true);
    const std::string right = view(right_, true);
    const std::string result = view(scalar_.result, true);
    if (plain == Op::Mul) {
      return fmt::format("{0} == -1 ? {3} == {4} : {0} != 0 && {2} / {0} != {1}", left, right,
                         result, right_.text, spelling_.constant(type_, ir::signBit(width_)));
    }
    return fmt::format("({} {} {}) != ({} < 0)", result, plain == Op::Add ? "<" : ">", left, right);
  }

  std::string saturating() {
    const auto [plain, isSigned] = ir::arithmeticOf(scalar_.op);
    std::string limit = spelling_.constant(type_, plain == Op::Add ? ir::lowMask(width_) : 0);
    if (isSigned) {
      limit = fmt::format("{} < 0 ? {} : {}", view(left_, true),
                          spelling_.constant(type_, ir::signBit(width_)),
                          spelling_.constant(type_, ir::signBit(width_) - 1));
    }
    return fmt::format("{{ int over; {} if (over) {} = {}; }}", overflowing("over"),
                       scalar_.result.text, limit);
  }

  Spelling &spelling_;
  const ScalarOp &scalar_;
  Term left_;
  Term right_;
  Type type_;
  unsigned width_;
};

} // namespace

std::string_view operatorOf(Op op) {
  static const std::map<Op, std::string_view> operators = {
      {Op::Add, "+"},  {Op::Sub, "-"},   {Op::Mul, "*"},   {Op::UDiv, "/"}, {Op::SDiv, "/"},
      {Op::URem, "%"}, {Op::SRem, "%"},  {Op::And, "&"},   {Op::Or, "|"},   {Op::Xor, "^"},
      {Op::Shl, "<<"}, {Op::LShr, ">>"}, {Op::AShr, ">>"}, {Op::FAdd, "+"}, {Op::FSub, "-"},
      {Op::FMul, "*"}, {Op::FDiv, "/"}};
  return operators.contains(op) ? operators.at(op) : "";
}

std::string_view operatorOf(Predicate predicate) {
  static const std::map<Predicate, std::string_view> operators = {
      {Predicate::Eq, "=="}, {Predicate::Ne, "!="},  {Predicate::Ult, "<"}, {Predicate::Ule, "<="},
      {Predicate::Ugt, ">"}, {Predicate::Uge, ">="}, {Predicate::Slt, "<"}, {Predicate::Sle, "<="},
      {Predicate::Sgt, ">"}, {Predicate::Sge, ">="}};
  return operators.contains(predicate) ? operators.at(predicate) : "";
}

std::string scalarStatement(Spelling &spelling, const ScalarOp &scalar) {
  const std::vector<Term> &operands = scalar.operands;
  if (scalar.op == Op::Select) {
    return fmt::format("{} = {} ? {} : {};", scalar.result.text, operands[0].text, operands[1].text,
                       operands[2].text);
  }
  if (scalar.op == Op::Splat) {
    return fmt::format("{} = {};", scalar.result.text, operands[0].text);
  }
  if (scalar.result.type.isFloat() || operands[0].type.isFloat()) {
    return floatStatement(spelling, scalar);
  }
  return IntegerWriter(spelling, scalar).statement();
}

} // namespace lockstep::oracle::c
