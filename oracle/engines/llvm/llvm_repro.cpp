#include "oracle/engines/llvm/llvm_repro.h"

#include "backend/ir/body.h"
#include "oracle/engines/llvm/folder_program.h"
#include "oracle/engines/llvm/reserved_names.h"
#include "oracle/formats/harness/self_check.h"
#include "oracle/formats/llvm/translate.h"
#include "oracle/system/shell_word.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string_view>

namespace lockstep::oracle {
namespace {

constexpr std::string_view kOpening = R"(#!/usr/bin/env bash
# Shows {symptom} with LLVM's own tools. Fit for `git bisect run`, it exits with
# 1 for that failure, 0 for the right result, and 125 when it cannot tell.
set -u

# The environment may name other tools, and another limit on each step.
{settings}
here=$(dirname -- "${{BASH_SOURCE[0]}}")
work=$(mktemp -d) || exit 125
trap 'rm -rf -- "$work"' EXIT

finish() {{
  echo "$2" >&2
  exit "$1"
}}

# The limit is on CPU time, so a busy machine makes no hang. Past it, the status is 137.
limited() {{
  (ulimit -c 0 -t "$CPU_SECONDS" && exec "$@")
}}

llvm_tool() {{
  limited "$@" 2>"$work/log"
  local status=$?
  cat -- "$work/log" >&2
  if [ "$status" -eq 0 ]; then
    return
  elif [ "$status" -eq 137 ]; then
    finish {compilerHang} "$1 did not finish"
  elif [ "$status" -gt 128 ] || grep -q 'LLVM ERROR' -- "$work/log"; then
    finish {compilerCrash} "$1 crashed"
  fi
  finish 125 "$1 failed with status $status"
}}

)";

constexpr std::string_view kFold =
    R"sh(read -ra flags <<<"$("$LLVM_CONFIG" --cxxflags --ldflags --libs --system-libs | tr '\n' ' ')"
"$CXX" "$here/repro.cpp" "${flags[@]}" -Wl,-rpath,"$("$LLVM_CONFIG" --libdir)" -o "$work/fold" ||
  finish 125 "repro.cpp does not build"
llvm_tool "$work/fold" "$here/repro.ll" "$work/folded.ll"
)sh";

constexpr std::string_view kClosing =
    R"("$CC" "$work/repro.o" -lm -latomic -o "$work/repro" || finish 125 "linking failed"

limited "$work/repro" >"$work/output"
status=$?
{compareOutput}case $status in
  0) finish {rightResult} ;;
  1) finish {wrongResult} "the result is wrong" ;;
  137) finish {runHang} "the program did not finish" ;;
  126 | 127) finish 125 "the program did not start" ;;
  *) finish {runCrash} "the program ended with status $status" ;;
esac
)";

constexpr std::string_view kRightResult = R"(0 "the result is right")";
constexpr std::string_view kHiddenResult =
    R"(125 "machine code may hide poison: see the optimiser's output in report.md")";

/// Running threads would show the failure only by luck, so the script stops at their code.
constexpr std::string_view kClosingForThreads = R"(cat -- "$work/repro.s"
finish 125 "this needs threads: compare the code above with the interleaving in report.md"
)";

constexpr std::string_view kCompareOutput = R"(if [ "$status" -eq 0 ]; then
  cmp -- "$here/repro.out" "$work/output" >&2
  status=$?
  [ "$status" -le 1 ] || finish 125 "the output cannot be compared"
fi
)";

std::string command(std::string_view tool, const std::vector<std::string> &flags,
                    std::string_view input, std::string_view output) {
  std::string line = fmt::format(R"(llvm_tool "${}")", tool);
  for (const std::string &flag : flags) {
    line += " " + shellWord(flag);
  }
  return fmt::format("{} \\\n  \"{}\" -o \"{}\"\n", line, input, output);
}

class ScriptWriter {
public:
  ScriptWriter(const ReproRequest &request, const LlvmOptions &options, const LlvmTools &tools)
      : request_(request), options_(options), tools_(tools) {}

  bool blamesFolder() const { return request_.step == stepOf(options_.folder); }
  bool blamesPass() const {
    return !request_.step.empty() && !blamesFolder() && !options_.passes.empty();
  }

  std::string write(bool comparesOutput) {
    const std::string steps = compileSteps();
    set("CC", "cc");
    set("CPU_SECONDS", "3");
    using enum Failure::Kind;
    return fmt::format(kOpening, fmt::arg("symptom", symptomOf(request_.failure)),
                       fmt::arg("settings", settings_),
                       fmt::arg("compilerHang", statusFor(CompilerHang)),
                       fmt::arg("compilerCrash", statusFor(CompilerCrash))) +
           steps + closing(comparesOutput);
  }

private:
  bool hasThreads() const {
    const bool compilerFails =
        request_.failure && request_.failure->kind <= Failure::Kind::CompilerHang;
    return !compilerFails && std::ranges::any_of(request_.subject.calls, &Call::race);
  }

  std::string closing(bool comparesOutput) const {
    if (hasThreads()) {
      return std::string(kClosingForThreads);
    }
    using enum Failure::Kind;
    const bool mayHide = options_.interprets && !request_.failure;
    return fmt::format(kClosing, fmt::arg("compareOutput", comparesOutput ? kCompareOutput : ""),
                       fmt::arg("rightResult", mayHide ? kHiddenResult : kRightResult),
                       fmt::arg("wrongResult", statusFor(std::nullopt)),
                       fmt::arg("runHang", statusFor(RunHang)),
                       fmt::arg("runCrash", statusFor(RunCrash)));
  }

  /// Only the steps that the failure needs: the optimiser could hide a fault of the others.
  std::string compileSteps() {
    std::string steps;
    std::string_view input = "$here/repro.ll";
    if (blamesFolder()) {
      set("LLVM_CONFIG", pathOf("llvm-config"));
      set("CXX", "c++");
      steps = kFold;
      input = "$work/folded.ll";
    } else if (blamesPass()) {
      set("OPT", pathOf("opt"));
      steps = command("OPT", optFlags(options_, tools_.release), input, "$work/optimized.bc");
      input = "$work/optimized.bc";
    }
    set("LLC", pathOf("llc"));
    std::vector<std::string> flags = llcFlags(options_);
    if (hasThreads()) {
      flags.emplace_back("-x86-asm-syntax=intel");
      return steps + command("LLC", flags, input, "$work/repro.s");
    }
    flags.emplace_back("-filetype=obj");
    return steps + command("LLC", flags, input, "$work/repro.o");
  }

  std::string pathOf(std::string_view tool) const {
    return tools_.folder.empty() ? fmt::format("{}-{}", tool, tools_.release)
                                 : fmt::format("{}/{}", tools_.folder, tool);
  }

  void set(std::string_view variable, std::string_view fallback) {
    settings_ += fmt::format("{0}=${{{0}:-{1}}}\n", variable, shellWord(fallback));
  }

  /// A failure other than the recorded one says nothing about it.
  int statusFor(std::optional<Failure::Kind> seen) const {
    constexpr int kCannotTell = 125;
    const bool recorded = request_.failure ? seen == request_.failure->kind : !seen;
    return recorded ? 1 : kCannotTell;
  }

  const ReproRequest &request_;
  const LlvmOptions &options_;
  const LlvmTools &tools_;
  std::string settings_;
};

} // namespace

std::string_view symptomOf(const std::optional<Failure> &failure) {
  if (!failure) {
    return "a wrong result";
  }
  switch (failure->kind) {
  case Failure::Kind::Unsupported:
  case Failure::Kind::CompilerCrash:
    return "a crash of the compiler";
  case Failure::Kind::CompilerHang:
    return "a hang of the compiler";
  case Failure::Kind::RunCrash:
    return "a crash of the compiled code";
  case Failure::Kind::RunHang:
    return "a hang of the compiled code";
  }
  std::unreachable();
}

std::optional<std::string> rightOutput(const Case &subject, const Module &program) {
  bool callsHost = false;
  for (const FunctionId id : ir::functionsOf(program)) {
    callsHost |= !program.isDefined(id);
  }
  std::string output;
  for (const Call &call : subject.calls) {
    if (!callsHost || !call.stated || !call.stated->output) {
      return std::nullopt;
    }
    output += *call.stated->output;
  }
  return output;
}

std::vector<ReproFile> reproduceWithLlvm(const ReproRequest &request, const LlvmOptions &options,
                                         const LlvmTools &tools) {
  const Module checking = makeSelfChecking(request.subject);
  const Module program = renameReserved(checking).value_or(checking);
  const std::optional<std::string> output = rightOutput(request.subject, program);
  ScriptWriter script(request, options, tools);
  // A blamed pass was given the folder's output, and may be right on anything else.
  const std::string text =
      toLlvmText(program, script.blamesPass() ? options.folder : LlvmFolder::None);

  std::vector<ReproFile> files = {
      {"repro.ll", "; @main returns 0 if the results are right, and 1 if not.\n" + text},
      {"repro.sh", script.write(output.has_value()), true}};
  if (output) {
    files.push_back({"repro.out", *output});
  }
  if (script.blamesFolder()) {
    files.push_back({"repro.cpp", folderProgram(options.folder)});
  }
  return files;
}

} // namespace lockstep::oracle
