#include "oracle/machine/assembly.h"

#include "backend/ir/body.h"
#include "oracle/engine/code_loader.h"
#include "oracle/engine/machine_code.h"
#include "oracle/reference/host/host.h"

#include <Zydis/Zydis.h>
#include <fmt/format.h>

#include <cstring>
#include <map>

namespace lockstep::oracle {
namespace {

/// Names what instructions refer to.
class SymbolNamer {
public:
  SymbolNamer(const Module &module, const LoadedCode &code) : code_(code) {
    for (const HostFunction &function : hostFunctions()) {
      names_[function.address] = function.name;
    }
    for (const FunctionId id : ir::functionsOf(module)) {
      names_[code.address(module.function(id).name)] = module.function(id).name;
    }
    for (const GlobalId id : ir::globalsOf(module)) {
      names_[code.address(module.global(id).name)] = module.global(id).name;
    }
    names_.erase(nullptr);
  }

  /// For the instruction that starts at `start`, or empty.
  std::string nameIn(const ZydisDisassembledInstruction &decoded, const uint8_t *start) const {
    const uint8_t *next = start + decoded.info.length;
    for (const ZydisDecodedOperand &operand :
         std::span(decoded.operands, decoded.info.operand_count_visible)) {
      if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.base == ZYDIS_REGISTER_RIP) {
        return nameAtOrIn(next + operand.mem.disp.value, operand.size == kPtr.bits());
      }
      if (operand.type != ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        continue;
      }
      if (operand.imm.is_relative == 0) {
        return nameAt(reinterpret_cast<const void *>(operand.imm.value.u));
      }
      const bool mayLeave = decoded.info.mnemonic == ZYDIS_MNEMONIC_CALL ||
                            decoded.info.mnemonic == ZYDIS_MNEMONIC_JMP;
      return mayLeave ? nameOfCallee(next + operand.imm.value.s) : "";
    }
    return {};
  }

private:
  std::string nameAt(const void *address) const {
    return names_.contains(address) ? names_.at(address) : code_.importAt(address);
  }

  /// The place may be a slot of the table through which far symbols are reached.
  std::string nameAtOrIn(const uint8_t *place, bool mayHoldPointer) const {
    const std::string name = nameAt(place);
    const void *pointer = nullptr;
    if (name.empty() && mayHoldPointer) {
      std::memcpy(static_cast<void *>(&pointer), place, sizeof pointer);
    }
    return pointer != nullptr ? nameAt(pointer) : name;
  }

  /// It may be a stub that jumps through such a slot.
  std::string nameOfCallee(const uint8_t *callee) const {
    ZydisDisassembledInstruction first;
    const std::string name = nameAt(callee);
    const bool isStub = name.empty() &&
                        ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, 0, callee,
                                                           ZYDIS_MAX_INSTRUCTION_LENGTH, &first)) &&
                        first.info.mnemonic == ZYDIS_MNEMONIC_JMP &&
                        first.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY;
    return isStub ? nameIn(first, callee) : name;
  }

  const LoadedCode &code_;
  std::map<const void *, std::string> names_;
};

std::string disassemble(std::span<const uint8_t> code, uint64_t address, const SymbolNamer &namer) {
  std::string text;
  while (!code.empty()) {
    ZydisDisassembledInstruction decoded;
    const bool isValid = ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, address,
                                                            code.data(), code.size(), &decoded));
    const std::string name = isValid ? namer.nameIn(decoded, code.data()) : "";
    text += fmt::format("  {:04X}  {}{}\n", address,
                        isValid ? decoded.text : fmt::format("db {:#04x}", code.front()),
                        name.empty() ? "" : "  ; " + name);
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
  const SymbolNamer namer(module, code);
  std::string text;
  for (const auto &[address, name] : names) {
    text +=
        fmt::format("{}{}:\n{}", text.empty() ? "" : "\n", name,
                    disassemble(code.instructions(name), address - names.begin()->first, namer));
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
