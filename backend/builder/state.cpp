#include "backend/builder/state.h"

#include "backend/ir/local_names.h"
#include "backend/ir/verifier.h"

#include <fmt/format.h>

#include <utility>

namespace lockstep {
namespace {

Result<void> checkBuildable(const Module &module, FunctionId function) {
  if (function.index >= module.functionCount()) {
    return fail("the function is not one of this module");
  }
  if (module.function(function).signature.index >= module.signatureCount()) {
    return fail("the function has no signature of this module");
  }
  if (module.isDefined(function)) {
    return fail("the function already has a body");
  }
  return ir::verifySignature(module.signature(function));
}

} // namespace

Builder::State::State(Module &module, FunctionId function, BuilderOptions options)
    : module_(module), function_(function),
      body_(checkBuildable(module, function) ? &module.body(function) : &scratch_),
      options_(std::move(options)), simplifier_(*body_, options_), variables_(*body_),
      computed_(*body_) {
  if (body_ == &scratch_) {
    refuse(checkBuildable(module, function).error().message);
  }
  current_ = body_->createBlock();
}

void Builder::State::refuse(std::string_view complaint) {
  if (error_) {
    return;
  }
  const bool named = function_.index < module_.functionCount();
  error_ = Error{named ? fmt::format("in @{}: {}", module_.function(function_).name, complaint)
                       : std::string(complaint)};
}

void Builder::State::refuseLate(Op op) {
  refuse(fmt::format("{} comes after the end of its block", ir::nameOf(op)));
}

void Builder::State::moveTo(Block block) {
  current_ = block;
  terminator_ = body_->terminator(block);
  justEnded_ = false;
}

bool Builder::State::checkPlace(Op op) {
  require(!finished_, "nothing can be added after finish");
  if (op == Op::Phi) {
    return require(current_ != body_->entry(), "the entry block cannot have a phi");
  }
  const bool ends = ir::info(op).has(ir::kTerminator);
  if (ends ? static_cast<bool>(terminator_) : justEnded_ && op != Op::Slot) {
    refuseLate(op);
  }
  return require(!ir::info(op).has(ir::kLowered), "that op exists only inside the backend");
}

// Every instruction takes this path, which is too short to pay for calls.
[[gnu::flatten]] Value Builder::State::emit(const ir::Draft &draft) {
  if (error_ || !checkPlace(draft.op)) {
    return {};
  }
  const Result<ir::ResultTypes> types = ir::checkTypes(module_, function_, draft);
  if (!types) {
    refuse(types.error().message);
    return {};
  }
  if (ir::info(draft.op).isComputation()) {
    last_ = compute(draft, *types);
  } else {
    const Value value = create(draft, *types);
    last_ = {value, body_->second(value)};
  }
  return last_.first;
}

ValuePair Builder::State::compute(const ir::Draft &draft, ir::ResultTypes types) {
  builder::Expression expression(draft.op, draft.operands, draft.details);
  if (const std::optional<ValuePair> known = simplifier_.simplify(expression, types)) {
    return *known;
  }
  const Value value = reuseOrCreate(expression.draft(types.first), types);
  return {value, body_->second(value)};
}

Value Builder::State::reuseOrCreate(const ir::Draft &draft, ir::ResultTypes types) {
  if (!options_.reuseValues) {
    return create(draft, types);
  }
  Value &entry = computed_.entry(draft, types.first);
  // Branches may still be added or moved, so no other block is known to dominate this one.
  const bool dominates =
      entry && (body_->blockOf(entry) == current_ || body_->blockOf(entry) == body_->entry());
  if (!dominates || (options_.gate && !options_.gate("cse"))) {
    entry = create(draft, types);
  }
  return entry;
}

Value Builder::State::create(const ir::Draft &draft, ir::ResultTypes types) {
  const Value value = body_->create(draft.op, types, draft.operands, draft.details, draft.targets);
  if (draft.op == Op::Slot) {
    body_->insert(body_->entry(), body_->terminator(body_->entry()), value);
    return value;
  }
  const bool goesBack =
      draft.op == Op::Phi && body_->last(current_) && body_->op(body_->last(current_)) != Op::Phi;
  body_->insert(current_, goesBack ? body_->firstNonPhi(current_) : terminator_, value);
  if (ir::info(draft.op).has(ir::kTerminator)) {
    terminator_ = value;
    justEnded_ = true;
  }
  return value;
}

ValuePair Builder::State::results(Value first) const {
  if (first == last_.first) {
    return last_;
  }
  return {first, exists(first) ? body_->second(first) : Value{}};
}

Result<void> Builder::State::finish() {
  for (const Block block : body_->layout()) {
    if (!error_ && !body_->terminator(block)) {
      refuse(fmt::format("block %{} does not end in a branch or a return",
                         ir::LocalNames(module_, function_).of(block)));
    }
  }
  if (error_) {
    return std::unexpected(*error_);
  }
  variables_.resolve();
  finished_ = true;
  return {};
}

} // namespace lockstep
