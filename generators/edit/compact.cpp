#include "generators/edit/compact.h"

#include "generators/edit/body_copy.h"
#include "generators/edit/walk.h"
#include "oracle/case/entries.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace lockstep::generators {
namespace {

/// The new id of each symbol, or none.
struct Renumbering {
  std::vector<FunctionId> functions;
  std::vector<GlobalId> globals;

  /// False if the symbol is gone.
  bool apply(Address &address) const {
    if (address.global) {
      address.global = globals[address.global.index];
    } else {
      address.function = functions[address.function.index];
    }
    return address.global || address.function;
  }

  bool apply(oracle::Call &call) const {
    call.function = functions[call.function.index];
    call.stated.reset();
    bool complete = static_cast<bool>(call.function);
    for (oracle::Datum &argument : call.arguments) {
      if (argument.base) {
        argument.base = globals[argument.base.index];
        complete = complete && argument.base;
      } else if (argument.function) {
        argument.function = functions[argument.function.index];
        complete = complete && argument.function;
      }
    }
    return complete;
  }
};

Renumbering addSymbols(const Module &source, Module &target, const SymbolSet &kept) {
  Renumbering ids;
  for (const FunctionId id : ir::functionsOf(source)) {
    Function function = source.function(id);
    if (kept.functions[id.index]) {
      function.signature = target.addSignature(source.signature(id));
    }
    ids.functions.push_back(kept.functions[id.index] ? target.addFunction(std::move(function))
                                                     : FunctionId{});
  }
  for (const GlobalId id : ir::globalsOf(source)) {
    ids.globals.push_back(kept.globals[id.index] ? target.addGlobal(source.global(id))
                                                 : GlobalId{});
  }
  return ids;
}

template <typename Item, typename Keep> void keepUpdated(std::vector<Item> &items, Keep keep) {
  std::vector<Item> kept;
  for (Item &item : items) {
    if (keep(item)) {
      kept.push_back(std::move(item));
    }
  }
  items = std::move(kept);
}

void copyFunction(const Module &source, FunctionId function, Module &target,
                  const Renumbering &ids) {
  const ir::Body &from = source.body(function);
  ir::Body &to = target.body(ids.functions[function.index]);
  const auto address = [&](Op op, auto id) {
    return id ? to.leaf(op, kPtr, id.index) : to.constant(kPtr, 0);
  };
  const auto leaf = [&](Value value) {
    if (from.op(value) == Op::GlobalAddress) {
      return address(Op::GlobalAddress, ids.globals[from.immediate(value)]);
    }
    if (from.op(value) == Op::FunctionAddress) {
      return address(Op::FunctionAddress, ids.functions[from.immediate(value)]);
    }
    return Value{};
  };
  const auto signature = [&](SignatureId id) { return target.addSignature(source.signature(id)); };
  BodyCopy(from, to, {.leaf = leaf, .signature = signature}).copyBlocks();
}

void appendReferences(const Module &module, const Address &symbol, std::vector<Address> &found) {
  if (symbol.global) {
    for (const Relocation &relocation : module.global(symbol.global).relocations) {
      found.push_back(relocation.target);
    }
    return;
  }
  const ir::Body &body = module.body(symbol.function);
  for (const Value instruction : instructionsOf(body)) {
    for (const Value operand : body.operands(instruction)) {
      if (body.op(operand) == Op::GlobalAddress) {
        found.push_back({.global = GlobalId{body.immediate(operand)}});
      } else if (body.op(operand) == Op::FunctionAddress) {
        found.push_back({.function = FunctionId{body.immediate(operand)}});
      }
    }
  }
}

} // namespace

std::vector<FunctionId> calledFunctions(const oracle::Case &subject) {
  std::vector<FunctionId> functions;
  for (const oracle::Call &call : subject.calls) {
    if (std::ranges::find(functions, call.function) == functions.end()) {
      functions.push_back(call.function);
    }
  }
  return functions;
}

SymbolSet allSymbols(const Module &module) {
  return {std::vector(module.functionCount(), true), std::vector(module.globalCount(), true)};
}

SymbolSet usedSymbols(const oracle::Case &subject) {
  const Module &module = subject.module;
  SymbolSet used{std::vector(module.functionCount(), false),
                 std::vector(module.globalCount(), false)};
  std::vector<Address> pending;
  for (const oracle::Call &call : subject.calls) {
    pending.push_back({.function = call.function});
    for (const oracle::Datum &argument : call.arguments) {
      if (const std::optional<Address> address = argument.address()) {
        pending.push_back(*address);
      }
    }
  }
  while (!pending.empty()) {
    const Address symbol = pending.back();
    pending.pop_back();
    auto seen =
        symbol.global ? used.globals[symbol.global.index] : used.functions[symbol.function.index];
    if (!seen) {
      seen = true;
      appendReferences(module, symbol, pending);
    }
  }
  return used;
}

void compact(oracle::Case &subject, const SymbolSet &kept) {
  Module target;
  target.setPinnedRegisters(subject.module.pinnedRegisters());
  const Renumbering ids = addSymbols(subject.module, target, kept);
  for (const FunctionId function : ir::functionsOf(subject.module)) {
    if (kept.functions[function.index]) {
      copyFunction(subject.module, function, target, ids);
    }
  }
  for (const GlobalId global : ir::globalsOf(target)) {
    keepUpdated(target.global(global).relocations,
                [&](Relocation &relocation) { return ids.apply(relocation.target); });
  }
  keepUpdated(subject.calls, [&](oracle::Call &call) { return ids.apply(call); });
  keepUpdated(subject.callees, [&](FunctionId &callee) {
    callee = ids.functions[callee.index];
    return static_cast<bool>(callee);
  });
  subject.claims.clear();
  subject.module = std::move(target);
}

void addFunctionsOf(oracle::Case &joint, const oracle::Case &part) {
  Module &target = joint.module;
  Renumbering ids;
  for (const GlobalId id : ir::globalsOf(part.module)) {
    ids.globals.push_back(id);
  }
  for (const FunctionId id : ir::functionsOf(part.module)) {
    Function function = part.module.function(id);
    const FunctionId declared =
        part.module.isDefined(id) ? FunctionId{} : target.findFunction(function.name);
    function.name = oracle::freshName(target, function.name);
    function.signature = target.addSignature(part.module.signature(id));
    ids.functions.push_back(declared);
    if (!declared) {
      ids.functions.back() = target.addFunction(std::move(function));
    }
  }
  for (const FunctionId id : ir::functionsOf(part.module)) {
    if (part.module.isDefined(id)) {
      copyFunction(part.module, id, target, ids);
    }
  }
  for (oracle::Call call : part.calls) {
    ids.apply(call);
    joint.calls.push_back(std::move(call));
  }
}

// The backend has a pass for this, but it is under test, and this runs outside any worker.
void removeDeadCode(ir::Body &body) {
  const std::vector<Value> instructions = instructionsOf(body);
  std::vector<bool> live(body.valueCount());
  std::vector<Value> pending;
  std::ranges::copy_if(instructions, std::back_inserter(pending),
                       [&](Value instruction) { return body.hasEffect(instruction); });
  while (!pending.empty()) {
    const Value value = body.definition(pending.back());
    pending.pop_back();
    if (!live[value.index] && body.blockOf(value)) {
      live[value.index] = true;
      std::ranges::copy(body.operands(value), std::back_inserter(pending));
    }
  }
  for (const Value instruction : instructions) {
    if (!live[instruction.index]) {
      body.remove(instruction);
    }
  }
}

} // namespace lockstep::generators
