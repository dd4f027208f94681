#include "backend/ir/bits.h"
#include "backend/ir/related_ops.h"
#include "oracle/formats/dstogov/function_writer.h"

#include <fmt/format.h>

namespace lockstep::oracle::dstogov {
namespace {

using ir::Shape;

enum class Sign : uint8_t { Any, Signed, Unsigned };

struct Opcode {
  std::string_view name;
  Sign sign = Sign::Any;
};

const Opcode &opcodeOf(Op op) {
  using enum Sign;
  static const std::map<Op, Opcode> opcodes = {
      // clang-format off
      {Op::Add, {"ADD"}}, {Op::Sub, {"SUB"}}, {Op::Mul, {"MUL"}},
      {Op::And, {"AND"}}, {Op::Or, {"OR"}}, {Op::Xor, {"XOR"}},
      {Op::Shl, {"SHL"}}, {Op::LShr, {"SHR"}}, {Op::AShr, {"SAR", Signed}},
      {Op::SDiv, {"DIV", Signed}}, {Op::UDiv, {"DIV", Unsigned}},
      {Op::SRem, {"MOD", Signed}}, {Op::URem, {"MOD", Unsigned}},
      {Op::SMin, {"MIN", Signed}}, {Op::UMin, {"MIN", Unsigned}},
      {Op::SMax, {"MAX", Signed}}, {Op::UMax, {"MAX", Unsigned}},
      {Op::Abs, {"ABS", Signed}}, {Op::BSwap, {"BSWAP"}},
      {Op::CtPop, {"CTPOP"}}, {Op::Ctlz, {"CTLZ"}}, {Op::Cttz, {"CTTZ"}},
      {Op::FAdd, {"ADD"}}, {Op::FSub, {"SUB"}}, {Op::FMul, {"MUL"}}, {Op::FDiv, {"DIV"}},
      {Op::FNeg, {"NEG"}}, {Op::FAbs, {"ABS"}},
      // clang-format on
  };
  return opcodes.at(op);
}

/// Its backend reads the sign of a comparison from the opcode, and not from the type.
std::string_view comparisonOf(Predicate predicate) {
  using enum Predicate;
  static const std::map<Predicate, std::string_view> names = {
      // clang-format off
      {Eq, "EQ"}, {Ne, "NE"}, {Ult, "ULT"}, {Ule, "ULE"}, {Ugt, "UGT"}, {Uge, "UGE"},
      {Slt, "LT"}, {Sle, "LE"}, {Sgt, "GT"}, {Sge, "GE"},
      {FOeq, "EQ"}, {FUne, "NE"}, {FOlt, "LT"}, {FOle, "LE"}, {FOgt, "GT"}, {FOge, "GE"},
      {FUlt, "ULT"}, {FUle, "ULE"}, {FUgt, "UGT"}, {FUge, "UGE"},
      {FOrd, "ORDERED"}, {FUno, "UNORDERED"},
      // clang-format on
  };
  return names.at(predicate);
}

bool hasBits(const ir::Body &body, Value value, Bits bits) {
  return body.isConstant(value) &&
         body.bits(value) == (bits & ir::lowMask(body.type(value).bits()));
}

} // namespace

FunctionWriter::Term FunctionWriter::compute(Value value) {
  const std::span<const Value> operands = body_.operands(value);
  const Type type = body_.type(value);
  switch (ir::shapeOf(body_.op(value))) {
  case Shape::Identity:
  case Shape::Bind:
    return data(typeOfValue(operands[0]), "COPY", {plain(operands[0])});
  case Shape::Select: {
    const SignedType chosen = commonType(operands.subspan(1));
    return data(chosen, "COND",
                {plain(operands[0]), as(chosen, operands[1]), as(chosen, operands[2])});
  }
  case Shape::IntUnary:
  case Shape::ByteSwap:
  case Shape::IntBinary:
  case Shape::FloatBinary:
    return arithmetic(value);
  case Shape::FloatUnary:
    if (body_.op(value) != Op::Sqrt) {
      return arithmetic(value);
    }
    return callLibrary(type == kF32 ? "sqrtf" : "sqrt", {{type}, {type}}, {plain(operands[0])});
  case Shape::IntTernary:
    return rotation(value);
  case Shape::Overflow:
    return checked(value);
  case Shape::IntCompare:
    return compareIntegers(value);
  case Shape::FloatCompare:
    return compareFloats(value);
  case Shape::PtrAdd:
    return offsetPointer(value);
  default:
    return convert(value);
  }
}

FunctionWriter::Term FunctionWriter::arithmetic(Value value) {
  const Op op = body_.op(value);
  const std::span<const Value> operands = body_.operands(value);
  const auto [name, sign] = opcodeOf(op);
  const SignedType type = sign == Sign::Any ? commonType(operands)
                                            : withSign(body_.type(value), sign == Sign::Unsigned);
  if (ir::info(op).has(ir::kMayTrap)) {
    return division(value, type);
  }
  if (op == Op::Xor && hasBits(body_, operands[1], ~Bits{0})) {
    return data(type, "NOT", {as(type, operands[0])});
  }
  if (op == Op::Sub && hasBits(body_, operands[0], 0) && !type.isUnsigned) {
    return data(type, "NEG", {as(type, operands[1])});
  }
  Operands names;
  for (const Value operand : operands) {
    names.push_back(as(type, operand));
  }
  return data(type, name, names);
}

FunctionWriter::Term FunctionWriter::division(Value value, SignedType type) {
  const Value divisor = body_.operand(value, 1);
  const bool mayTrap = !body_.isConstant(divisor) || hasBits(body_, divisor, 0) ||
                       (!type.isUnsigned && hasBits(body_, divisor, ~Bits{0}));
  // The loader may have folded the last guard away, and its name then stands for anything.
  if (mayTrap && region_.empty()) {
    effect("END", {});
    effect("BEGIN", {});
    region_ = control_;
  }
  Operands operands = {as(type, body_.operand(value, 0)), as(type, divisor)};
  if (mayTrap) {
    operands.push_back(region_);
  }
  return data(type, opcodeOf(body_.op(value)).name, operands);
}

FunctionWriter::Term FunctionWriter::checked(Value value) {
  const auto [op, isSigned] = ir::arithmeticOf(body_.op(value));
  const SignedType type = withSign(body_.type(value), !isSigned);
  Term result = data(type, fmt::format("{}_OV", opcodeOf(op).name),
                     {as(type, body_.operand(value, 0)), as(type, body_.operand(value, 1))});
  terms_[body_.second(value)] = data({kI1}, "OVERFLOW", {result.name});
  return result;
}

FunctionWriter::Term FunctionWriter::rotation(Value value) {
  const SignedType type = typeOfValue(body_.operand(value, 0));
  const Value count = body_.operand(value, 2);
  const Bits highest = type.type.bits() - 1;
  const std::string inRange =
      body_.isConstant(count) ? constant(type, body_.bits(count) & highest)
                              : data(type, "AND", {as(type, count), constant(type, highest)}).name;
  return data(type, body_.op(value) == Op::FShl ? "ROL" : "ROR",
              {as(type, body_.operand(value, 0)), inRange});
}

FunctionWriter::Term FunctionWriter::compareIntegers(Value value) {
  const Predicate predicate = body_.details(value).predicate;
  const std::span<const Value> operands = body_.operands(value);
  const SignedType type = ir::isSigned(predicate)
                              ? SignedType{Type::integer(body_.type(operands[0]).bits())}
                              : commonType(operands);
  return data({kI1}, comparisonOf(predicate), {as(type, operands[0]), as(type, operands[1])});
}

FunctionWriter::Term FunctionWriter::compareFloats(Value value) {
  using enum Predicate;
  const Predicate predicate = body_.details(value).predicate;
  if (predicate == FFalse || predicate == FTrue) {
    return {constant({kI1}, Bits{predicate == FTrue}), {kI1}};
  }
  const auto test = [&](Predicate each) {
    return data({kI1}, comparisonOf(each),
                {plain(body_.operand(value, 0)), plain(body_.operand(value, 1))});
  };
  if (predicate == FOne) {
    return data({kI1}, "AND", {test(FOrd).name, test(FUne).name});
  }
  return predicate == FUeq ? data({kI1}, "OR", {test(FUno).name, test(FOeq).name})
                           : test(predicate);
}

/// A `bool` is a byte, and `TRUNC` would keep all of it.
FunctionWriter::Term FunctionWriter::lowestBit(const Term &term) {
  const Term bit = data(term.type, "AND", {term.name, constant(term.type, Bits{1})});
  return data({kI1}, "NE", {bit.name, constant(term.type, Bits{0})});
}

FunctionWriter::Term FunctionWriter::resize(Value value, SignedType to, bool isSigned) {
  const Type from = body_.type(value);
  if (to.type == kI1) {
    return lowestBit({plain(value), typeOfValue(value)});
  }
  if (from == kI1) {
    const SignedType type = withSign(to.type, to.isUnsigned && !isSigned);
    const Term bit = data(type, to.type == kI8 ? "BITCAST" : "ZEXT", {plain(value)});
    return isSigned ? data(type, "NEG", {bit.name}) : bit;
  }
  if (from.bits() == to.type.bits()) {
    return {as(to, value), to};
  }
  if (from.bits() > to.type.bits()) {
    return data(to, "TRUNC", {plain(value)});
  }
  return isSigned ? data({to.type}, "SEXT", {as({from}, value)}) : data(to, "ZEXT", {plain(value)});
}

FunctionWriter::Term FunctionWriter::convert(Value value) {
  const Op op = body_.op(value);
  const Value x = body_.operand(value, 0);
  const Type to = body_.type(value);
  switch (ir::shapeOf(op)) {
  case Shape::FloatNarrow:
  case Shape::FloatWiden:
    return data({to}, "FP2FP", {plain(x)});
  case Shape::FloatToInt:
    return data(withSign(to, op == Op::FPToUI), "FP2INT", {plain(x)});
  case Shape::IntToFloat:
    return data({to}, "INT2FP", {as(withSign(body_.type(x), op == Op::UIToFP), x)});
  case Shape::Bitcast:
    return data(typeOfValue(value), "BITCAST", {plain(x)});
  default:
    return resize(x, typeOfValue(value), op == Op::SExt);
  }
}

FunctionWriter::Term FunctionWriter::offsetPointer(Value value) {
  const SignedType pointer{kPtr};
  const Value index = body_.operand(value, 1);
  const uint32_t scale = body_.immediate(value);
  std::string offset;
  if (body_.isConstant(index)) {
    const auto steps =
        static_cast<uint64_t>(ir::asSigned(body_.bits(index), body_.type(index).bits()));
    offset = constant(pointer, Bits{steps * scale});
  } else {
    offset = resize(index, pointer, true).name;
    offset =
        scale == 1 ? offset : data(pointer, "MUL", {offset, constant(pointer, Bits{scale})}).name;
  }
  return data(pointer, "ADD", {plain(body_.operand(value, 0)), offset});
}

} // namespace lockstep::oracle::dstogov
