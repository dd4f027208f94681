#include "generators/edit/parameters.h"

#include "generators/edit/body_copy.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace lockstep::generators {
namespace {

std::vector<Value> operandsOf(const ir::Body &body, Value instruction) {
  const auto operands = body.operands(instruction);
  return {operands.begin(), operands.end()};
}

/// Erases the items at `offset` plus each position that is marked.
template <typename Item>
void eraseMarked(std::vector<Item> &items, const std::vector<bool> &marked, size_t offset = 0) {
  for (size_t position = marked.size(); position-- > 0;) {
    if (marked[position]) {
      items.erase(items.begin() + static_cast<ptrdiff_t>(offset + position));
    }
  }
}

void renumberArguments(ir::Body &body, const std::vector<bool> &removed) {
  ir::Body rebuilt;
  const auto leaf = [&](Value value) {
    if (body.op(value) != Op::Argument) {
      return Value{};
    }
    const uint32_t position = body.immediate(value);
    if (removed[position]) {
      return rebuilt.constant(body.type(value), 0);
    }
    const auto kept = std::count(removed.begin(), removed.begin() + position, false);
    return rebuilt.argument(static_cast<uint32_t>(kept), body.type(value));
  };
  BodyCopy(body, rebuilt, {.leaf = leaf}).copyBlocks();
  body = std::move(rebuilt);
}

void removeResultAt(ir::Body &body, Value call, uint32_t position) {
  const std::vector<Value> results = resultsOf(body, call);
  const Value other = results.size() == 2 ? results[1 - position] : Value{};
  const Details details = body.details(call);
  const Value shorter =
      body.create(Op::Call, {other ? body.type(other) : kVoid}, body.operands(call), details);
  body.insertBefore(call, shorter);
  body.remove(call);
  const Value zero = body.constant(body.type(results[position]), 0);
  std::vector<Value> replacements(body.valueCount());
  replacements[results[position].index] = zero;
  if (other) {
    replacements[other.index] = shorter;
  }
  body.replaceUses(replacements);
}

} // namespace

std::vector<bool> findChangeableFunctions(const Module &module) {
  std::vector<bool> changeable;
  for (const FunctionId function : ir::functionsOf(module)) {
    changeable.push_back(module.isDefined(function));
  }
  for (const GlobalId global : ir::globalsOf(module)) {
    for (const Relocation &relocation : module.global(global).relocations) {
      if (relocation.target.function) {
        changeable[relocation.target.function.index] = false;
      }
    }
  }
  for (const auto [function, instruction] : instructionsOf(module)) {
    const ir::Body &body = module.body(function);
    const FunctionId callee = directCallee(body, instruction);
    const bool plainCall =
        callee && module.function(callee).signature.index == body.immediate(instruction);
    for (const Value operand : body.operands(instruction).subspan(plainCall ? 1 : 0)) {
      if (body.op(operand) == Op::FunctionAddress) {
        changeable[body.immediate(operand)] = false;
      }
    }
  }
  return changeable;
}

std::vector<Site> callSitesOf(const Module &module, FunctionId function) {
  std::vector<Site> sites = instructionsOf(module);
  std::erase_if(sites, [&](const Site &site) {
    return directCallee(module.body(site.function), site.value) != function;
  });
  return sites;
}

std::vector<uint32_t> unusedParameters(const Module &module, FunctionId function) {
  const ir::Body &body = module.body(function);
  std::vector<uint32_t> unused(module.signature(function).params.size());
  std::iota(unused.begin(), unused.end(), 0);
  const std::vector<uint32_t> uses = countUses(body);
  for (const Value value : ir::IdRange<Value>{body.valueCount()}) {
    if (body.op(value) == Op::Argument && uses[value.index] != 0) {
      std::erase(unused, body.immediate(value));
    }
  }
  return unused;
}

Value materialize(ir::Body &body, const oracle::Datum &datum) {
  if (datum.function) {
    return body.leaf(Op::FunctionAddress, kPtr, datum.function.index);
  }
  if (!datum.base) {
    return body.constant(datum.type, datum.lanes);
  }
  const Value base = body.leaf(Op::GlobalAddress, kPtr, datum.base.index);
  if (datum.lanes.front() == 0) {
    return base;
  }
  const std::array operands = {base, body.constant(kI64, datum.lanes.front())};
  const Value pointer = body.create(Op::PtrAdd, {kPtr}, operands, {.immediate = 1});
  body.insert(body.entry(), body.first(body.entry()), pointer);
  return pointer;
}

void setSignature(Module &module, FunctionId function, const Signature &signature) {
  const SignatureId id = module.addSignature(signature);
  module.function(function).signature = id;
  for (const auto [caller, call] : callSitesOf(module, function)) {
    Details details = module.body(caller).details(call);
    details.immediate = id.index;
    module.body(caller).setDetails(call, details);
  }
}

std::vector<Value> addParameters(oracle::Case &subject, FunctionId function,
                                 std::span<const oracle::Datum> values) {
  Module &module = subject.module;
  Signature signature = module.signature(function);
  const auto oldCount = static_cast<ptrdiff_t>(signature.params.size());
  std::vector<Value> arguments;
  for (const oracle::Datum &value : values) {
    const auto position = static_cast<uint32_t>(signature.params.size());
    arguments.push_back(module.body(function).argument(position, value.type));
    signature.params.emplace_back(value.type);
  }
  setSignature(module, function, signature);
  for (const auto [caller, call] : callSitesOf(module, function)) {
    ir::Body &body = module.body(caller);
    std::vector<Value> operands = operandsOf(body, call);
    auto place = operands.begin() + 1 + oldCount;
    for (const oracle::Datum &value : values) {
      place = operands.insert(place, materialize(body, value)) + 1;
    }
    body.setOperands(call, operands);
  }
  for (oracle::Call &call : subject.calls) {
    if (call.function == function) {
      call.arguments.insert(call.arguments.begin() + oldCount, values.begin(), values.end());
    }
  }
  return arguments;
}

void removeParameters(oracle::Case &subject, FunctionId function,
                      std::span<const uint32_t> positions) {
  Module &module = subject.module;
  Signature signature = module.signature(function);
  std::vector<bool> removed(signature.params.size());
  for (const uint32_t position : positions) {
    removed[position] = true;
  }
  eraseMarked(signature.params, removed);
  setSignature(module, function, signature);
  for (const auto [caller, call] : callSitesOf(module, function)) {
    std::vector<Value> operands = operandsOf(module.body(caller), call);
    eraseMarked(operands, removed, 1);
    module.body(caller).setOperands(call, operands);
  }
  for (oracle::Call &call : subject.calls) {
    if (call.function == function) {
      eraseMarked(call.arguments, removed);
    }
  }
  renumberArguments(module.body(function), removed);
}

void removeResult(oracle::Case &subject, FunctionId function, uint32_t position) {
  Module &module = subject.module;
  Signature signature = module.signature(function);
  signature.results.erase(signature.results.begin() + position);
  setSignature(module, function, signature);
  ir::Body &body = module.body(function);
  for (const Block block : body.layout()) {
    const Value terminator = body.terminator(block);
    if (body.op(terminator) == Op::Ret) {
      std::vector<Value> operands = operandsOf(body, terminator);
      operands.erase(operands.begin() + position);
      body.setOperands(terminator, operands);
    }
  }
  for (const auto [caller, call] : callSitesOf(module, function)) {
    removeResultAt(module.body(caller), call, position);
  }
}

} // namespace lockstep::generators
