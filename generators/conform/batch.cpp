#include "generators/conform/sweep.h"
#include "generators/edit/body_copy.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lockstep::generators {
namespace {

/// Globals of one name are shared, since every call compares all memory.
GlobalId shareGlobal(Module &target, const Global &global) {
  const GlobalId id = target.findGlobal(global.name);
  if (!id) {
    return target.addGlobal(global);
  }
  if (target.global(id).bytes.size() < global.bytes.size()) {
    target.global(id) = global;
  }
  return id;
}

FunctionId addFunctionOf(Module &target, const Module &source, FunctionId id, size_t number) {
  Function function = source.function(id);
  function.signature = target.addSignature(source.signature(id));
  if (source.isDefined(id)) {
    function.name += fmt::format("{}", number);
  } else if (const FunctionId declared = target.findFunction(function.name)) {
    return declared;
  }
  return target.addFunction(std::move(function));
}

void append(Batch &batch, oracle::Case part) {
  Module &target = batch.subject.module;
  const Module &source = part.module;
  target.setPinnedRegisters(std::max(target.pinnedRegisters(), source.pinnedRegisters()));
  std::vector<GlobalId> globals;
  for (const GlobalId id : ir::globalsOf(source)) {
    globals.push_back(shareGlobal(target, source.global(id)));
  }
  std::vector<FunctionId> functions;
  for (const FunctionId id : ir::functionsOf(source)) {
    functions.push_back(addFunctionOf(target, source, id, batch.functions.size()));
  }
  const auto signature = [&](SignatureId id) { return target.addSignature(source.signature(id)); };
  for (const FunctionId id : ir::functionsOf(source)) {
    const ir::Body &from = source.body(id);
    ir::Body &to = target.body(functions[id.index]);
    const auto leaf = [&](Value value) {
      if (from.op(value) == Op::GlobalAddress) {
        return to.leaf(Op::GlobalAddress, kPtr, globals[from.immediate(value)].index);
      }
      if (from.op(value) == Op::FunctionAddress) {
        return to.leaf(Op::FunctionAddress, kPtr, functions[from.immediate(value)].index);
      }
      return Value{};
    };
    BodyCopy(from, to, {.leaf = leaf, .signature = signature}).copyBlocks();
  }
  batch.functions.push_back(functions[source.findFunction("f").index]);
  for (oracle::Call &call : part.calls) {
    call.function = batch.functions.back();
    for (oracle::Datum &argument : call.arguments) {
      argument.base = argument.base ? globals[argument.base.index] : GlobalId{};
    }
    batch.subject.calls.push_back(std::move(call));
  }
}

} // namespace

Batch combine(std::span<const Cell> cells) {
  Batch batch;
  for (const Cell &cell : cells) {
    append(batch, cell.make());
  }
  return batch;
}

} // namespace lockstep::generators
