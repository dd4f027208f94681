#include "oracle/engines/llvm/optimizer_evidence.h"

#include "backend/ir/try.h"
#include "oracle/case/case_file.h"
#include "oracle/case/directives.h"
#include "oracle/case/entries.h"
#include "oracle/engines/llvm/false_promise.h"
#include "oracle/engines/llvm/reserved_names.h"
#include "oracle/engines/llvm/written_module.h"
#include "oracle/engines/shared/repro_script.h"
#include "oracle/formats/llvm/translate.h"
#include "oracle/formats/llvm_pair.h"
#include "oracle/system/files.h"
#include "oracle/system/folders.h"
#include "oracle/system/process.h"
#include "oracle/system/shell_word.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lockstep::oracle {
namespace {

constexpr std::string_view kCompareWithRecord =
    R"sh(# Machine code may hide poison, so the optimiser's output is compared with the one found wrong.
code() {
  sed -E '/^(;|source_filename|target |$)/d; s/ +; preds.*//' -- "$1"
}
if [ "$(code "$work/after.ll")" = "$(code "$here/after.ll")" ]; then
  finish 1 "the optimiser still makes after.ll, which is wrong: see report.md"
fi
)sh";

constexpr std::string_view kLookForPromise =
    R"sh(# In after.ll this promise is false. Another build may make it among other code.
promise={}
ops() {{
  sed -nE 's/^ +(%[^ ]+ = )?(tail )?([a-z]+).*/\3/p' -- "$1"
}}
if grep -Eq -- "$promise" "$work/after.ll"; then
  if ! grep -Eq -- "$promise" "$here/before.ll" ||
    [ "$(ops "$work/after.ll")" = "$(ops "$here/after.ll")" ]; then
    finish 1 "the optimiser still makes a false promise: $promise"
  elif [ "$(ops "$work/after.ll")" != "$(ops "$here/before.ll")" ]; then
    finish 125 "the optimiser keeps the promise in other code: try lockstep refine on that"
  fi
fi
)sh";

Result<std::string> runOpt(const OptCommand &opt, const std::string &input) {
  const WorkFolder work = LOCKSTEP_TRY(WorkFolder::create());
  LOCKSTEP_TRY(writeFile(work.path() / "before.ll", input));
  Command command = {opt.program};
  llvm::append_range(command, opt.flags);
  command.insert(command.end(), {"-S", "before.ll", "-o", "after.ll"});
  if (!runToEnd(command, work.path(), {}).ending.succeeded()) {
    return fail("opt failed");
  }
  return readFile(work.path() / "after.ll");
}

Result<std::string> pairOf(const Case &subject, const std::string &before,
                           const std::string &after) {
  const Call &call = subject.calls.front();
  const std::string pair = LOCKSTEP_TRY(
      formatPair(before, after, unreservedName(subject.module.function(call.function).name)));
  Module named = subject.module;
  named.function(call.function).name = "src";
  return fmt::format("; The optimiser made @tgt of @src.\n; run: {}\n{}", formatCall(named, call),
                     pair);
}

} // namespace

Result<std::string> textToInterpret(const Case &subject, LlvmDialect dialect, LlvmFolder folder) {
  llvm::LLVMContext context;
  if (subject.llvm) {
    LlvmHarness harness = harnessToInterpret(subject, context);
    return toLlvmText(*subject.llvm, harness, dialect);
  }
  Module module = subject.module;
  module.addGlobal(addressTableFor(subject));
  llvm::Module translated("", context);
  translateToLlvm(renameReserved(module).value_or(module), translated, folder);
  return toLlvmText(translated, dialect);
}

OptimizerEvidence gatherEvidence(const ReproRequest &request, const OptCommand &opt) {
  const Result<std::string> before = textToInterpret(request.subject, opt.dialect, opt.folder);
  if (!before) {
    return {};
  }
  OptimizerEvidence evidence{
      .files = {{"before.ll", withoutDirectives(*before)}},
      .steps = fmt::format(R"(compile "$OPT" {} -S "$here/before.ll" -o "$work/after.ll"{})",
                           fmt::join(llvm::map_range(opt.flags, shellWord), " "), "\n")};
  const bool compilerFails =
      request.failure && request.failure->kind <= Failure::Kind::CompilerHang;
  const Result<std::string> after = compilerFails ? fail({}) : runOpt(opt, *before);
  if (!after) {
    return evidence;
  }
  evidence.files.push_back({"after.ll", *after});
  evidence.steps += kCompareWithRecord;
  if (const std::optional<std::string> promise = findFalsePromise(request.subject, *after)) {
    evidence.steps += fmt::format(kLookForPromise, shellWord(*promise));
  }
  if (const Result<std::string> pair = pairOf(request.subject, *before, *after)) {
    evidence.files.push_back({"pair.ll", *pair});
  }
  return evidence;
}

std::vector<ReproFile> reproduceWithOptAlone(const ReproRequest &request, const OptCommand &opt,
                                             OptimizerEvidence evidence) {
  if (evidence.files.empty()) {
    return {};
  }
  evidence.files.push_back({"repro.ll", evidence.files.front().contents});
  const bool canTell = request.failure || evidence.steps.contains(kCompareWithRecord);
  evidence.steps += canTell ? "finish 0 \"the optimiser no longer does what was recorded\"\n"
                            : "finish 125 \"what the optimiser made could not be recorded\"\n";
  llvm::append_range(evidence.files, scriptFiles({.tools = {{"OPT", opt.program}},
                                                  .steps = evidence.steps,
                                                  .crashes = {"LLVM ERROR"}},
                                                 request));
  return std::move(evidence.files);
}

} // namespace lockstep::oracle
