#include "oracle/engines/llvm_release/tool_files.h"

#include "backend/ir/try.h"
#include "oracle/machine/coverage/elf_code.h"
#include "oracle/system/process.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace lockstep::oracle {

Result<std::vector<CompilerFile>> filesOfTool(const std::filesystem::path &tool) {
  LOCKSTEP_TRY(ElfCode::open(tool));
  std::error_code ignored;
  const std::filesystem::path program = std::filesystem::canonical(tool, ignored);
  const Completion listed = runToEnd({"ldd", program.string()}, "/", {});
  if (!listed.ending.succeeded() || !listed.output.contains(" => ")) {
    return fail(fmt::format("{} loads no shared library, not even the C library's", tool.string()));
  }
  const std::filesystem::path archives = program.parent_path().parent_path() / "lib";
  std::vector<CompilerFile> files;
  for (const llvm::StringRef line : llvm::split(listed.output, '\n')) {
    if (const auto [name, place] = line.trim().split(" => "); name.starts_with("libLLVM")) {
      files.push_back({place.rsplit(" (").first.str(), {archives}});
    }
  }
  if (files.empty()) {
    files.push_back({program, {archives}});
  }
  return files;
}

} // namespace lockstep::oracle
