#include "generators/conform/forms.h"

#include "backend/ir/typing.h"
#include "generators/conform/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lockstep::generators::conform {
namespace {

using ir::Shape;

Type maskType(const Form &form) { return Type::vector(kI8, form.mask.size()); }

/// Fills in the result types, unless the typing rules refuse the form.
bool typeCheck(Form &form) {
  if (!std::ranges::all_of(form.operands, &Type::isValue)) {
    return false;
  }
  Module module;
  const FunctionId function = module.addFunction("f", {});
  ir::Body &body = module.body(function);
  std::vector<Value> operands;
  operands.reserve(form.operands.size() + 1);
  for (const Type type : form.operands) {
    operands.push_back(body.leaf(Op::Undef, type));
  }
  if (!form.mask.empty()) {
    operands.push_back(body.constant(maskType(form), form.mask));
  }
  const Result<ir::ResultTypes> results =
      ir::checkTypes(module, function, {form.op, operands, form.details, form.results.first});
  form.results = results.value_or(ir::ResultTypes{});
  return results.has_value();
}

std::string wordFor(Type type) {
  return type.isVector() ? fmt::format("{}x{}", type.lanes(), toString(type.element()))
                         : toString(type);
}

std::vector<Form> casts(Op op, Type type) {
  std::vector<Type> targets;
  if (op == Op::Bitcast) {
    targets.push_back(Type::integer(type.totalBits()));
    targets.push_back(Type::vector(kI1, type.totalBits()));
    targets.push_back(Type::vector(kI8, type.totalBits() / kBitsPerByte));
  }
  for (const Type swept : sweptTypes()) {
    // A vector is cast only to the lane types that vectors are swept with.
    const bool fits = op == Op::Bitcast || swept.isVector() == type.isVector();
    const Type target = op == Op::Bitcast ? swept : type.withElement(swept.element());
    if (fits && std::ranges::count(targets, target) == 0) {
      targets.push_back(target);
    }
  }
  std::vector<Form> forms;
  for (const Type target : targets) {
    if (target != type && target.isValue()) {
      forms.push_back({op, fmt::format("to-{}.", wordFor(target)), {type}, {}, {target}});
    }
  }
  return forms;
}

std::vector<Form> shuffles(Type type) {
  const unsigned lanes = type.lanes();
  std::vector<Form> forms;
  const auto add = [&](const char *name, unsigned count, auto pick) {
    Form form{Op::Shuffle, fmt::format("{}.", name), {type, type}};
    for (unsigned lane = 0; lane < count; ++lane) {
      form.mask.push_back(pick(lane) % (2 * lanes));
    }
    if (maskType(form).isValid()) {
      forms.push_back(std::move(form));
    }
  };
  add("reverse", lanes, [&](unsigned lane) { return lanes - 1 - lane; });
  add("broadcast", lanes, [&](unsigned) { return lanes / 2; });
  add("blend", lanes, [&](unsigned lane) { return lane + lane % 2 * lanes; });
  add("interleave", lanes, [&](unsigned lane) { return lane / 2 + lane % 2 * lanes; });
  add("odd", lanes, [&](unsigned lane) { return 2 * lane + 1; });
  add("slide", lanes, [&](unsigned lane) { return lane + 1; });
  add("scatter", lanes, [&](unsigned lane) { return lane * lane * 3 + lanes + 1; });
  add("half", lanes / 2, [&](unsigned lane) { return lanes / 2 + lane; });
  add("join", 2 * lanes, [&](unsigned lane) { return lane; });
  return forms;
}

std::vector<Form> comparisons(Op op, Type type) {
  std::vector<Form> forms;
  for (const Predicate predicate :
       op == Op::ICmp ? ir::integerPredicates() : ir::floatPredicates()) {
    forms.push_back(
        {op, fmt::format("{}.", ir::nameOf(predicate)), {type, type}, {.predicate = predicate}});
  }
  return forms;
}

/// Without flags, and not yet type-checked.
std::vector<Form> plainForms(Op op, Type type) {
  if (ir::isCast(op)) {
    return casts(op, type);
  }
  switch (ir::shapeOf(op)) {
  case Shape::IntCompare:
  case Shape::FloatCompare:
    return comparisons(op, type);
  case Shape::Select:
    if (type.isVector()) {
      return {{op, "", {type.withElement(kI1), type, type}}, {op, "whole.", {kI1, type, type}}};
    }
    return {{op, "", {kI1, type, type}}};
  case Shape::Ldexp:
    return {{op, "", {type, type.withElement(kI32)}}};
  case Shape::Splat:
    return {{op, "", {type.element()}, {}, {type}}};
  case Shape::ExtractElement:
    return {{op, "", {type, kI32}}};
  case Shape::InsertElement:
    return {{op, "", {type, type.element(), kI32}}};
  case Shape::Shuffle:
    return shuffles(type);
  case Shape::OrderedReduce:
    return {{op, "", {type.element(), type}}};
  default:
    return {{op, "", std::vector(ir::operandCount(ir::shapeOf(op)).value_or(0), type)}};
  }
}

} // namespace

std::vector<Form> formsOf(Op op, Type type) {
  std::vector<Form> forms;
  for (Form &form : plainForms(op, type)) {
    if (typeCheck(form)) {
      forms.push_back(std::move(form));
    }
  }
  // Whether two pointers have the same sign is not for a case to know.
  const size_t plainCount = type.isPointer() ? 0 : forms.size();
  for (const Flags flag : ir::singleFlags()) {
    for (size_t index = 0; index < plainCount && (ir::info(op).allowedFlags & flag) != 0; ++index) {
      Form flagged = forms[index];
      flagged.details.flags = flag;
      flagged.label += fmt::format("{}.", ir::nameOfFlag(flag));
      forms.push_back(std::move(flagged));
    }
  }
  return forms;
}

} // namespace lockstep::generators::conform
