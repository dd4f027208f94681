#include "backend/ir/bits.h"
#include "backend/ir/op_table.h"
#include "oracle/formats/c/scalar_ops.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace lockstep::oracle::c {
namespace {

/// Halves are computed as doubles and rounded once, so no compiler's excess precision shows.
std::string number(const Term &term) { return term.type == kF16 ? "(f64)" + term.text : term.text; }

std::string libraryCall(const ScalarOp &scalar, std::string_view name, std::string_view arguments) {
  return fmt::format("{}{}({})", name, scalar.result.type == kF32 ? "f" : "", arguments);
}

std::string libraryCall(Spelling &spelling, const ScalarOp &scalar) {
  static const std::map<Op, std::string_view> names = {
      {Op::FRem, "fmod"},   {Op::Sqrt, "sqrt"},           {Op::Fma, "fma"},
      {Op::Floor, "floor"}, {Op::Ceil, "ceil"},           {Op::RoundToZero, "trunc"},
      {Op::Round, "round"}, {Op::RoundEven, "roundeven"}, {Op::NearbyInt, "nearbyint"},
      {Op::Rint, "rint"},   {Op::MinNum, "fmin"},         {Op::MaxNum, "fmax"},
      {Op::Ldexp, "ldexp"}};
  if (!names.contains(scalar.op)) {
    spelling.refuse(ir::nameOf(scalar.op));
    return {};
  }
  std::vector<std::string> arguments;
  arguments.reserve(scalar.operands.size());
  for (const Term &operand : scalar.operands) {
    arguments.push_back(operand.type.isFloat() ? number(operand) : spelling.asSigned(operand));
  }
  return libraryCall(scalar, names.at(scalar.op), fmt::to_string(fmt::join(arguments, ", ")));
}

std::string comparison(Predicate predicate, const std::string &left, const std::string &right) {
  static const std::map<Predicate, std::string_view> ordered = {
      {Predicate::FFalse, "0"},
      {Predicate::FOeq, "{0} == {1}"},
      {Predicate::FOgt, "{0} > {1}"},
      {Predicate::FOge, "{0} >= {1}"},
      {Predicate::FOlt, "{0} < {1}"},
      {Predicate::FOle, "{0} <= {1}"},
      {Predicate::FOne, "{0} < {1} || {0} > {1}"},
      {Predicate::FOrd, "{0} == {0} && {1} == {1}"}};
  if (!ordered.contains(predicate)) {
    return fmt::format("!({})", comparison(ir::inverted(predicate), left, right));
  }
  return fmt::format(fmt::runtime(ordered.at(predicate)), left, right);
}

/// In integers, since C does not promise to keep the sign and payload of a NaN.
std::string signOp(Spelling &spelling, const ScalarOp &scalar) {
  const Term bits = spelling.toBits(scalar.operands.front());
  const std::string sign = spelling.constant(bits.type, ir::signBit(bits.type.bits()));
  std::string changed =
      fmt::format("{} {}{}", bits.text, scalar.op == Op::FNeg ? "^ " : "& ~", sign);
  if (scalar.op == Op::CopySign) {
    changed =
        fmt::format("({}) | ({} & {})", changed, spelling.toBits(scalar.operands[1]).text, sign);
  }
  return spelling.fromBits(scalar.result.type, changed);
}

std::string extremum(Spelling &spelling, const ScalarOp &scalar) {
  const Term &left = scalar.operands[0];
  const Term &right = scalar.operands[1];
  const bool isMinimum = scalar.op == Op::Minimum;
  const std::string eitherZero =
      spelling.fromBits(left.type, fmt::format("{} {} {}", spelling.toBits(left).text,
                                               isMinimum ? "|" : "&", spelling.toBits(right).text));
  return fmt::format("{0} {2} {1} ? {0} : {1} {2} {0} ? {1} : {0} == {1} ? {3} : {0} + {1}",
                     number(left), number(right), isMinimum ? "<" : ">",
                     number({eitherZero, left.type}));
}

/// Always saturating: out of range, C's conversion is undefined even if nothing uses it.
std::string toInteger(Spelling &spelling, const ScalarOp &scalar) {
  const Type type = scalar.result.type;
  const bool isSigned = scalar.op == Op::FPToSI || scalar.op == Op::FPToSISat;
  const unsigned magnitude = type.bits() - (isSigned ? 1 : 0);
  const std::string value = number(scalar.operands[0]);
  const std::string converted = spelling.wrap(
      type,
      fmt::format("({}){}", isSigned ? spelling.signedType(type) : spelling.type(type), value));
  return fmt::format("{0} != {0} ? {1} : {0} <= {2} ? {3} : {0} >= 0x1p{4} ? {5} : {6}", value,
                     spelling.constant(type, 0), isSigned ? fmt::format("-0x1p{}", magnitude) : "0",
                     spelling.constant(type, isSigned ? ir::signBit(type.bits()) : 0), magnitude,
                     spelling.constant(type, ir::lowMask(magnitude)), converted);
}

std::string expression(Spelling &spelling, const ScalarOp &scalar) {
  const Term &first = scalar.operands.front();
  switch (scalar.op) {
  case Op::FAdd:
  case Op::FSub:
  case Op::FMul:
  case Op::FDiv:
    return fmt::format("{} {} {}", number(first), operatorOf(scalar.op),
                       number(scalar.operands[1]));
  case Op::FNeg:
  case Op::FAbs:
  case Op::CopySign:
    return signOp(spelling, scalar);
  case Op::Minimum:
  case Op::Maximum:
    return extremum(spelling, scalar);
  case Op::FCmp:
    return comparison(scalar.predicate, number(first), number(scalar.operands[1]));
  case Op::FPTrunc:
  case Op::FPExt:
    return first.text;
  case Op::SIToFP:
  case Op::UIToFP:
    return number(
        {scalar.op == Op::SIToFP ? spelling.asSigned(first) : first.text, scalar.result.type});
  case Op::FPToSI:
  case Op::FPToUI:
  case Op::FPToSISat:
  case Op::FPToUISat:
    return toInteger(spelling, scalar);
  case Op::Frexp:
    return libraryCall(scalar, "frexp", number(first) + ", &exponent");
  default:
    return libraryCall(spelling, scalar);
  }
}

} // namespace

std::string floatStatement(Spelling &spelling, const ScalarOp &scalar) {
  std::string statement =
      fmt::format("{} = ({})({});", scalar.result.text, spelling.type(scalar.result.type),
                  expression(spelling, scalar));
  if (scalar.op == Op::Frexp) {
    return fmt::format("{{ int exponent = 0; {} {} = (u32)exponent; }}", statement, scalar.second);
  }
  return statement;
}

} // namespace lockstep::oracle::c
