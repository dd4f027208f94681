#include "oracle/machine/assembly.h"

#include "backend/ir/body.h"
#include "oracle/engine/code_loader.h"
#include "oracle/engine/machine_code.h"
#include "oracle/reference/host/host.h"

#include <Zydis/Zydis.h>
#include <fmt/format.h>

#include <map>

namespace lockstep::oracle {
namespace {

std::string disassemble(std::span<const uint8_t> code, uint64_t address) {
  std::string text;
  while (!code.empty()) {
    ZydisDisassembledInstruction decoded;
    const bool isValid = ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, address,
                                                            code.data(), code.size(), &decoded));
    text += fmt::format("  {:04X}  {}\n", address,
                        isValid ? decoded.text : fmt::format("db {:#04x}", code.front()));
    const size_t length = isValid ? decoded.info.length : 1;
    code = code.subspan(length);
    address += length;
  }
  return text;
}

/// Addresses count from the first function, so that a call shows where it goes.
std::string formatAssembly(const Module &module, const LoadedCode &code) {
  std::map<uintptr_t, std::string> names;
  for (const FunctionId id : ir::functionsOf(module)) {
    const std::string &name = module.function(id).name;
    if (module.isDefined(id) && !code.instructions(name).empty()) {
      names[reinterpret_cast<uintptr_t>(code.instructions(name).data())] = name;
    }
  }
  std::string text;
  for (const auto &[address, name] : names) {
    text += fmt::format("{}{}:\n{}", text.empty() ? "" : "\n", name,
                        disassemble(code.instructions(name), address - names.begin()->first));
  }
  return text;
}

} // namespace

Result<std::string> assemblyOf(Case subject, Engine &engine) {
  Module &module = subject.module;
  const std::string spec = engine.info().spec;
  if (std::string listing = engine.listing(subject); !listing.empty()) {
    return listing;
  }
  CodeLoader *loader = engine.codeLoader();
  if (loader == nullptr) {
    return fail(fmt::format("engine '{}' does not hand over its code", spec));
  }
  const auto cannotCompile = [&](const Failure &failure) {
    return fail(fmt::format("engine '{}' cannot compile it: {}", spec, failure.message));
  };
  if (subject.llvm) {
    // An import keeps only what a call reaches.
    for (const FunctionId id : ir::functionsOf(module)) {
      if (module.isDefined(id) && module.function(id).linkage == Linkage::External) {
        subject.calls.push_back({.function = id});
      }
    }
    const auto artifact = engine.compile(subject, {});
    if (!artifact) {
      return cannotCompile(artifact.error());
    }
    return formatAssembly(module, (*artifact)->machineCode()->code());
  }
  // Engines show only the functions that can be seen from outside.
  for (const FunctionId id : ir::functionsOf(module)) {
    module.function(id).linkage = Linkage::External;
  }
  const auto code = loader->load(module, resolveHostFunction, {});
  if (!code) {
    return cannotCompile(code.error());
  }
  return formatAssembly(module, **code);
}

} // namespace lockstep::oracle
