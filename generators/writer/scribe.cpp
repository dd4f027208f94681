#include "generators/writer/scribe.h"

#include "backend/ir/bits.h"

#include <algorithm>
#include <vector>

namespace lockstep::generators {

/// A mask mostly leaves a function in one of the forms that real code gives it.
Value Scribe::widenMask(Value value) {
  const Type type = writer.typeOf(value);
  if (type.bits() != 1 || random.oneIn(type.isVector() ? 8 : 2)) {
    return value;
  }
  if (type.isVector() && random.oneIn(3)) {
    const Value bits = writer.cast(Op::Bitcast, value, Type::integer(type.lanes()));
    return type.lanes() < kI32.bits() ? writer.cast(Op::ZExt, bits, kI32) : bits;
  }
  const Type wide = type.withElement(random.pick({kI8, kI16, kI32, kI32, kI64}));
  return operands.convert(value, wide.isValid() ? wide : type.withElement(kI8));
}

Value Scribe::reserveOutput(uint32_t size, uint16_t alignment) {
  const auto offset = static_cast<uint32_t>(ir::alignUp(outputSize_, alignment));
  outputSize_ = offset + size;
  const Value base =
      outputPointer_ ? outputPointer_ : builder.address(writer.owner().outputs(outputSize_));
  return offset == 0 ? base : builder.ptrAdd(base, builder.integer(kI64, offset));
}

void Scribe::observe(Value value) {
  value = widenMask(value);
  const Type type = writer.typeOf(value);
  const uint16_t alignment = std::min(ir::naturalAlignment(type), kOutputAlignment);
  builder.store(value, reserveOutput(type.storeSize(), alignment), {.alignment = alignment});
}

bool Scribe::isLoose(Value value) {
  return !writer.body().isLeaf(writer.body().definition(value)) && !writer.isUsed(value);
}

void Scribe::closeScope(size_t scope) {
  for (size_t index = scope; index < operands.inScope().size(); ++index) {
    const Value value = operands.inScope()[index];
    // With one result left unused, an op that has two is often compiled another way.
    const Value first = writer.body().definition(value);
    const Value twin = first == value ? writer.body().second(value) : first;
    const bool needed = isLoose(value) && !(twin && writer.isUsed(twin) && random.oneIn(2));
    if (needed || (!writer.body().isLeaf(first) && random.percent(operands.swarm().extraExports))) {
      observe(value);
    }
  }
  operands.truncate(scope);
}

Value Scribe::mergeScope(size_t scope, Type type) {
  std::vector<Value> terms;
  for (const Value value : operands.inScope().subspan(scope)) {
    if (isLoose(value) || (terms.empty() && value == operands.inScope().back())) {
      terms.push_back(value);
    }
  }
  Value merged = terms.empty() ? operands.any(type) : Value{};
  for (const Value term : terms) {
    const Value converted = operands.convert(term, type);
    merged = merged ? expressions.join(merged, converted) : converted;
  }
  operands.truncate(scope);
  return merged;
}

void Scribe::finish() {
  std::vector<Value> results;
  const size_t wanted = random.oneIn(4) ? 2 : 1;
  while (results.size() < wanted && !operands.inScope().empty()) {
    const Value last = operands.inScope().back();
    if (!results.empty() && !isLoose(last)) {
      break;
    }
    operands.truncate(operands.inScope().size() - 1);
    results.push_back(widenMask(last));
  }
  closeScope(0);
  std::vector<Param> params;
  params.reserve(results.size());
  for (const Value result : results) {
    const Type type = writer.typeOf(result);
    params.push_back(results.size() == 1 ? operands.param(type) : type);
  }
  writer.declareResults(std::move(params));
  builder.emit(Op::Ret, results);
  writer.finish();
}

} // namespace lockstep::generators
