#include "oracle/command/driven_module.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "oracle/case/entries.h"
#include "oracle/case/layout.h"

#include <lockstep/builder.h>

#include <fmt/format.h>

#include <map>

namespace lockstep::oracle {
namespace {

/// The driver records what is printed, and has the host functions that are not the C library's.
std::string driverName(const std::string &host) {
  if (host.starts_with(kHarnessPrefix)) {
    return "lockstep_" + host.substr(kHarnessPrefix.size());
  }
  return host == "putchar" || host == "puts" || host == "printf" ? "lockstep_" + host : host;
}

void renameSymbols(Module &module) {
  for (const FunctionId id : ir::functionsOf(module)) {
    std::string &name = module.function(id).name;
    name = module.isDefined(id) ? fmt::format("lockstep_f{}", id.index) : driverName(name);
  }
  for (const GlobalId id : ir::globalsOf(module)) {
    module.global(id).name = fmt::format("lockstep_g{}", id.index);
  }
}

Result<FunctionId> addCanary(Module &module) {
  const FunctionId canary = module.addFunction("lockstep_canary", {.params = {kPtr, kPtr}});
  Builder builder(module, canary, BuilderOptions::verbatim());
  builder.store(builder.load(kI64, builder.argument(0)), builder.argument(1));
  builder.ret();
  LOCKSTEP_TRY(builder.finish());
  return canary;
}

Result<void> addMain(Module &module, GlobalId table, uint32_t count) {
  const FunctionId drive =
      module.addFunction("lockstep_drive", {.results = {kI32}, .params = {kPtr, kI64}});
  Builder builder(module, module.addFunction("main", {.results = {kI32}}),
                  BuilderOptions::verbatim());
  builder.ret(builder.call(drive, {builder.address(table), builder.integer(kI64, count)}));
  return builder.finish();
}

/// Returns its position.
uint32_t appendAddress(Global &table, FunctionId function) {
  const auto end = static_cast<uint32_t>(table.bytes.size());
  table.relocations.push_back({end, {.function = function}});
  table.bytes.resize(end + kPtr.storeSize());
  return end / kPtr.storeSize();
}

} // namespace

Result<DrivenModule> addDriverHooks(const Case &subject) {
  if (memorySize(subject.module) > kDriverMemory) {
    return fail("the globals are larger than the driver has room for");
  }
  Harness harness = addEntries(subject);
  DrivenModule driven{.module = std::move(harness.module)};
  Module &module = driven.module;
  renameSymbols(module);
  const FunctionId canary = LOCKSTEP_TRY(addCanary(module));

  Global &table = module.global(harness.addressTable);
  std::map<FunctionId, uint32_t> positions;
  for (const FunctionId entry : harness.entries) {
    if (entry && !positions.contains(entry)) {
      positions[entry] = appendAddress(table, entry);
    }
    driven.entries.push_back(positions[entry]);
  }
  driven.canary = appendAddress(table, canary);
  driven.tableSize = driven.canary + 1;
  LOCKSTEP_TRY(addMain(module, harness.addressTable, driven.tableSize));
  return driven;
}

} // namespace lockstep::oracle
