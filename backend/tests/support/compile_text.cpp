#include "backend/tests/support/compile_text.h"

#include "backend/ir/try.h"
#include "backend/x64/cpu.h"

#include <fmt/format.h>

#include <fstream>
#include <stdexcept>
#include <utility>

namespace lockstep::samples {
namespace {

template <typename T> T orThrow(Result<T> result) {
  if (!result) {
    throw std::runtime_error(
        fmt::format("line {}: {}", result.error().line, result.error().message));
  }
  return std::move(*result);
}

} // namespace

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
  return orThrow(tryCompileText(text, cpu, host));
}

Code compileText(std::string_view text, const CompileOptions &options) {
  return orThrow(compile(orThrow(parseModule(text)), options));
}

std::string permissionsAt(const void *pointer, intptr_t offset) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(pointer) + offset;
  std::ifstream maps("/proc/self/maps");
  uintptr_t start = 0;
  uintptr_t end = 0;
  char dash = 0;
  std::string rest;
  while (maps >> std::hex >> start >> dash >> end && std::getline(maps, rest)) {
    if (address >= start && address < end) {
      return rest.substr(1, 3);
    }
  }
  return "";
}

std::vector<Cpu> runnableLevels() {
  std::vector levels{Cpu::Baseline, Cpu::V2, Cpu::V3};
  std::erase_if(levels, [](Cpu level) { return level > x64::hostCpu(); });
  return levels;
}

} // namespace lockstep::samples
