#include "fuzz/cli/emit.h"

#include "backend/ir/body.h"
#include "backend/ir/try.h"
#include "fuzz/campaign/engine_set.h"
#include "fuzz/cli/campaign_options.h"
#include "oracle/case/case_file.h"
#include "oracle/engine/in_process.h"
#include "oracle/formats/c/c_text.h"
#include "oracle/formats/llvm_text.h"
#include "oracle/host/host.h"

#include <Zydis/Zydis.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace lockstep::fuzz {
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
std::string formatAssembly(const Module &module, const oracle::LoadedCode &code) {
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

Result<std::string> emitAssembly(const oracle::Case &subject, const Invocation &invocation) {
  const std::string spec = invocation.value(kEngineOption).value_or("native");
  const auto engine = LOCKSTEP_TRY(createEngine(*invocation.registry, spec));
  auto *inProcess = dynamic_cast<oracle::InProcessEngine *>(engine.get());
  if (inProcess == nullptr) {
    return fail(fmt::format("engine '{}' does not hand over its code", spec));
  }
  // Engines show only the functions that can be seen from outside.
  Module module = subject.module;
  for (const FunctionId id : ir::functionsOf(module)) {
    module.function(id).linkage = Linkage::External;
  }
  const auto resolve = [](std::string_view name) {
    const oracle::HostFunction *function = oracle::findHostFunction(name);
    return function != nullptr ? function->address : nullptr;
  };
  const auto code = inProcess->load(module, resolve, {});
  if (!code) {
    return fail(fmt::format("engine '{}' cannot compile it: {}", spec, code.error().message));
  }
  return formatAssembly(module, **code);
}

template <std::string (*Format)(const oracle::Case &)>
Result<std::string> emitText(const oracle::Case &subject, const Invocation & /*invocation*/) {
  return Format(subject);
}

Result<std::string> emitC(const oracle::Case &subject, const Invocation & /*invocation*/) {
  return oracle::formatC(subject);
}

} // namespace

Result<Emitter> readEmitter(const Invocation &invocation) {
  static const std::map<std::string, Emitter> emitters = {
      {"lir", emitText<oracle::formatCase>},
      {"ll", emitText<oracle::formatLlvm>},
      {"c", emitC},
      {"asm", emitAssembly},
  };
  const std::string format = invocation.value(kEmitOption).value_or("lir");
  if (!emitters.contains(format)) {
    return badValue(kEmitOption, format, "lir, ll, c or asm");
  }
  return emitters.at(format);
}

} // namespace lockstep::fuzz
