#include "oracle/formats/harness/driven_module.h"

#include "backend/ir/body.h"
#include "oracle/case/entries.h"
#include "oracle/case/layout.h"

#include <lockstep/builder.h>

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace lockstep::oracle {
namespace {

/// The ids that one case's symbols have in the joint module.
struct Symbols {
  std::vector<GlobalId> globals;
  std::vector<FunctionId> functions;
};

FunctionId addFunctionOf(Module &joint, const Module &source, FunctionId id) {
  Function function = source.function(id);
  function.signature = joint.addSignature(source.signature(id));
  if (source.isDefined(id)) {
    function.name = fmt::format("lockstep_f{}", joint.functionCount());
    return joint.addFunction(std::move(function));
  }
  function.name = driverName(function.name);
  const FunctionId declared = joint.findFunction(function.name);
  return declared ? declared : joint.addFunction(std::move(function));
}

void copyBody(const Module &source, FunctionId id, const Symbols &symbols, Module &joint) {
  const ir::Body &from = source.body(id);
  ir::Body &to = joint.body(symbols.functions[id.index]);
  to = from;
  for (const Block block : from.layout()) {
    for (const Value instruction : from.instructions(block)) {
      if (from.op(instruction) == Op::Call) {
        Details details = from.details(instruction);
        details.immediate =
            joint.addSignature(source.signature(SignatureId{details.immediate})).index;
        to.setDetails(instruction, details);
      }
      for (size_t index = 0; index < from.operands(instruction).size(); ++index) {
        const Value operand = from.operand(instruction, index);
        if (const Op op = from.op(operand); op == Op::GlobalAddress || op == Op::FunctionAddress) {
          const uint32_t old = from.immediate(operand);
          const uint32_t symbol =
              op == Op::GlobalAddress ? symbols.globals[old].index : symbols.functions[old].index;
          to.setOperand(instruction, index, to.leaf(op, kPtr, symbol));
        }
      }
    }
  }
}

/// The joint case gets calls only so that their functions get wrappers.
Symbols append(Case &joint, const Case &part) {
  Module &module = joint.module;
  const Module &source = part.module;
  module.setPinnedRegisters(std::max(module.pinnedRegisters(), source.pinnedRegisters()));
  Symbols symbols;
  for (const GlobalId id : ir::globalsOf(source)) {
    symbols.globals.push_back(GlobalId{module.globalCount() + id.index});
  }
  for (const FunctionId id : ir::functionsOf(source)) {
    symbols.functions.push_back(addFunctionOf(module, source, id));
  }
  for (const GlobalId id : ir::globalsOf(source)) {
    Global global = source.global(id);
    global.name = fmt::format("lockstep_g{}", module.globalCount());
    for (auto &[position, target] : global.relocations) {
      target.global = target.global ? symbols.globals[target.global.index] : GlobalId();
      target.function = target.function ? symbols.functions[target.function.index] : FunctionId();
    }
    module.addGlobal(std::move(global));
  }
  for (const FunctionId id : ir::functionsOf(source)) {
    copyBody(source, id, symbols, module);
  }
  for (const Call &call : part.calls) {
    joint.calls.push_back({symbols.functions[call.function.index]});
  }
  return symbols;
}

FunctionId addCanary(Module &module) {
  const FunctionId canary = module.addFunction("lockstep_canary", {.params = {kPtr, kPtr}});
  Builder builder(module, canary, BuilderOptions::verbatim());
  builder.store(builder.load(kI64, builder.argument(0)), builder.argument(1));
  builder.ret();
  finishHarness(builder);
  return canary;
}

void addMain(Module &module, GlobalId table, uint32_t count) {
  const FunctionId drive =
      module.addFunction(std::string(kDriverEntry), {.results = {kI32}, .params = {kPtr, kI64}});
  Builder builder(module, module.addFunction("main", {.results = {kI32}}),
                  BuilderOptions::verbatim());
  builder.ret(builder.call(drive, {builder.address(table), builder.integer(kI64, count)}));
  finishHarness(builder);
}

/// Returns its position.
uint32_t appendAddress(DrivenModule &driven, GlobalId tableId, FunctionId function) {
  Global &table = driven.module.global(tableId);
  const auto end = static_cast<uint32_t>(table.bytes.size());
  table.relocations.push_back({end, {.function = function}});
  table.bytes.resize(end + kPtr.storeSize());
  driven.names.push_back(driven.module.function(function).name);
  return end / kPtr.storeSize();
}

} // namespace

std::string driverName(const std::string &host) {
  if (host.starts_with(kHarnessPrefix)) {
    return "lockstep_" + host.substr(kHarnessPrefix.size());
  }
  return host == "putchar" || host == "puts" || host == "printf" ? "lockstep_" + host : host;
}

Case joinCases(Bundle cases) {
  Case joint{.drawn = cases.front()->drawn};
  std::map<FunctionId, std::string> hostNames;
  for (const Case *subject : cases) {
    const size_t first = joint.calls.size();
    const Symbols symbols = append(joint, *subject);
    for (size_t index = 0; index < subject->calls.size(); ++index) {
      std::vector<Datum> &arguments = joint.calls[first + index].arguments;
      arguments = subject->calls[index].arguments;
      for (Datum &argument : arguments) {
        argument.base = argument.base ? symbols.globals[argument.base.index] : GlobalId();
        argument.function =
            argument.function ? symbols.functions[argument.function.index] : FunctionId();
      }
    }
    // A host function goes by its own name again.
    for (const FunctionId id : ir::functionsOf(subject->module)) {
      if (!subject->module.isDefined(id)) {
        hostNames[symbols.functions[id.index]] = subject->module.function(id).name;
      }
    }
  }
  for (const auto &[id, name] : hostNames) {
    joint.module.function(id).name = name;
  }
  return joint;
}

Result<DrivenModule> addDriverHooks(Bundle cases) {
  Case joint;
  std::vector<Symbols> parts;
  for (const Case *subject : cases) {
    if (memorySize(subject->module) > kDriverMemory) {
      return fail("the globals are larger than the driver has room for");
    }
    parts.push_back(append(joint, *subject));
  }
  Harness harness = addEntries(joint);
  DrivenModule driven{{}, std::move(harness.module)};
  const GlobalId table = harness.addressTable;
  driven.module.global(table).name = "lockstep_addresses";
  for (const GlobalId id : ir::globalsOf(joint.module)) {
    driven.names.push_back(joint.module.global(id).name);
  }
  for (const FunctionId id : ir::functionsOf(joint.module)) {
    driven.names.push_back(joint.module.function(id).name);
  }
  std::map<FunctionId, uint32_t> positions;
  for (const FunctionId entry : harness.entries) {
    if (entry && !positions.contains(entry)) {
      driven.module.function(entry).name = fmt::format("lockstep_entry{}", positions.size());
      positions[entry] = appendAddress(driven, table, entry);
    }
  }
  for (const auto &[globals, functions] : parts) {
    Placement &placement = driven.placements.emplace_back();
    for (const GlobalId id : globals) {
      placement.globals.push_back(id.index);
    }
    for (const FunctionId id : functions) {
      placement.functions.push_back(joint.module.globalCount() + id.index);
      placement.entries.push_back(positions[harness.entries[id.index]]);
    }
  }
  const uint32_t canary = appendAddress(driven, table, addCanary(driven.module));
  addMain(driven.module, table, canary + 1);
  return driven;
}

} // namespace lockstep::oracle
