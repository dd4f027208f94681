#include "backend/ir/related_ops.h"
#include "oracle/formats/c/function_writer.h"
#include "oracle/formats/c/scalar_ops.h"

#include <fmt/ranges.h>

namespace lockstep::oracle::c {

void FunctionWriter::laneWise(Value value) {
  const Type type = body_.type(value);
  if (type.isVector() && wholeVector(value)) {
    return;
  }
  ScalarOp scalar{.op = body_.op(value),
                  .predicate = body_.details(value).predicate,
                  .result = spelling_.lane(term(value), "i")};
  if (const Value second = body_.second(value)) {
    scalar.second = spelling_.lane(term(second), "i").text;
  }
  for (const Value used : body_.operands(value)) {
    scalar.operands.push_back(spelling_.lane(term(used), "i"));
  }
  const std::string statement = scalarStatement(spelling_, scalar);
  if (type.isVector()) {
    line("for (int i = 0; i < {}; ++i) {{ {} }}", type.lanes(), statement);
  } else {
    line("{}", statement);
  }
}

/// Writes the op with the vector extensions, if they have it.
bool FunctionWriter::wholeVector(Value value) {
  const Op op = body_.op(value);
  const Term result = term(value);
  const Term left = operand(value, 0);
  if (!spelling_.isNativeVector(left.type)) {
    return false;
  }
  const Predicate predicate = body_.details(value).predicate;
  const bool isSigned = op == Op::SDiv || op == Op::SRem || op == Op::AShr || op == Op::SExt ||
                        op == Op::SIToFP || ir::isSigned(predicate);
  const std::string cast = isSigned ? fmt::format("({})", spelling_.signedType(left.type)) : "";
  if (op == Op::ICmp) {
    line("{{ {} mask = {}{} {} {}{};", spelling_.signedType(left.type), cast, left.text,
         operatorOf(predicate), cast, operand(value, 1).text);
    line("  for (int i = 0; i < {}; ++i) {} = mask[i] & 1; }}", left.type.lanes(),
         spelling_.lane(result, "i").text);
    return true;
  }
  const bool isConversion = ir::isCast(op) && ir::shapeOf(op) != ir::Shape::FloatToInt;
  if (isConversion && spelling_.isNativeVector(result.type)) {
    line("{} = __builtin_convertvector({}{}, {});", result.text, cast, left.text,
         spelling_.type(result.type));
    return true;
  }
  if (operatorOf(op).empty()) {
    return false;
  }
  std::string right = operand(value, 1).text;
  if (op == Op::Shl || op == Op::LShr || op == Op::AShr) {
    right = fmt::format("({} & {})", right, left.type.bits() - 1);
  }
  line("{} = ({})({}{} {} {}{});", result.text, spelling_.type(result.type), cast, left.text,
       operatorOf(op), cast, right);
  return true;
}

Term FunctionWriter::indexedLane(const Term &vector, const Term &index) {
  return spelling_.lane(vector, fmt::format("(u32){} % {}", index.text, vector.type.lanes()));
}

void FunctionWriter::shuffle(Value value) {
  const Term result = term(value);
  const Term first = operand(value, 0);
  const Term second = operand(value, 1);
  std::vector<unsigned> picks;
  for (const Bits pick : body_.lanes(body_.operand(value, 2))) {
    picks.push_back(pick == kPoisonLane ? 0 : static_cast<unsigned>(pick));
  }
  if (spelling_.isNativeVector(first.type) && spelling_.isNativeVector(result.type)) {
    line("{} = __builtin_shufflevector({}, {}, {});", result.text, first.text, second.text,
         fmt::to_string(fmt::join(picks, ", ")));
    return;
  }
  const unsigned lanes = first.type.lanes();
  for (size_t index = 0; index < picks.size(); ++index) {
    const Term &source = picks[index] < lanes ? first : second;
    line("{} = {};", spelling_.lane(result, std::to_string(index)).text,
         spelling_.lane(source, std::to_string(picks[index] % lanes)).text);
  }
}

void FunctionWriter::reduce(Value value) {
  const Term result = term(value);
  const Term vector = term(body_.operands(value).back());
  const bool hasStart = body_.operands(value).size() > 1;
  const ScalarOp step{.op = ir::stepOfReduction(body_.op(value)),
                      .result = result,
                      .operands = {result, spelling_.lane(vector, "i")}};
  line("{} = {};", result.text, spelling_.lane(operand(value, 0), "0").text);
  line("for (int i = {}; i < {}; ++i) {{ {} }}", hasStart ? 0 : 1, vector.type.lanes(),
       scalarStatement(spelling_, step));
}

} // namespace lockstep::oracle::c
