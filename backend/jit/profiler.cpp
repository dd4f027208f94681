#include "backend/jit/profiler.h"

#include "backend/jit/heap.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <string>
#include <system_error>

namespace lockstep::jit {

Result<void> tellProfiler(const driver::Compilation &compiled, const uint8_t *code) {
  std::string lines;
  for (const FunctionId id : ir::functionsOf(compiled.module)) {
    if (const codegen::Extent &extent = compiled.code.functions[id.index]; extent.size != 0) {
      std::string name = compiled.module.function(id).name;
      std::ranges::replace(name, '\n', ' ');
      lines += fmt::format("{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(code + extent.offset),
                           extent.size, name);
    }
  }
  // perf looks nowhere else.
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  const auto lock = lockProcess();
  if (!(std::ofstream(path, std::ios::app) << lines << std::flush)) {
    return fail(fmt::format("cannot write {}: {}", path, std::generic_category().message(errno)));
  }
  return {};
}

} // namespace lockstep::jit
