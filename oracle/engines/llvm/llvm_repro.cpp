#include "oracle/engines/llvm/llvm_repro.h"

#include "oracle/engines/llvm/folder_program.h"
#include "oracle/engines/llvm/optimizer_evidence.h"
#include "oracle/engines/llvm/reserved_names.h"
#include "oracle/engines/llvm/written_module.h"
#include "oracle/engines/shared/repro_script.h"
#include "oracle/formats/llvm/translate.h"
#include "oracle/system/shell_word.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <string_view>

namespace lockstep::oracle {
namespace {

constexpr std::string_view kFold =
    R"sh(read -ra flags <<<"$("$LLVM_CONFIG" --cxxflags --ldflags --libs --system-libs | tr '\n' ' ')"
"$CXX" "$here/repro.cpp" "${flags[@]}" -Wl,-rpath,"$("$LLVM_CONFIG" --libdir)" -o "$work/fold" ||
  finish 125 "repro.cpp does not build"
compile "$work/fold" "$here/repro.ll" "$work/folded.ll"
)sh";

constexpr std::string_view kLink =
    R"("$CC" "$work/repro.o" -lm -latomic -o "$work/repro" || finish 125 "linking failed"
)";

constexpr std::string_view kHiddenPoison =
    "machine code may hide poison: see the optimiser's output in report.md";

std::string command(std::string_view tool, const std::vector<std::string> &flags,
                    std::string_view input, std::string_view output) {
  std::string line = fmt::format(R"(compile "${}")", tool);
  for (const std::string &flag : flags) {
    line += " " + shellWord(flag);
  }
  return fmt::format("{} \\\n  \"{}\" -o \"{}\"\n", line, input, output);
}

std::string pathOf(const LlvmTools &tools, std::string_view tool) {
  return tools.folder.empty() ? fmt::format("{}-{}", tool, tools.release)
                              : fmt::format("{}/{}", tools.folder, tool);
}

} // namespace

std::vector<ReproFile> reproduceWithLlvm(const ReproRequest &request, const LlvmOptions &asked,
                                         const LlvmTools &tools) {
  const Case &subject = request.subject;
  const LlvmOptions options = optionsFor(subject, asked);
  const bool blamesFolder = request.step == stepOf(options.folder);
  const bool blamesPass =
      (!request.step.empty() || options.interprets) && !blamesFolder && !options.passes.empty();
  const OptCommand opt{
      pathOf(tools, "opt"), optFlags(options, tools.release), {tools.release}, options.folder};
  OptimizerEvidence evidence = blamesPass ? gatherEvidence(request, opt) : OptimizerEvidence();
  // A blamed pass was given the folder's output, and may be right on anything else.
  const Result<std::string> text = subject.llvm
                                       ? writtenProgram(subject, opt.dialect)
                                       : toLlvmText(selfCheckingForLlvm(subject),
                                                    blamesPass ? options.folder : LlvmFolder::None);
  if (!text) {
    return reproduceWithOptAlone(request, opt, std::move(evidence));
  }
  std::vector<ReproFile> files = std::move(evidence.files);
  files.push_back(
      {"repro.ll", "; @main returns 0 if the results are right, and 1 if not.\n" + *text});
  ReproScript script{.tools = {{"LLC", pathOf(tools, "llc")}, {"CC", "cc"}},
                     .steps = options.interprets ? evidence.steps : "",
                     .crashes = {"LLVM ERROR"},
                     .doubt = options.interprets && blamesFolder && !request.failure ? kHiddenPoison
                                                                                     : ""};

  // Only the steps that the failure needs: the optimiser could hide a fault of the others.
  std::string_view input = "$here/repro.ll";
  if (blamesFolder) {
    files.push_back({"repro.cpp", folderProgram(options.folder)});
    script.tools.insert({{"LLVM_CONFIG", pathOf(tools, "llvm-config")}, {"CXX", "c++"}});
    script.steps = kFold;
    input = "$work/folded.ll";
  } else if (blamesPass) {
    script.tools["OPT"] = opt.program;
    script.steps += command("OPT", opt.flags, input, "$work/optimized.bc");
    input = "$work/optimized.bc";
  }

  std::vector<std::string> flags = llcFlags(options);
  if (needsThreads(request)) {
    flags.emplace_back("-x86-asm-syntax=intel");
    script.steps += command("LLC", flags, input, "$work/repro.s");
    script.steps += kClosingForThreads;
  } else {
    flags.emplace_back("-filetype=obj");
    script.steps += command("LLC", flags, input, "$work/repro.o");
    script.steps += kLink;
    script.run = R"("$work/repro")";
  }
  llvm::append_range(files, scriptFiles(script, request));
  return files;
}

} // namespace lockstep::oracle
