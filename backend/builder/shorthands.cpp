#include "backend/ir/bits.h"
#include "backend/ir/branch_weights.h"

#include <lockstep/builder.h>

#include <array>
#include <vector>

namespace lockstep {
namespace {

Details accessOf(Type type, MemoryOptions options) {
  return {.flags = options.isVolatile ? kVolatile : kNoFlags,
          .alignment = options.alignment != 0 ? options.alignment : ir::naturalAlignment(type)};
}

Details atomicAccessOf(Type type, Ordering ordering) {
  return {.ordering = ordering, .alignment = ir::naturalAlignment(type)};
}

std::vector<Value> joined(std::initializer_list<Value> first, const std::vector<Value> &rest) {
  std::vector<Value> all;
  all.reserve(first.size() + rest.size());
  all.assign(first);
  all.insert(all.end(), rest.begin(), rest.end());
  return all;
}

} // namespace

Value Builder::resize(Value x, Type to, Extension extension) {
  if (typeOf(x) == to) {
    return x;
  }
  if (to.bits() < typeOf(x).bits()) {
    return trunc(x, to);
  }
  return extension == Extension::Sign ? sext(x, to) : zext(x, to);
}

Value Builder::shuffle(Value x, Value y, std::span<const uint8_t> mask) {
  const std::vector<Bits> lanes(mask.begin(), mask.end());
  return emit(Op::Shuffle, {x, y, constant(Type::vector(kI8, lanes.size()), lanes)});
}

Value Builder::slot(uint32_t size, uint16_t alignment) {
  return emit(Op::Slot, {}, {.alignment = alignment, .immediate = size});
}

Value Builder::slot(Type type) {
  return slot(ir::naturalAlignment(type), ir::naturalAlignment(type));
}

Value Builder::allocate(Value size) { return emit(Op::Alloca, {size}); }

Value Builder::load(Type type, Value pointer, MemoryOptions options) {
  return emit(Op::Load, {pointer}, accessOf(type, options), type);
}

void Builder::store(Value x, Value pointer, MemoryOptions options) {
  emit(Op::Store, {x, pointer}, accessOf(typeOf(x), options));
}

void Builder::storeTrunc(Value x, Value pointer, Type memoryType, MemoryOptions options) {
  Details details = accessOf(memoryType, options);
  details.memoryType = memoryType;
  emit(Op::StoreTrunc, {x, pointer}, details);
}

Value Builder::atomicLoad(Type type, Value pointer, Ordering ordering) {
  return emit(Op::AtomicLoad, {pointer}, atomicAccessOf(type, ordering), type);
}

void Builder::atomicStore(Value x, Value pointer, Ordering ordering) {
  emit(Op::AtomicStore, {x, pointer}, atomicAccessOf(typeOf(x), ordering));
}

Value Builder::atomicRmw(RmwOp rmw, Value pointer, Value x, Ordering ordering) {
  Details details = atomicAccessOf(typeOf(x), ordering);
  details.rmw = rmw;
  return emit(Op::AtomicRmw, {pointer, x}, details);
}

ValuePair Builder::cmpXchg(Value pointer, Value expected, Value replacement, Ordering success,
                           Ordering failure) {
  Details details = atomicAccessOf(typeOf(expected), success);
  details.failureOrdering = failure;
  return results(emit(Op::CmpXchg, {pointer, expected, replacement}, details));
}

Value Builder::call(FunctionId callee, const std::vector<Value> &arguments, TailKind tail) {
  const Value pointer = address(callee);
  return pointer ? call(module().function(callee).signature, pointer, arguments, tail) : Value{};
}

Value Builder::call(SignatureId signature, Value callee, const std::vector<Value> &arguments,
                    TailKind tail) {
  return emit(Op::Call, joined({callee}, arguments), {.tail = tail, .immediate = signature.index});
}

void Builder::guard(Value condition, Value handler, uint32_t exit,
                    const std::vector<Value> &snapshot) {
  emit(Op::Guard, joined({condition, handler}, snapshot), {.immediate = exit});
}

void Builder::guardNot(Value condition, Value handler, uint32_t exit,
                       const std::vector<Value> &snapshot) {
  emit(Op::GuardNot, joined({condition, handler}, snapshot), {.immediate = exit});
}

Value Builder::exitCall(Value handler, uint32_t exit, const std::vector<Value> &snapshot) {
  return emit(Op::ExitCall, joined({handler}, snapshot), {.immediate = exit});
}

void Builder::br(Block target) { emit(Op::Br, {}, {}, {}, std::array{target}); }

void Builder::condBr(Value condition, Block ifTrue, Block ifFalse) {
  emit(Op::CondBr, std::array{condition}, {}, {}, std::array{ifTrue, ifFalse});
}

void Builder::condBr(Value condition, Block ifTrue, Block ifFalse, BranchWeights weights) {
  emit(Op::CondBr, std::array{condition},
       {.immediate = ir::packWeights(weights.ifTrue, weights.ifFalse)}, {},
       std::array{ifTrue, ifFalse});
}

void Builder::switchOn(Value x, Block otherwise, const std::vector<SwitchCase> &cases) {
  std::vector<Value> operands{x};
  std::vector<Block> targets{otherwise};
  for (const SwitchCase &each : cases) {
    operands.push_back(each.constant);
    targets.push_back(each.target);
  }
  emit(Op::Switch, operands, {}, {}, targets);
}

void Builder::indirectBr(Value address, const std::vector<Block> &targets) {
  emit(Op::IndirectBr, std::array{address}, {}, {}, targets);
}

} // namespace lockstep
