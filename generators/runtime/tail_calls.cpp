#include "generators/runtime/tail_calls.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr unsigned kMaxParams = 12;
constexpr uint32_t kMaxCalls = 6;

/// Depends on each argument and on its position.
Value digestArguments(Scribe &scribe) {
  Builder &builder = scribe.builder;
  Value sum = builder.integer(kI64, 0);
  for (const Value argument : scribe.writer.arguments()) {
    const Value rotated = builder.rotl(sum, builder.integer(kI64, 3));
    sum = builder.bitXor(rotated, scribe.operands.convert(argument, kI64));
  }
  return sum;
}

/// The first argument counts the calls that are left.
void defineHop(CaseWriter &owner, const Swarm &swarm, FunctionId function, FunctionId next) {
  Scribe scribe(owner, swarm, function);
  Builder &builder = scribe.builder;
  Random &random = scribe.random;
  std::vector<Value> arguments(scribe.writer.arguments().begin(), scribe.writer.arguments().end());
  const Block done = builder.createBlock();
  const Block again = builder.createBlock();
  builder.condBr(builder.icmp(Predicate::Eq, arguments[0], builder.integer(kI32, 0)), done, again);
  builder.setBlock(done);
  builder.ret(digestArguments(scribe));

  builder.setBlock(again);
  for (size_t index = 1; index < arguments.size(); ++index) {
    const Type type = scribe.writer.typeOf(arguments[index]);
    const size_t other = 1 + random.below(arguments.size() - 1);
    if (random.oneIn(4)) {
      const Value addend = scribe.operands.any(type);
      arguments[index] =
          builder.emit(type.isFloat() ? Op::FAdd : Op::Add, {arguments[index], addend});
    } else if (scribe.writer.typeOf(arguments[other]) == type) {
      std::swap(arguments[index], arguments[other]);
    }
  }
  arguments[0] = builder.sub(arguments[0], builder.integer(kI32, 1));
  if (random.oneIn(3)) {
    // Not quite a tail call, but one that an optimiser can turn into a loop with a total.
    const Value term = builder.zext(scribe.writer.arguments()[0], kI64);
    const Value rest = builder.call(next, arguments);
    builder.ret(builder.emit(random.pick({Op::Add, Op::Mul, Op::Sub}), {term, rest}));
  } else {
    builder.ret(builder.call(next, arguments, random.pick({TailKind::Must, TailKind::Hint})));
  }
  scribe.writer.finish();
}

} // namespace

void writeTailCalls(Scribe &scribe) {
  Random &random = scribe.random;
  Module &module = scribe.builder.module();
  Signature signature{.results = {kI64}, .params = {kI32}};
  std::vector<Value> arguments = {scribe.operands.below(kI32, kMaxCalls)};
  for (uint32_t count = random.between(1, kMaxParams); count > 0; --count) {
    const Type type = random.pick({kI8, kI32, kI32, kI64, kI64, kI64, kF64});
    signature.params.emplace_back(type);
    arguments.push_back(scribe.operands.any(type));
  }
  std::vector<FunctionId> ring(random.between(1, 2));
  for (FunctionId &function : ring) {
    function = module.addFunction(fmt::format("hop{}", module.functionCount()), signature);
    module.function(function).noInline = true;
  }
  for (size_t index = 0; index < ring.size(); ++index) {
    defineHop(scribe.writer.owner(), scribe.operands.swarm(), ring[index],
              ring[(index + 1) % ring.size()]);
  }
  scribe.operands.add(scribe.builder.call(ring.front(), arguments));
}

} // namespace lockstep::generators
