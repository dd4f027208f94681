#include "backend/builder/state.h"
#include "backend/ir/float_bits.h"

#include <lockstep/builder.h>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

// The parts of `Builder` that reach its state. Those that only call `emit` are in shorthands.cpp.
namespace lockstep {

Builder::Builder(Module &module, FunctionId function, BuilderOptions options)
    : state_(std::make_unique<State>(module, function, std::move(options))) {}
Builder::Builder(Builder &&other) noexcept = default;
Builder &Builder::operator=(Builder &&other) noexcept = default;
Builder::~Builder() = default;

Result<void> Builder::finish() { return state_->finish(); }
const Error *Builder::error() const { return state_->error() ? &*state_->error() : nullptr; }
Module &Builder::module() { return state_->module(); }
FunctionId Builder::function() const { return state_->function(); }

Type Builder::typeOf(Value value) const {
  return state_->exists(value) ? state_->body().type(value) : kVoid;
}

void Builder::setName(Value value, std::string_view name) {
  // A folded instruction is an earlier value, which keeps its name.
  if (state_->exists(value) && state_->body().name(value).empty()) {
    state_->body().setName(value, name);
  }
}

Block Builder::createBlock(std::string_view name) {
  const Block block = state_->body().createBlock();
  if (!name.empty()) {
    state_->body().setName(block, name);
  }
  return block;
}

Block Builder::entryBlock() const { return state_->body().entry(); }
Block Builder::currentBlock() const { return state_->current(); }

void Builder::setBlock(Block block) {
  if (state_->require(state_->exists(block), "setBlock needs a block of this function")) {
    state_->moveTo(block);
  }
}

bool Builder::isTerminated(Block block) const {
  return state_->exists(block) && state_->body().terminator(block);
}

Value Builder::argument(unsigned index) {
  if (error() != nullptr) {
    return {};
  }
  const std::vector<Param> &params = module().signature(function()).params;
  if (index >= params.size()) {
    state_->refuse(
        fmt::format("there is no argument {}: the function has {}", index, params.size()));
    return {};
  }
  return state_->body().argument(index, params[index].type);
}

Value Builder::integer(Type type, int64_t value) {
  const bool valid = state_->require(type.isInteger(), "an integer constant needs an integer type");
  return valid ? constant(type, static_cast<Bits>(value)) : Value{};
}

Value Builder::floating(Type type, double value) {
  const bool valid = state_->require(type.isFloat(), "a float constant needs a float type");
  return valid ? constant(type, ir::fromDouble(type, value)) : Value{};
}

Value Builder::constant(Type type, Bits bits) {
  const bool valid = state_->require(type.isValue(), "a constant needs a valid type");
  return valid ? state_->body().constant(type, bits) : Value{};
}

Value Builder::constant(Type type, std::span<const Bits> lanes) {
  const bool valid =
      state_->require(type.isValue() && lanes.size() == type.lanes(),
                      "a constant needs a valid type, and one pattern for each lane");
  return valid ? state_->body().constant(type, lanes) : Value{};
}

Value Builder::poison(Type type) {
  const bool valid = state_->require(type.isValue(), "poison needs a valid type");
  return valid ? state_->body().leaf(Op::Poison, type) : Value{};
}

Value Builder::undef(Type type) {
  const bool valid = state_->require(type.isValue(), "undef needs a valid type");
  return valid ? state_->body().leaf(Op::Undef, type) : Value{};
}

Value Builder::address(GlobalId global) {
  const bool valid = state_->require(global.index < module().globalCount(),
                                     "the global is not one of this module");
  return valid ? state_->body().leaf(Op::GlobalAddress, kPtr, global.index) : Value{};
}

Value Builder::address(FunctionId function) {
  const bool valid = state_->require(function.index < module().functionCount(),
                                     "the function named is not one of this module");
  return valid ? state_->body().leaf(Op::FunctionAddress, kPtr, function.index) : Value{};
}

Value Builder::address(Block block) {
  const bool valid =
      state_->require(state_->exists(block) && block != entryBlock(),
                      "only a block of this function, other than its entry, has an address");
  return valid ? state_->body().leaf(Op::BlockAddress, kPtr, block.index) : Value{};
}

Variable Builder::createVariable(Type type) {
  const bool valid = state_->require(type.isValue(), "a variable needs a valid type");
  return valid ? state_->variables().create(type) : Variable{};
}

Value Builder::get(Variable variable) {
  builder::Variables &variables = state_->variables();
  const bool valid = state_->require(variables.typeOf(variable).isValue(),
                                     "get needs a variable of this function");
  return valid ? variables.get(variable, currentBlock()) : Value{};
}

void Builder::set(Variable variable, Value value) {
  const Type type = state_->variables().typeOf(variable);
  if (type != typeOf(value)) {
    state_->refuse(fmt::format("a variable of type {} cannot hold {}", toString(type),
                               toString(typeOf(value))));
  }
  if (state_->require(type.isValue(), "set needs a variable of this function")) {
    state_->variables().set(variable, currentBlock(), value);
  }
}

Value Builder::emit(Op op, std::span<const Value> operands, const Details &details, Type type,
                    std::span<const Block> targets) {
  return state_->emit({op, operands, details, type, targets});
}

ValuePair Builder::results(Value first) { return state_->results(first); }

void Builder::addIncoming(Value phi, Value x, Block from) {
  const bool isPhi = state_->exists(phi) && state_->body().op(phi) == Op::Phi;
  state_->require(isPhi && state_->exists(from),
                  "addIncoming needs a phi and a block of this function");
  if (typeOf(x) != typeOf(phi)) {
    state_->refuse(
        fmt::format("a phi of type {} cannot take {}", toString(typeOf(phi)), toString(typeOf(x))));
  }
  if (error() == nullptr) {
    state_->body().addIncoming(phi, x, from);
  }
}

void Builder::retarget(Block block, Block from, Block to) {
  ir::Body &body = state_->body();
  const bool branches =
      isTerminated(block) && std::ranges::count(body.successors(block), from) != 0;
  state_->require(branches, "retarget needs a block that branches to the old target");
  if (!state_->require(state_->exists(to) && to != entryBlock(),
                       "retarget needs a block other than the entry as the new target") ||
      from == to) {
    return;
  }
  const Value branch = body.terminator(block);
  for (size_t index = 0; index < body.targets(branch).size(); ++index) {
    if (body.targets(branch)[index] == from) {
      body.setTarget(branch, index, to);
    }
  }
  body.removeIncoming(from, block);
}

} // namespace lockstep
