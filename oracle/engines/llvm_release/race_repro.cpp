#include "oracle/engines/llvm_release/race_repro.h"

#include "backend/ir/try.h"
#include "oracle/case/llvm_source.h"
#include "oracle/engines/llvm/written_module.h"
#include "oracle/engines/shared/repro_script.h"
#include "oracle/system/shell_word.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace lockstep::oracle {
namespace {

Result<std::string> textOfThreads(const Case &subject, LlvmDialect dialect) {
  if (!subject.llvm) {
    return toLlvmText(subject.module, dialect);
  }
  llvm::LLVMContext context;
  LlvmHarness harness =
      LOCKSTEP_TRY(harnessToRun(subject, context, *dialect.target, dialect.release));
  return toLlvmText(*subject.llvm, harness, dialect);
}

std::string toolLine(std::string_view tool, std::span<const std::string> flags,
                     std::string_view input, std::string_view output) {
  std::string line = fmt::format(R"(compile "${}")", tool);
  for (const std::string &flag : flags) {
    line += flag.empty() ? "" : " " + shellWord(flag);
  }
  return fmt::format("{} \\\n  \"{}\" -o \"{}\"\n", line, input, output);
}

} // namespace

std::vector<ReproFile> reproduceRace(const ReproRequest &request, const LlvmRelease &release,
                                     LlvmDialect dialect) {
  const Result<std::string> text = textOfThreads(request.subject, dialect);
  if (!text) {
    return {{"repro.error", text.error().message + "\n"}};
  }
  const EngineFile file = release.engineFile();
  ReproScript script{.tools = {{"LLC", file.tools.at("llc").program}}, .crashes = file.crashes};
  std::string_view input = "$here/repro.ll";
  // The optimiser could hide a fault of the code generator.
  if (!request.step.empty() && release.optimizes()) {
    script.tools["OPT"] = file.tools.at("opt").program;
    script.steps = toolLine("OPT", release.optFlags(), input, "$work/optimized.bc");
    input = "$work/optimized.bc";
  }
  std::vector<std::string> flags = llcFlags(release.options);
  for (const llvm::StringRef flag : llvm::split(release.target->llcFlags, ' ')) {
    flags.push_back(flag.str());
  }
  llvm::append_range(flags, release.llcArguments);
  script.steps += toolLine("LLC", flags, input, "$work/repro.s");
  script.steps += kClosingForThreads;
  std::vector<ReproFile> files = scriptFiles(script, request);
  files.push_back({"repro.ll", *text});
  return files;
}

} // namespace lockstep::oracle
