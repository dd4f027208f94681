#include "generators/writer/calls.h"

#include "backend/ir/typing.h"

#include <fmt/format.h>

#include <span>
#include <utility>

namespace lockstep::generators {
namespace {

constexpr unsigned kMaxExtras = 14;
constexpr uint16_t kWordSize = 8;

void readExtras(Scribe &scribe, Memory &memory, std::span<const Type> extras) {
  Builder &builder = scribe.builder;
  Value list = builder.slot(ir::kVaListSize, kWordSize);
  builder.vaStart(list);
  for (const Type type : extras) {
    if (scribe.random.oneIn(8)) {
      const Value copy = builder.slot(ir::kVaListSize, kWordSize);
      builder.vaCopy(copy, list);
      // Reading on in the original must leave the copy where it is.
      builder.vaArg(type, list);
      builder.vaEnd(std::exchange(list, copy));
    }
    const Value value = builder.vaArg(type, list);
    if (type.isPointer()) {
      memory.add({value, Memory::kMinRegionSize, 1});
      memory.load();
    } else {
      scribe.operands.add(value);
    }
  }
  builder.vaEnd(list);
}

void takePointer(Scribe &scribe, Memory &memory, const Param &param, Value pointer) {
  switch (param.passing) {
  case Passing::Direct:
    memory.add({pointer, Memory::kMinRegionSize, 1});
    break;
  case Passing::ByValue:
    memory.add({pointer, param.size, param.alignment});
    break;
  case Passing::StructReturn:
    for (uint32_t offset = 0; offset < param.size; offset += kWordSize) {
      const Value field = scribe.builder.ptrAdd(pointer, scribe.builder.integer(kI64, offset));
      scribe.builder.store(scribe.operands.any(kI64), field);
    }
    break;
  }
}

Value drawArgument(Scribe &scribe, Memory &memory, const Param &param) {
  if (!param.type.isPointer()) {
    return scribe.random.oneIn(4) ? scribe.operands.any(param.type)
                                  : scribe.operands.variable(param.type);
  }
  switch (param.passing) {
  case Passing::Direct:
    break;
  case Passing::ByValue:
    return memory.place(param.size, param.alignment).pointer;
  case Passing::StructReturn:
    return scribe.reserveOutput(param.size, param.alignment);
  }
  return memory.place(Memory::kMinRegionSize).pointer;
}

} // namespace

void drawExtras(Random &random, Callee &callee) {
  callee.signature.variadic = true;
  const Type favourite = random.pick({kI32, kI64, kF64});
  callee.extras.resize(random.below(kMaxExtras + 1));
  for (Type &type : callee.extras) {
    type = random.oneIn(2) ? favourite : random.pick({kI32, kI64, kF64, kF64, kPtr});
  }
}

void defineCallee(CaseWriter &owner, Swarm swarm, Callee &callee,
                  llvm::function_ref<void(Scribe &, Memory &)> body) {
  Module &module = owner.module();
  callee.function =
      module.addFunction(fmt::format("callee{}", module.functionCount()), callee.signature);
  Scribe scribe(owner, std::move(swarm), callee.function);
  Memory memory(scribe);
  for (unsigned index = 0; index < callee.signature.params.size(); ++index) {
    const Param &param = callee.signature.params[index];
    if (index == callee.outputParam) {
      scribe.observeThrough(scribe.writer.arguments()[index]);
    } else if (param.type.isPointer()) {
      takePointer(scribe, memory, param, scribe.writer.arguments()[index]);
    }
  }
  if (callee.signature.variadic) {
    readExtras(scribe, memory, callee.extras);
  }
  body(scribe, memory);
  writeReturn(scribe, 0);
  scribe.writer.finish();
  callee.outputSize = scribe.outputSize();
}

void writeReturn(Scribe &scribe, size_t scope) {
  const std::vector<Param> params =
      scribe.builder.module().signature(scribe.builder.function()).results;
  std::vector<Value> results;
  for (const Param &param : params) {
    results.push_back(scribe.operands.variable(param.type));
    scribe.writer.markUsed(results.back());
  }
  scribe.closeScope(scope);
  scribe.builder.emit(Op::Ret, results);
}

void writeCall(Scribe &scribe, Memory &memory, const Callee &callee, Value pointer) {
  Builder &builder = scribe.builder;
  std::vector<Value> arguments;
  arguments.reserve(callee.signature.params.size() + callee.extras.size());
  for (const Param &param : callee.signature.params) {
    arguments.push_back(arguments.size() == callee.outputParam
                            ? scribe.reserveOutput(callee.outputSize, kOutputAlignment)
                            : drawArgument(scribe, memory, param));
  }
  for (const Type type : callee.extras) {
    arguments.push_back(drawArgument(scribe, memory, type));
  }
  const SignatureId signature = builder.module().function(callee.function).signature;
  const TailKind tail = scribe.random.oneIn(16) ? TailKind::Never : TailKind::None;
  const Value result = builder.call(signature, pointer ? pointer : builder.address(callee.function),
                                    arguments, tail);
  if (!callee.signature.results.empty()) {
    scribe.operands.add(result);
  }
}

} // namespace lockstep::generators
