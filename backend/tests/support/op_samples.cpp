#include "backend/tests/support/op_samples.h"

#include "backend/ir/body.h"
#include "backend/ir/typing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <string>

namespace lockstep::samples {
namespace {

using ir::Shape;

constexpr Type integers(unsigned lanes, unsigned bits) {
  return Type::vector(Type::integer(bits), lanes);
}

// clang-format off
constexpr std::array kAwkwardTypes{
    kI1, Type::integer(2), Type::integer(7), kI8, Type::integer(12), kI16, Type::integer(24),
    Type::integer(31), kI32, Type::integer(33), Type::integer(48), Type::integer(63), kI64,
    Type::integer(65), Type::integer(80), Type::integer(127), kI128, kF16, kF32, kF64,
    integers(16, 8), integers(8, 16), integers(4, 32), integers(2, 64),
    Type::vector(kF32, 4), Type::vector(kF64, 2),
    integers(8, 32), integers(4, 64), Type::vector(kF32, 8), Type::vector(kF64, 4),
    integers(4, 1), integers(8, 1), integers(16, 1), integers(3, 1), integers(3, 8),
    integers(3, 11), integers(2, 32), integers(4, 20), integers(2, 127), integers(1, 128),
    integers(1, 64), Type::vector(kF16, 8), Type::vector(kF16, 3), Type::vector(kF32, 3),
};
// clang-format on

/// The operand types to try. Typing decides which of them the op takes.
std::vector<std::vector<Type>> operandLists(Shape shape, Type type) {
  const Type element = type.element();
  switch (shape) {
  case Shape::Select:
    if (type.isVector()) {
      return {{kI1, type, type}, {type.withElement(kI1), type, type}};
    }
    return {{kI1, type, type}};
  case Shape::Ldexp:
    return {{type, type.withElement(kI32)}};
  case Shape::Splat:
    return {{element}};
  case Shape::ExtractElement:
    return {{type, kI32}, {type, Type::integer(3)}};
  case Shape::InsertElement:
    return {{type, element, kI64}};
  case Shape::Shuffle:
    return {{type, type, type.withElement(kI8)}, {type, type, integers(4, 8)}};
  case Shape::OrderedReduce:
    return {{element, type}};
  case Shape::PtrToInt:
  case Shape::IntToPtr:
  case Shape::PtrAdd:
    return {}; // An address is no value that a sweep can compare.
  default:
    return {std::vector(ir::operandCount(shape).value_or(0), type)};
  }
}

std::vector<Value> addOperands(ir::Body &body, Signature &signature, const OpSample &sample,
                               std::span<const std::vector<Bits>> constants) {
  std::vector<Value> operands;
  for (size_t index = 0; index < sample.operands.size(); ++index) {
    const Type type = sample.operands[index];
    if (index < constants.size() && !constants[index].empty()) {
      operands.push_back(body.constant(type, constants[index]));
      continue;
    }
    operands.push_back(body.argument(signature.params.size(), type));
    signature.params.emplace_back(type);
  }
  return operands;
}

bool isWellTyped(const OpSample &sample) {
  if (!std::ranges::all_of(sample.operands, &Type::isValue)) {
    return false;
  }
  Module module;
  const FunctionId function = module.addFunction("f", {});
  ir::Body &body = module.body(function);
  body.createBlock();
  std::vector<Value> operands;
  operands.reserve(sample.operands.size());
  for (const Type type : sample.operands) {
    operands.push_back(body.constant(type, 0));
  }
  const ir::Draft draft{sample.op, operands, sample.details, sample.result};
  return ir::checkTypes(module, function, draft).has_value();
}

std::vector<OpSample> variantsOf(const OpSample &sample, Type type) {
  std::vector<OpSample> variants;
  if (ir::isCast(sample.op)) {
    for (const Type to : kAwkwardTypes) {
      variants.push_back({sample.op, {}, sample.operands, to});
    }
  } else if (sample.op == Op::ICmp || sample.op == Op::FCmp) {
    for (const Predicate predicate :
         type.isFloat() ? ir::floatPredicates() : ir::integerPredicates()) {
      variants.push_back({sample.op, {.predicate = predicate}, sample.operands});
    }
  } else {
    variants.push_back({sample.op, {}, sample.operands, type});
  }
  return variants;
}

} // namespace

std::span<const Type> awkwardTypes() { return kAwkwardTypes; }

std::vector<OpSample> opSamples(Type type) {
  std::vector<OpSample> samples;
  for (const ir::OpInfo &info : ir::kOpTable) {
    if (!info.isInstruction() || !info.isComputation()) {
      continue;
    }
    for (const std::vector<Type> &operands : operandLists(info.shape, type)) {
      std::ranges::copy_if(variantsOf({info.op, {}, operands}, type), std::back_inserter(samples),
                           isWellTyped);
    }
  }
  return samples;
}

FunctionId addOpFunction(Module &module, const OpSample &sample,
                         std::span<const std::vector<Bits>> constants) {
  const std::string name = fmt::format("{}.{}", ir::nameOf(sample.op), module.functionCount());
  const FunctionId function = module.addFunction(name, {});
  ir::Body &body = module.body(function);
  const Block entry = body.createBlock();
  Signature signature;
  const std::vector<Value> operands = addOperands(body, signature, sample, constants);
  const ir::Draft draft{sample.op, operands, sample.details, sample.result};
  const ir::ResultTypes types = ir::checkTypes(module, function, draft).value();

  std::vector<Value> results{body.create(sample.op, types, operands, sample.details)};
  body.append(entry, results.front());
  if (const Value second = body.second(results.front())) {
    results.push_back(second);
  }
  for (const Value result : results) {
    signature.results.emplace_back(body.type(result));
  }
  body.append(entry, body.create(Op::Ret, {}, results));
  module.function(function).signature = module.addSignature(signature);
  return function;
}

} // namespace lockstep::samples
