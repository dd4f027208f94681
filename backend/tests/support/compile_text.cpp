#include "backend/tests/support/compile_text.h"

#include "backend/ir/try.h"
#include "backend/x64/cpu.h"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace lockstep::samples {

Result<Code> tryCompileText(std::string_view text, Cpu cpu, const HostSymbols &host) {
  const auto resolve = [&](std::string_view name) {
    const auto symbol = host.find(name);
    return symbol != host.end() ? symbol->second : nullptr;
  };
  Module module = LOCKSTEP_TRY(parseModule(text));
  return compile(std::move(module),
                 {.optimize = false, .cpu = cpu, .resolve = resolve, .checkBackend = true});
}

Code compileText(std::string_view text, Cpu cpu, const HostSymbols &host) {
  Result<Code> code = tryCompileText(text, cpu, host);
  if (!code) {
    throw std::runtime_error(fmt::format("line {}: {}", code.error().line, code.error().message));
  }
  return std::move(*code);
}

std::vector<Cpu> runnableLevels() {
  std::vector levels{Cpu::Baseline, Cpu::V2, Cpu::V3};
  std::erase_if(levels, [](Cpu level) { return level > x64::hostCpu(); });
  return levels;
}

} // namespace lockstep::samples
