#include "generators/kaleidoscope/lowering.h"

#include "backend/ir/try.h"
#include "generators/kaleidoscope/library.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lockstep::generators::kaleidoscope {
namespace {

std::string libraryNames() {
  std::vector<std::string_view> names;
  for (const LibraryFunction &function : library()) {
    names.push_back(function.name);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

} // namespace

Result<Module> Lowering::lower(const Program &program) {
  // An extern may announce a function that is defined further on.
  for (const Definition &definition : program) {
    if (definition.kind != Definition::Kind::Extern) {
      LOCKSTEP_TRY(addFunction(definition));
    }
  }
  for (const Definition &definition : program) {
    LOCKSTEP_TRY(declare(definition));
    if (definition.kind != Definition::Kind::Extern) {
      LOCKSTEP_TRY(define(definition));
    }
  }
  return std::move(module_);
}

Result<void> Lowering::addFunction(const Definition &definition) {
  if (isTakenByLibrary(definition.name)) {
    return failAt(definition.place,
                  fmt::format("the name '{}' is taken by a host function", definition.name));
  }
  const size_t arity = definition.parameters.size();
  const FunctionId function = module_.addFunction(
      definition.name, {.results = {kF64}, .params = std::vector<Param>(arity, kF64)});
  if (!callees_.try_emplace(definition.name, Callee{arity, function}).second) {
    return failAt(definition.place, fmt::format("'{}' is defined twice", definition.name));
  }
  return {};
}

Result<void> Lowering::declare(const Definition &definition) {
  if (!callees_.contains(definition.name)) {
    const LibraryFunction *supplied = findInLibrary(definition.name);
    if (supplied == nullptr) {
      return failAt(definition.place, fmt::format("'{}' is neither defined here nor one of {}",
                                                  definition.name, libraryNames()));
    }
    callees_[definition.name].arity = supplied->arity;
  }
  Callee &callee = callees_[definition.name];
  if (callee.arity != definition.parameters.size()) {
    return failAt(definition.place, fmt::format("'{}' has {} parameters, not {}", definition.name,
                                                callee.arity, definition.parameters.size()));
  }
  callee.declared = true;
  return {};
}

Result<void> Lowering::define(const Definition &definition) {
  Builder &builder =
      builder_.emplace(module_, callees_[definition.name].function, BuilderOptions::verbatim());
  scope_.clear();
  for (unsigned index = 0; index < definition.parameters.size(); ++index) {
    builder.setName(builder.argument(index), definition.parameters[index]);
    bind(definition.parameters[index], builder.argument(index));
  }
  builder.ret(LOCKSTEP_TRY(lower(definition.body)));
  return builder.finish();
}

Lowering::Binding Lowering::bind(std::string_view name, Value initial) {
  Binding binding{.name = name};
  if (storage_ == Storage::Slots) {
    binding.slot = builder_->slot(kF64);
  } else {
    binding.variable = builder_->createVariable(kF64);
  }
  write(binding, initial);
  return scope_.emplace_back(binding);
}

Result<Lowering::Binding> Lowering::lookUp(const Expression &use) const {
  const auto found = std::ranges::find(scope_.rbegin(), scope_.rend(), use.name, &Binding::name);
  if (found == scope_.rend()) {
    return failAt(use.place, fmt::format("there is no variable '{}' here", use.name));
  }
  return *found;
}

Value Lowering::read(const Binding &binding) {
  return storage_ == Storage::Slots ? builder_->load(kF64, binding.slot)
                                    : builder_->get(binding.variable);
}

void Lowering::write(const Binding &binding, Value value) {
  if (storage_ == Storage::Slots) {
    builder_->store(value, binding.slot);
  } else {
    builder_->set(binding.variable, value);
  }
}

Result<Value> Lowering::lower(const Expression &expression) {
  switch (expression.kind) {
  case Expression::Kind::Number:
    return builder_->floating(kF64, expression.number);
  case Expression::Kind::Variable:
    return read(LOCKSTEP_TRY(lookUp(expression)));
  case Expression::Kind::Assignment: {
    const Value value = LOCKSTEP_TRY(lower(expression.parts[0]));
    write(LOCKSTEP_TRY(lookUp(expression)), value);
    return value;
  }
  case Expression::Kind::Arithmetic:
    return lowerArithmetic(expression);
  case Expression::Kind::Call:
    return lowerCall(expression);
  case Expression::Kind::If:
    return lowerIf(expression);
  case Expression::Kind::For:
    return lowerFor(expression);
  case Expression::Kind::Var:
    break;
  }
  bind(expression.name, LOCKSTEP_TRY(lower(expression.parts[0])));
  Result<Value> value = lower(expression.parts[1]);
  scope_.pop_back();
  return value;
}

Result<Value> Lowering::lowerArithmetic(const Expression &expression) {
  const Value left = LOCKSTEP_TRY(lower(expression.parts[0]));
  const Value right = LOCKSTEP_TRY(lower(expression.parts[1]));
  switch (expression.name.front()) {
  case '+':
    return builder_->fadd(left, right);
  case '-':
    return builder_->fsub(left, right);
  case '*':
    return builder_->fmul(left, right);
  default:
    return builder_->uitofp(builder_->fcmp(Predicate::FUlt, left, right), kF64);
  }
}

Result<Value> Lowering::lowerCall(const Expression &call) {
  const auto found = callees_.find(call.name);
  if (found == callees_.end() || !found->second.declared) {
    return failAt(call.place,
                  fmt::format("'{}' needs a def or an extern before this call", call.name));
  }
  const Callee &callee = found->second;
  if (callee.arity != call.parts.size()) {
    return failAt(call.place, fmt::format("'{}' takes {} arguments, but got {}", call.name,
                                          callee.arity, call.parts.size()));
  }
  std::vector<Value> arguments;
  arguments.reserve(callee.arity);
  for (const Expression &argument : call.parts) {
    arguments.push_back(LOCKSTEP_TRY(lower(argument)));
  }
  return callee.function ? builder_->call(callee.function, arguments)
                         : findInLibrary(call.name)->lower(*builder_, call.name, arguments);
}

Result<Value> Lowering::lowerCondition(const Expression &expression) {
  const Value value = LOCKSTEP_TRY(lower(expression));
  return builder_->fcmp(Predicate::FOne, value, builder_->floating(kF64, 0));
}

Result<Value> Lowering::lowerIf(const Expression &expression) {
  Builder &builder = *builder_;
  const Value condition = LOCKSTEP_TRY(lowerCondition(expression.parts[0]));
  const Block whenTrue = builder.createBlock("then");
  const Block whenFalse = builder.createBlock("else");
  const Block merge = builder.createBlock("merge");
  builder.condBr(condition, whenTrue, whenFalse);
  builder.setBlock(merge);
  const Value result = builder.phi(kF64);
  for (const size_t arm : {1, 2}) {
    builder.setBlock(arm == 1 ? whenTrue : whenFalse);
    const Value value = LOCKSTEP_TRY(lower(expression.parts[arm]));
    // An arm may end in another block than it began in.
    builder.addIncoming(result, value, builder.currentBlock());
    builder.br(merge);
  }
  builder.setBlock(merge);
  return result;
}

Result<Value> Lowering::lowerFor(const Expression &loop) {
  Builder &builder = *builder_;
  const Binding counter = bind(loop.name, LOCKSTEP_TRY(lower(loop.parts[0])));
  const Block body = builder.createBlock("loop");
  builder.br(body);
  builder.setBlock(body);
  LOCKSTEP_TRY(lower(loop.parts[3]));
  const Value step = LOCKSTEP_TRY(lower(loop.parts[2]));
  const Value again = LOCKSTEP_TRY(lowerCondition(loop.parts[1]));
  write(counter, advance(builder, read(counter), step));
  const Block after = builder.createBlock("after");
  builder.condBr(again, body, after);
  builder.setBlock(after);
  scope_.pop_back();
  return builder.floating(kF64, 0);
}

} // namespace lockstep::generators::kaleidoscope
